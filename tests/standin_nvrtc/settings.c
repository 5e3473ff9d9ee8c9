#include "tests/standin_nvrtc/settings.h"

#include "tests/standin_nvrtc/plant.h"
#include "util/files.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool read_setting(const char *key, char *value, size_t size, Error *error) {
    Dl_info self;
    REQUIRE(dladdr(planted_faults, &self));
    Arena arena = {0};
    Buffer text = {0};
    const char *path = arena_format(&arena, "%s/%s", dirname(arena_strdup(&arena, self.dli_fname)), key);
    const char *variable = getenv(arena_format(&arena, "STANDIN_NVRTC_%s", key));
    bool is_good = true;
    if (access(path, F_OK) == 0)
        is_good = file_read(path, size, &text, error);
    else if (variable)
        buffer_puts(&text, variable);
    int length = (int)strcspn(buffer_text(&text), "\n");
    if ((size_t)snprintf(value, size, "%.*s", length, buffer_text(&text)) >= size)
        is_good = FAIL(error, "%s is too long", key);
    buffer_free(&text);
    arena_free(&arena);
    return is_good;
}

bool standin_read_settings(StandinSettings *settings, Error *error) {
    return read_setting("FAULTS", settings->faults, sizeof settings->faults, error) &&
           read_setting("REAL", settings->real, sizeof settings->real, error) &&
           read_setting("VERSION", settings->version, sizeof settings->version, error) &&
           faults_check_names(settings->faults, error);
}
