#include "web/watch.h"

#include <errno.h>

void watch_close(Watch *watch) {
    store_close(watch->store);
    watch->store = NULL;
    row_cache_clear(&watch->cache);
}

static bool open_store(Watch *watch, Error *error) {
    watch->store = watch->wants_writes ? store_open(watch->path, STORE_WRITE, error) : NULL;
    watch->is_writable = watch->store != NULL;
    if (!watch->store)
        watch->store = store_open(watch->path, STORE_READ, error);
    return watch->store != NULL;
}

bool watch_refresh(Watch *watch, Error *error) {
    // An open file keeps its inode, so a new database at the same path has another.
    Arena arena = {0};
    struct stat file = {0};
    bool is_absent = stat(arena_format(&arena, "%s/data.mdb", watch->path), &file) != 0 && errno == ENOENT;
    arena_free(&arena);
    if (watch->store && (file.st_ino != watch->file.st_ino || file.st_dev != watch->file.st_dev))
        watch_close(watch);
    watch->file = file;
    if (is_absent)
        return true;
    return (watch->store || open_store(watch, error)) &&
           row_cache_refresh(&watch->cache, watch->store, error);
}
