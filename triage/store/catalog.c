// A list row is a copy of a few of its record's fields, as strings that each end with a NUL: parsing JSON
// would make a long list ten times slower.
#include "triage/store/catalog.h"

#include "util/buffer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ALIASES = 4096, MOST_IDS_SHOWN = 5 };

static void pack_row(Buffer *packed, const BucketRow *row) {
    const char *const texts[] = {verdict_name(row->kind),
                                 bucket_state_name(row->state),
                                 row->duplicate_of.text,
                                 row->title,
                                 row->compiler,
                                 row->stage,
                                 row->link};
    const int64_t numbers[] = {
        (int64_t)row->hits, row->first_seen, row->last_seen, row->reduced,
        row->interpreted,   row->suspect,    row->lines,     (int64_t)row->operations.count};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_printf(packed, "%s%c", texts[i], 0);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buffer_printf(packed, "%" PRId64 "%c", numbers[i], 0);
    LIST_EACH(operation, &row->operations)
        buffer_printf(packed, "%s%c", *operation, 0);
    buffer_printf(packed, "%s%c%" PRIu32 "%c", row->pass, 0, row->cases, 0);
    LIST_EACH(id, &row->linked)
        buffer_printf(packed, "%s%c", *id, 0);
}

typedef struct {
    const char *at, *end; // a NUL is at the end
} Packed;

static const char *unpack_text(Packed *packed) {
    const char *text = packed->at;
    packed->at += strlen(text);
    packed->at += packed->at < packed->end;
    return text;
}

static int64_t unpack_number(Packed *packed) {
    return strtoll(unpack_text(packed), NULL, 10);
}

static bool unpack_row(Arena *arena, MDB_val bytes, BucketRow *row) {
    char *copy = memcpy(arena_alloc(arena, bytes.mv_size + 1, 1), bytes.mv_data, bytes.mv_size);
    Packed packed = {copy, copy + bytes.mv_size};
    if (!verdict_parse(unpack_text(&packed), &row->kind) ||
        !bucket_state_parse(unpack_text(&packed), &row->state))
        return false;
    bucket_id_parse(unpack_text(&packed), &row->duplicate_of);
    row->title = unpack_text(&packed);
    row->compiler = unpack_text(&packed);
    row->stage = unpack_text(&packed);
    row->link = unpack_text(&packed);
    row->hits = (uint64_t)unpack_number(&packed);
    row->first_seen = unpack_number(&packed);
    row->last_seen = unpack_number(&packed);
    row->reduced = unpack_number(&packed);
    row->interpreted = unpack_number(&packed);
    row->suspect = unpack_number(&packed);
    row->lines = (uint32_t)unpack_number(&packed);
    for (int64_t left = unpack_number(&packed); left > 0 && packed.at < packed.end; left--)
        LIST_PUSH(arena, &row->operations, unpack_text(&packed));
    // A row of format 1 ends here.
    row->pass = unpack_text(&packed);
    row->cases = (uint32_t)unpack_number(&packed);
    row->cases = MAX_OF(row->cases, (uint32_t)row->reduced);
    while (packed.at < packed.end)
        LIST_PUSH(arena, &row->linked, unpack_text(&packed));
    return true;
}

BucketRowList catalog_rows(Txn *txn, Arena *arena) {
    EntryList entries = txn_entries(txn, TABLE_ROW, "");
    BucketRowList rows = {.items = ARENA_ARRAY(arena, BucketRow, entries.count), .capacity = entries.count};
    LIST_EACH(entry, &entries) {
        BucketRow *row = &rows.items[rows.count];
        MDB_val bytes;
        if (txn_entry_bytes(txn, entry, &bytes) && bucket_id_parse(entry->name, &row->id) &&
            unpack_row(arena, bytes, row))
            rows.count++;
        else
            txn_fail_damaged(txn, "a row of its list cannot be read");
    }
    return rows;
}

BucketCounts catalog_counts(Txn *txn) {
    BucketRowList rows = catalog_rows(txn, &txn->arena);
    return bucket_counts(&rows);
}

void catalog_save(Txn *txn, const char *id, const json_t *record) {
    BucketRow row;
    Error cause;
    if (!record_read_row(&txn->arena, record, &row, &cause)) {
        txn_fail_damaged(txn, cause.message);
        return;
    }
    Buffer packed = {0};
    pack_row(&packed, &row);
    txn_put_bytes(txn, TABLE_ROW, id, packed.data, packed.length);
    buffer_free(&packed);
    txn_put(txn, TABLE_BUCKET, id, record);
    txn->changed_rows = true;
}

void catalog_remove(Txn *txn, const char *id) {
    static const Table TABLES[] = {TABLE_BUCKET, TABLE_ROW, TABLE_CASE, TABLE_OTHER_CASES, TABLE_PROGRESS};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        txn_delete(txn, TABLES[i], id);
    txn->changed_catalog = true;
}

void catalog_redirect(Txn *txn, const char *id, const json_t *record) {
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(record, "absorbed"), i, item) {
        const char *old = json_is_string(item) ? json_string_value(item) : "";
        if (txn_has(txn, TABLE_ROW, old))
            catalog_remove(txn, old);
        txn_put(txn, TABLE_ALIAS, old, txn_own(txn, json_pack("{ss}", "to", id)));
    }
}

