#include "web/database.h"

#include <errno.h>

void database_close(Database *database) {
    store_close(database->store);
    database->store = NULL;
    row_cache_clear(&database->cache);
}

static bool open_store(Database *database, Error *error) {
    database->store = database->wants_writes ? store_open(database->path, STORE_WRITE, error) : NULL;
    database->is_writable = database->store != NULL;
    if (!database->store)
        database->store = store_open(database->path, STORE_READ, error);
    return database->store != NULL;
}

bool database_refresh(Database *database, Error *error) {
    // An open file keeps its inode, so a new database at the same path has another.
    Arena arena = {0};
    struct stat file = {0};
    bool is_absent = stat(arena_format(&arena, "%s/data.mdb", database->path), &file) != 0 && errno == ENOENT;
    arena_free(&arena);
    if (database->store && (file.st_ino != database->file.st_ino || file.st_dev != database->file.st_dev))
        database_close(database);
    database->file = file;
    if (is_absent)
        return true;
    return (database->store || open_store(database, error)) &&
           row_cache_refresh(&database->cache, database->store, error);
}
