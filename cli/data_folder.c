#include "cli/data_folder.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static const char *executable_folder(Arena *arena) {
    char path[PATH_MAX];
    // Some sandboxes have no /proc.
    const char *as_started = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    if (!realpath("/proc/self/exe", path) && !(as_started && realpath(as_started, path)))
        return NULL;
    return arena_strndup(arena, path, (size_t)(strrchr(path, '/') - path));
}

static bool find_in(Arena *arena, const char *folder, const char *name, const char **path) {
    char real_folder[PATH_MAX];
    if (!realpath(folder, real_folder))
        return false;
    *path = arena_format(arena, "%s/%s", real_folder, name);
    return access(*path, F_OK) == 0;
}

bool data_folder_find(Arena *arena, const char *name, const char **path, Error *error) {
    const char *chosen = getenv("LANESMITH_DATA");
    if (chosen && *chosen)
        return find_in(arena, chosen, name, path) ||
               FAIL(error, "LANESMITH_DATA is %s, which has no %s", chosen, name);
    const char *folder = executable_folder(arena);
    if (!folder)
        return FAIL(
            error, "cannot tell where the executable is; set LANESMITH_DATA to the folder that has %s", name);
    // In a build tree, `data` holds links to the source tree.
    const char *built = arena_format(arena, "%s/data", folder);
    const char *installed = arena_format(arena, "%s/%s", folder, DATA_FROM_BIN);
    return find_in(arena, installed, name, path) || find_in(arena, built, name, path) ||
           FAIL(error, "cannot find %s in %s; set LANESMITH_DATA to the folder that has it", name, installed);
}
