// The list of buckets, kept in step with the database, with each row's JSON ready to send. A campaign changes
// a few rows at a time, and only those are encoded again, or sent again to a page that is open.
#pragma once

#include "triage/store/store.h"
#include "util/buffer.h"

typedef struct {
    char *json;
    char *summary;     // for the pages, with what only the whole bucket tells
    uint64_t revision; // when it last changed
} EncodedRow;

// A zeroed RowCache is empty.
typedef struct {
    Arena arena;
    BucketRowList rows;  // by ID
    EncodedRow *encoded; // one for each row
    bool is_loaded;
    uint64_t store_counter;
    uint64_t revision;     // rises with each change, and from one server to the next
    uint64_t last_removal; // the revision at which a row last went
} RowCache;

// A failure leaves it empty.
bool row_cache_refresh(RowCache *cache, Store *store, Error *error);
// Leaves it empty, and ready for another database.
void row_cache_clear(RowCache *cache);

// Appends what `list --json` prints.
void row_cache_append_list(const RowCache *cache, Buffer *out);
// Appends {revision, whole, rows}: the rows that changed after revision `since`, or else the whole list.
void row_cache_append_changes(const RowCache *cache, uint64_t since, Buffer *out);
