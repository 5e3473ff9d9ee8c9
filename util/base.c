#include "util/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void error_set(Error *error, const char *format, ...) {
    if (!error)
        return;
    Error fresh;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(fresh.message, sizeof fresh.message, format, arguments) < 0)
        fresh = (Error){"an error that cannot be printed"};
    va_end(arguments);
    *error = fresh;
}

void internal_error(const char *file, int line, const char *what) {
    fprintf(stderr, "lanesmith: internal error at %s:%d: %s\n", file, line, what);
    abort();
}

static void *checked(void *memory) {
    if (!memory) {
        fputs("lanesmith: out of memory\n", stderr);
        _Exit(STATUS_CANNOT_TEST);
    }
    return memory;
}

void *checked_calloc(size_t count, size_t size) {
    return checked(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *checked_realloc(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, MAX_OF(count, 1), MAX_OF(size, 1)));
}

char *checked_strdup(const char *text) {
    return checked(strdup(text));
}
