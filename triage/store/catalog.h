// Buckets inside a transaction: finding them by ID, and keeping each record's list row in step with it.
#pragma once

#include "triage/store/record.h"
#include "triage/store/txn.h"

enum { MOST_ALIAS_STEPS = 8 };

// The bucket that `id` is or has become. Its ID is "" if there is none.
BucketId catalog_follow(Txn *txn, const char *id);
// Follows `id`, and gives that bucket's record. Fails the transaction, and returns NULL, if there is none.
json_t *catalog_load(Txn *txn, const char *id, BucketId *found);
// The bucket of a record, with the case that is stored under `id`. NULL if the transaction has failed.
Bucket *catalog_read(Txn *txn, Arena *arena, const char *id, json_t *record);
Bucket *catalog_read_with(Txn *txn, Arena *arena, const char *id, json_t *record, const json_t *example);
// The same as store_find.
BucketId catalog_find(Txn *txn, const char *prefix);
BucketRowList catalog_rows(Txn *txn, Arena *arena);
BucketCounts catalog_counts(Txn *txn);

void catalog_save(Txn *txn, const char *id, const json_t *record);
// Removes the buckets that the record has absorbed, and makes their IDs lead to `id` for good.
void catalog_redirect(Txn *txn, const char *id, const json_t *record);
// Removes the record, the row, the cases and the progress.
void catalog_remove(Txn *txn, const char *id);
// After rows have gone or decisions have been merged: points each duplicate at a bucket that exists, and
// undoes the oldest decision of each cycle. Forgets the older aliases of pending rows, if there are many.
void catalog_settle(Txn *txn);
