// The database as a server sees it: one that may appear, go away or be replaced while the server runs.
#pragma once

#include "web/row_cache.h"

#include <sys/stat.h>

// Set `path` and `wants_writes`, and zero the rest.
typedef struct {
    const char *path;
    bool wants_writes;
    Store *store; // NULL while there is no database
    bool is_writable;
    struct stat file;
    RowCache cache;
} Database;

// Catches up with what is on disk. No database is not a failure; one that cannot be read is.
bool database_refresh(Database *database, Error *error);
void database_close(Database *database);
