#include "exec/scratch.h"

#include "util/files.h"
#include "util/hash.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define RANDOM_PART "XXXXXX"

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_if_stale(const char *path) {
    int folder = open_folder(path);
    if (folder < 0)
        return;
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && flock(folder, LOCK_EX | LOCK_NB) == 0)
        folder_remove(path, NULL);
    close(folder);
}

// The name tells hosts apart, since a shared file system may keep each host's locks to that host.
static const char *path_prefix(Arena *arena, const char *parent) {
    struct utsname host;
    uint64_t hash = uname(&host) == 0 ? hash_text(0, host.nodename) : 0;
    return arena_format(arena, "%s/lanesmith-%08x-", parent, (unsigned)hash);
}

static void remove_stale(Arena *arena, const char *parent, const char *prefix) {
    StringList paths = {0};
    if (!folder_list(arena, parent, &paths, NULL))
        return;
    LIST_EACH(path, &paths)
        if (text_starts_with(*path, prefix) && strlen(*path) == strlen(prefix) + strlen(RANDOM_PART))
            remove_if_stale(*path);
}

// Returns 0 or the cause of failure, which is ENOENT if the folder was taken for stale before it was locked.
static int make_locked(char *path, Scratch *scratch) {
    if (!mkdtemp(path))
        return errno;
    int lock = open_folder(path);
    if (lock < 0)
        return errno;
    // Where the file system has no locks, nobody can take the folder for stale either.
    while (flock(lock, LOCK_EX) != 0 && errno == EINTR) {
    }
    char *absolute = realpath(path, NULL);
    if (!absolute) {
        int cause = errno;
        close(lock);
        return cause;
    }
    *scratch = (Scratch){absolute, lock};
    return 0;
}

bool scratch_create(Scratch *scratch, Error *error) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    Arena arena = {0};
    const char *prefix = path_prefix(&arena, parent);
    remove_stale(&arena, parent, prefix);
    int cause = ENOENT;
    for (int attempt = 0; attempt < 8 && cause == ENOENT; attempt++)
        cause = make_locked(arena_format(&arena, "%s" RANDOM_PART, prefix), scratch);
    arena_free(&arena);
    return !cause || FAIL(error, "cannot make a temporary folder in %s: %s; set TMPDIR to another place",
                          parent, strerror(cause));
}

void scratch_remove(Scratch *scratch) {
    folder_remove(scratch->path, NULL); // what is left is stale, for the next run
    close(scratch->lock);
    free(scratch->path);
    *scratch = (Scratch){0};
}
