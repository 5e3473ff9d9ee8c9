// The calls that only read buckets.
#include "triage/store/cases.h"
#include "triage/store/probe.h"
#include "util/hash.h"
#include "util/text.h"

bool store_changes(Store *store, StoreChanges *changes, Error *error) {
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn)) {
        const json_t *counters = txn_get(&txn, TABLE_META, "changes");
        *changes = (StoreChanges){.rows = (uint64_t)json_integer_at(counters, "rows"),
                                  .catalog = (uint64_t)json_integer_at(counters, "catalog")};
    }
    return txn.ok;
}

bool store_total_hits(Store *store, uint64_t *hits, Error *error) {
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn))
        *hits = catalog_counts(&txn).hits +
                (uint64_t)json_integer_at(txn_get(&txn, TABLE_META, "changes"), "removed_hits");
    return txn.ok;
}

// A link may name a row that has since become another bucket, or this one.
static void follow_links(Txn *txn, Arena *arena, BucketRow *row) {
    StringList stored = row->linked;
    row->linked = (StringList){0};
    LIST_EACH(link, &stored) {
        BucketId id = catalog_follow(txn, *link);
        if (*id.text && strcmp(id.text, row->id.text) != 0 && !strings_hold(&row->linked, id.text))
            LIST_PUSH(arena, &row->linked, arena_strdup(arena, id.text));
    }
}

bool store_list(Store *store, Arena *arena, BucketRowList *rows, Error *error) {
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn)) {
        *rows = catalog_rows(&txn, arena);
        EntryList records = txn_entries(&txn, TABLE_BUCKET, "");
        if (records.count != rows->count)
            txn_fail_damaged(&txn, "a part of a bucket is missing");
        for (size_t i = 0; txn.ok && i < rows->count; i++) {
            BucketRow *row = &rows->items[i];
            follow_links(&txn, arena, row);
            // The checksum was made when the record was written, so the record itself need not be read.
            row->digest = value_stored_checksum(records.items[i].value);
            LIST_EACH(id, &row->linked)
                row->digest = hash_text(row->digest, *id);
        }
    }
    return txn.ok;
}

static Bucket *get_bucket(Txn *txn, Arena *arena, const char *wanted) {
    BucketId id = catalog_follow(txn, wanted);
    json_t *record = txn_get(txn, TABLE_BUCKET, id.text);
    Bucket *bucket = *id.text ? catalog_read(txn, arena, id.text, record) : NULL;
    if (!bucket)
        return NULL;
    follow_links(txn, arena, &bucket->row);
    bucket->linked = bucket->row.linked;
    if (bucket->row.cases > 1) {
        BucketList cases = cases_read(txn, arena, id.text, record, cases_load(txn, id.text, record));
        for (size_t i = 1; i < cases.count; i++)
            LIST_PUSH(arena, &bucket->others, cases.items[i]);
    }
    return bucket;
}

bool store_get(Store *store, Arena *arena, const char *id, Bucket **bucket, Error *error) {
    *bucket = NULL;
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn))
        *bucket = get_bucket(&txn, arena, id);
    return txn.ok;
}

bool store_get_cases(Store *store, Arena *arena, const char *id, BucketList *cases, Error *error) {
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn)) {
        BucketId found = catalog_follow(&txn, id);
        json_t *record = txn_get(&txn, TABLE_BUCKET, found.text);
        *cases = cases_read(&txn, arena, found.text, record, cases_load(&txn, found.text, record));
    }
    return txn.ok;
}

bool store_find(Store *store, const char *prefix, BucketId *id, Error *error) {
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn))
        *id = catalog_find(&txn, prefix);
    return txn.ok;
}
