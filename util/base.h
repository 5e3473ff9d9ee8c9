// What every file needs: checked allocation, errors for bad input, and aborts for broken invariants.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

typedef enum {
    STATUS_CLEAN = 0,      // nothing new
    STATUS_FINDING = 1,    // a new finding, or a failing verdict
    STATUS_USAGE = 2,      // bad usage, file or setting
    STATUS_CANNOT_TEST = 3 // no usable target, or trouble of the machine
} ExitStatus;

// Why something failed, as a sentence for the user.
typedef struct {
    char message[1024];
} Error;

// Sets the message, unless `error` is NULL. The arguments may include the old message.
void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// For `return FAIL(error, ...)` in a function that returns bool.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

_Noreturn void internal_error(const char *file, int line, const char *what);
// Checked in every build type: a fuzzer that runs on past its own bug raises false alarms.
#define REQUIRE(condition) ((condition) ? (void)0 : internal_error(__FILE__, __LINE__, #condition))
#define UNREACHABLE() internal_error(__FILE__, __LINE__, "unreachable")

// These never return NULL: without memory, the process exits with STATUS_CANNOT_TEST.
void *checked_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *checked_realloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *checked_strdup(const char *text) __attribute__((returns_nonnull));
