#include "exec/worker/worker.h"

#include "util/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/stat.h>

static bool refuse_library(Reply *reply, const char *problem, const char *subject) {
    reply->outcome.misuse = true;
    return reply_trouble(reply, TROUBLE_WORKER, "%s%s", problem, subject);
}

void *library_open(const char *path, Reply *reply) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (library)
        return library;
    // The message starts with the file that is missing, which may be a dependency.
    const char *cause = dlerror();
    reply->outcome.absent = text_starts_with(cause, path) && strstr(cause, strerror(ENOENT));
    refuse_library(reply, "cannot load ", cause);
    return NULL;
}

bool library_bind(void *library, const Symbol *symbols, size_t count, void *table, Reply *reply) {
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address && !symbols[i].optional)
            return refuse_library(reply, "the library has no function ", symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return true;
}

const char *library_file(void *library) {
    struct link_map *map;
    return dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0 ? map->l_name : "";
}

uint64_t library_size(void *library) {
    struct stat status;
    return stat(library_file(library), &status) == 0 ? (uint64_t)status.st_size : 0;
}

// From the start of the first line that holds `text` in either case; NULL if none does.
static const char *line_with(const char *log, const char *text) {
    const char *at = strcasestr(log, text);
    while (at && at > log && at[-1] != '\n')
        at--;
    return at;
}

bool build_failed(Reply *reply) {
    static const struct {
        const char *text;
        Verdict verdict;
    } signs[] = {
        {"internal compiler error", VERDICT_COMPILER_CRASH},
        {"internal error", VERDICT_COMPILER_CRASH},
        {"uses too much", VERDICT_UNSUPPORTED},          // ptxas, of shared, constant or parameter space
        {"Insufficient registers", VERDICT_UNSUPPORTED}, // ptxas, for one instruction under a low limit
        {"error", VERDICT_COMPILE_ERROR},
        {"fatal", VERDICT_COMPILE_ERROR},
    };
    const char *log = buffer_text(&reply->parts[PART_LOG]);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *line = line_with(log, signs[i].text);
        // Compilers indent the source that they quote, and that may hold any words.
        if (line && *line != ' ')
            return reply_verdict(reply, signs[i].verdict, "%s", line);
    }
    return reply_verdict(reply, VERDICT_COMPILE_ERROR, "%s",
                         *log ? log : "the build failed, with no message");
}

void text_copy(char *into, size_t size, const char *text) {
    size_t length = strnlen(text, size - 1);
    memcpy(into, text, length);
    into[length] = '\0';
}
