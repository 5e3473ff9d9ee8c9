// What the commands that work on a database share. Each of these prints its own error.
#pragma once

#include "triage/store/store.h"

// NULL on failure. Also prints the store's warning, if it has one.
Store *database_open(const char *path, StoreMode mode);
// The bucket that an ID or a unique prefix names, or NULL.
Bucket *database_bucket(Store *store, Arena *arena, const char *prefix);
