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
} Watch;

// Catches up with what is on disk. No database is not a failure; one that cannot be read is.
bool watch_refresh(Watch *watch, Error *error);
void watch_close(Watch *watch);