BucketId catalog_follow(Txn *txn, const char *id) {
    BucketId found;
    for (int step = 0; step < MOST_ALIAS_STEPS && bucket_id_parse(id, &found); step++) {
        if (txn_has(txn, TABLE_ROW, id))
            return found;
        id = json_text_at(txn_get(txn, TABLE_ALIAS, id), "to");
    }
    return (BucketId){0};
}

static void fail_no_bucket(Txn *txn, const char *id) {
    txn_fail(txn, "there is no bucket %.64s in %s; `lanesmith list` shows their IDs", id, txn->store->path);
}

json_t *catalog_load(Txn *txn, const char *id, BucketId *found) {
    *found = catalog_follow(txn, id);
    json_t *record = *found->text ? txn_get(txn, TABLE_BUCKET, found->text) : NULL;
    if (!record)
        fail_no_bucket(txn, id);
    return record;
}

Bucket *catalog_read(Txn *txn, Arena *arena, const char *id, json_t *record) {
    return catalog_read_with(txn, arena, id, record, txn_get(txn, TABLE_CASE, id));
}

Bucket *catalog_read_with(Txn *txn, Arena *arena, const char *id, json_t *record, const json_t *example) {
    Bucket *bucket = ARENA_NEW(arena, Bucket);
    Error cause = {"a part of a bucket is missing"};
    if (record && example && record_read(arena, record, example, bucket, &cause) &&
        bucket_id_parse(id, &bucket->row.id))
        return bucket;
    txn_fail_damaged(txn, cause.message);
    return NULL;
}

BucketId catalog_find(Txn *txn, const char *prefix) {
    char *digits = arena_strdup(&txn->arena, prefix);
    for (char *digit = digits; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
    StringList ids = {0};
    if (*digits && strlen(digits) <= BUCKET_ID_LENGTH) {
        ids = txn_names(txn, TABLE_ROW, digits);
        if (!ids.count)
            ids = txn_names(txn, TABLE_ALIAS, digits);
    }
    BucketId found = ids.count == 1 ? catalog_follow(txn, ids.items[0]) : (BucketId){0};
    if (ids.count > 1) {
        Buffer some = {0};
        for (size_t i = 0; i < MIN_OF(ids.count, MOST_IDS_SHOWN); i++)
            buffer_printf(&some, "%s%s", i ? ", " : "", ids.items[i]);
        txn_fail(txn, "%s is ambiguous: it starts %zu IDs (%s%s)", prefix, ids.count, buffer_text(&some),
                 ids.count > MOST_IDS_SHOWN ? ", ..." : "");
        buffer_free(&some);
    } else if (!*found.text) {
        fail_no_bucket(txn, *prefix ? prefix : "\"\"");
    }
    return found;
}

// One with no time is a reduced bucket's, and stays.
static void trim_aliases(Txn *txn) {
    StringList ids = txn_names(txn, TABLE_ALIAS, "");
    if (ids.count <= MOST_ALIASES)
        return;
    int64_t sum = 0, count = 0, *times = ARENA_ARRAY(&txn->arena, int64_t, ids.count);
    for (size_t i = 0; i < ids.count; i++) {
        times[i] = json_integer_at(txn_get(txn, TABLE_ALIAS, ids.items[i]), "when");
        sum += times[i];
        count += times[i] != 0;
    }
    for (size_t i = 0; i < ids.count && count > MOST_ALIASES; i++)
        if (times[i] && times[i] < sum / count)
            txn_delete(txn, TABLE_ALIAS, ids.items[i]);
}

static json_t *decision_of(const json_t *duplicates, const char *id) {
    return json_object_get(json_object_get(duplicates, id), "decision");
}

// Whether `id` is on a cycle, and has its oldest decision.
static bool is_oldest_of_cycle(const json_t *duplicates, const char *id) {
    int64_t stamp = json_integer_at(decision_of(duplicates, id), "stamp");
    const char *at = id;
    for (size_t step = 0; step < json_object_size(duplicates); step++) {
        at = json_text_at(decision_of(duplicates, at), "duplicate_of");
        if (strcmp(at, id) == 0)
            return true;
        if (!decision_of(duplicates, at) || json_integer_at(decision_of(duplicates, at), "stamp") < stamp)
            break;
    }
    return false;
}

static void redirect(Txn *txn, const char *id, json_t *record, const char *original) {
    Mark mark = {
        .set_state = true, .state = *original ? STATE_DUPLICATE : STATE_NEW, .duplicate_of = original};
    history_mark(record, &mark, history_stamp(record) + 1);
    catalog_save(txn, id, record);
    txn->changed_catalog = true;
}

void catalog_settle(Txn *txn) {
    trim_aliases(txn);
    json_t *duplicates = txn_own(txn, json_object()), *record;
    BucketRowList rows = catalog_rows(txn, &txn->arena);
    LIST_EACH(row, &rows) {
        record = row->state == STATE_DUPLICATE ? txn_get(txn, TABLE_BUCKET, row->id.text) : NULL;
        if (!record)
            continue;
        json_put(duplicates, row->id.text, json_incref(record));
        BucketId original = catalog_follow(txn, row->duplicate_of.text);
        if (strcmp(original.text, row->duplicate_of.text) != 0)
            redirect(txn, row->id.text, record, original.text);
    }
    const char *id;
    json_object_foreach(duplicates, id, record) {
        if (is_oldest_of_cycle(duplicates, id))
            redirect(txn, id, record, "");
    }
}
