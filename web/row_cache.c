#include "web/row_cache.h"

#include "triage/store/bucket_json.h"
#include "util/clock.h"
#include "web/bucket_view.h"
#include "web/http.h"

#include <inttypes.h>
#include <stdlib.h>

// No second has this many revisions, so a server that starts from the time is past all earlier servers.
enum { REVISIONS_A_SECOND = 1000000 };

// Encoded as a list of one, less the brackets, it has the indentation that it has in any list.
static char *encode_row(const BucketRow *row) {
    Buffer list = {0};
    http_append_json(&list, json_pack("[o]", bucket_row_to_json(row)), JSON_INDENT(2));
    buffer_truncate(&list, list.length - strlen("\n]"));
    char *json = checked_strdup(list.data + strlen("["));
    buffer_free(&list);
    return json;
}

// A row that has just gone, or become another, stays as it was listed until the next refresh.
static bool summarise(Store *store, const BucketRow *row, EncodedRow *encoded, Error *error) {
    Arena arena = {0};
    Bucket *bucket = NULL, gone = {.row = *row};
    bool ok = store_get(store, &arena, row->id.text, &bucket, error);
    if (ok) {
        Buffer text = {0};
        bool is_there = bucket && strcmp(bucket->row.id.text, row->id.text) == 0;
        http_append_json(&text, bucket_summary_to_json(is_there ? bucket : &gone), JSON_COMPACT);
        encoded->summary = checked_strdup(text.data);
        buffer_free(&text);
    }
    arena_free(&arena);
    return ok;
}

static void free_rows(RowCache *cache) {
    for (size_t i = 0; i < cache->rows.count; i++) {
        free(cache->encoded[i].json);
        free(cache->encoded[i].summary);
    }
    arena_free(&cache->arena);
}

// Walks the two lists together, and moves over what has not changed.
static bool encode_rows(Store *store, RowCache *fresh, RowCache *old, Error *error) {
    size_t at = 0, kept = 0;
    for (size_t i = 0; i < fresh->rows.count; i++) {
        const BucketRow *row = &fresh->rows.items[i];
        while (at < old->rows.count && strcmp(old->rows.items[at].id.text, row->id.text) < 0)
            at++;
        bool was_there = at < old->rows.count && strcmp(old->rows.items[at].id.text, row->id.text) == 0;
        kept += was_there;
        if (was_there && old->rows.items[at].digest == row->digest) {
            fresh->encoded[i] = old->encoded[at];
            old->encoded[at] = (EncodedRow){0};
        } else {
            fresh->encoded[i] = (EncodedRow){encode_row(row), NULL, fresh->revision};
            if (!summarise(store, row, &fresh->encoded[i], error))
                return false;
        }
    }
    fresh->last_removal = old->is_loaded && kept == old->rows.count ? old->last_removal : fresh->revision;
    return true;
}

static uint64_t next_revision(const RowCache *cache) {
    uint64_t by_time = (uint64_t)clock_unix() * REVISIONS_A_SECOND;
    return MAX_OF(cache->revision + 1, by_time);
}

bool row_cache_refresh(RowCache *cache, Store *store, Error *error) {
    StoreChanges changes;
    if (!store_changes(store, &changes, error))
        return false;
    if (cache->is_loaded && changes.rows == cache->store_counter)
        return true;
    RowCache fresh = {.is_loaded = true, .store_counter = changes.rows, .revision = next_revision(cache)};
    bool ok = store_list(store, &fresh.arena, &fresh.rows, error);
    fresh.encoded = ARENA_ARRAY(&fresh.arena, EncodedRow, fresh.rows.count);
    ok = ok && encode_rows(store, &fresh, cache, error);
    free_rows(cache);
    *cache = fresh;
    if (!ok)
        row_cache_clear(cache);
    return ok;
}

void row_cache_clear(RowCache *cache) {
    uint64_t revision = next_revision(cache);
    free_rows(cache);
    *cache = (RowCache){.revision = revision, .last_removal = revision};
}

void row_cache_append_list(const RowCache *cache, Buffer *out) {
    buffer_putc(out, '[');
    for (size_t i = 0; i < cache->rows.count; i++) {
        buffer_puts(out, i ? "," : "");
        buffer_puts(out, cache->encoded[i].json);
    }
    buffer_puts(out, cache->rows.count ? "\n]\n" : "]\n");
}

void row_cache_append_changes(const RowCache *cache, uint64_t since, Buffer *out) {
    bool whole = !since || since < cache->last_removal || since > cache->revision;
    buffer_printf(out, "{\"revision\":%" PRIu64 ",\"whole\":%s,\"rows\":[", cache->revision,
                  whole ? "true" : "false");
    for (size_t i = 0, count = 0; i < cache->rows.count; i++) {
        if (!whole && cache->encoded[i].revision <= since)
            continue;
        buffer_puts(out, count++ ? "," : "");
        buffer_puts(out, cache->encoded[i].summary);
    }
    buffer_puts(out, "]}");
}
