#include "cli/database.h"

#include "cli/output.h"

Store *database_open(const char *path, StoreMode mode) {
    Error error;
    Store *store = store_open(path, mode, &error);
    if (!store)
        output_note("%s", error.message);
    else if (store_warning(store))
        output_note("warning: %s", store_warning(store));
    return store;
}

Bucket *database_bucket(Store *store, Arena *arena, const char *prefix) {
    Error error = {"the bucket has just been removed"};
    BucketId id;
    Bucket *bucket = NULL;
    if (!store_find(store, prefix, &id, &error) || !store_get(store, arena, id.text, &bucket, &error) ||
        !bucket)
        output_note("%s", error.message);
    return bucket;
}
