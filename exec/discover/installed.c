#include "exec/discover/installed.h"

#include "exec/discover/paths.h"
#include "util/files.h"
#include "util/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

// It is written last, so a prefix without it is half installed or half removed.
#define VARIABLES_FILE "lanesmith.env"

static const char *variable(const char *name) {
    return getenv(name) ? getenv(name) : "";
}

static const char *compilers_folder(Arena *arena) {
    const char *chosen = variable("LANESMITH_COMPILERS"), *data = variable("XDG_DATA_HOME");
    return *chosen        ? chosen
           : *data == '/' ? arena_format(arena, "%s/lanesmith/compilers", data)
                          : arena_format(arena, "%s/.local/share/lanesmith/compilers", variable("HOME"));
}

StringList installed_prefixes(Arena *arena) {
    StringList files = {0}, prefixes = {0};
    paths_matching(arena, compilers_folder(arena), "*/" VARIABLES_FILE, &files);
    LIST_EACH(file, &files) {
        const char *prefix = path_resolve(arena, dirname(arena_strdup(arena, *file)));
        if (prefix)
            strings_add(arena, &prefixes, prefix);
    }
    return prefixes;
}

StringList installed_variables(Arena *arena, const char *path) {
    StringList prefixes = installed_prefixes(arena), settings = {0};
    LIST_EACH(prefix, &prefixes) {
        if (!text_starts_with(arena_format(arena, "%s/", path), arena_format(arena, "%s/", *prefix)))
            continue;
        const char *file = arena_format(arena, "%s/" VARIABLES_FILE, *prefix);
        const char *text = file_read_text(arena, file, 1 << 16, NULL);
        StringList lines = text_split(arena, text ? text : "", "\n");
        LIST_EACH(line, &lines) {
            const char *name = arena_strndup(arena, *line, strcspn(*line, "="));
            const char *own =
                strcmp(name, "PATH") == 0 || strcmp(name, "LD_LIBRARY_PATH") == 0 ? variable(name) : "";
            if (strchr(*line, '='))
                LIST_PUSH(arena, &settings, arena_format(arena, "%s%s%s", *line, *own ? ":" : "", own));
        }
    }
    return settings;
}

char **installed_environment(Arena *arena, const char *path) {
    StringList own = installed_variables(arena, path), all = {0};
    for (char **setting = environ; *setting; setting++) {
        bool is_replaced = false;
        LIST_EACH(other, &own)
            is_replaced |= strncmp(*other, *setting, strcspn(*other, "=") + 1) == 0;
        if (!is_replaced)
            LIST_PUSH(arena, &all, *setting);
    }
    LIST_EACH(setting, &own)
        LIST_PUSH(arena, &all, *setting);
    LIST_PUSH(arena, &all, NULL);
    return (char **)all.items;
}
