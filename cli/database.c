#include "cli/database.h"

#include "cli/output.h"

static ExitStatus open_and_tell(const char *path, StoreMode mode, Store **store) {
    Error error;
    ExitStatus status = store_try_open(path, mode, store, &error);
    if (!*store)
        output_note("%s", error.message);
    else if (store_warning(*store))
        output_note("warning: %s", store_warning(*store));
    return status;
}

Store *database_open(const char *path, StoreMode mode) {
    Store *store;
    (void)open_and_tell(path, mode, &store);
    return store;
}

ExitStatus database_create(const char *path, Store **store) {
    return open_and_tell(path, STORE_CREATE, store);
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
