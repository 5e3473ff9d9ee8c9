// Joins two databases, in one transaction.
//
// Each origin has a clock that rises whenever its tallies change. Whichever database has the later clock has
// all of that origin's tallies as they then stood, so they are taken from there, and the other's are dropped.
// Nothing is ever added to anything, and so nothing can be counted twice. A row that is left with no tally
// was pending, and its origin has moved its hits to a reduced bucket.
#include "triage/store/merge.h"

#include "triage/store/cases.h"
#include "triage/store/health.h"
#include "triage/store/homes.h"
#include "triage/store/join.h"

typedef struct {
    Txn *sides[SIDES];
    json_t *records[SIDES]; // by ID
    json_t *origins[SIDES]; // by name
    Homes homes;
    json_t *merged;  // records by ID
    json_t *changed; // the IDs of those whose cases have changed
    json_t *holders; // by a tally's name, the ID of the merged record that has it
    MergeSummary summary;
} Merge;

static json_t *load_table(Txn *txn, Table table) {
    json_t *all = txn_own(txn, json_object());
    StringList names = txn_names(txn, table, "");
    LIST_EACH(name, &names) {
        json_t *value = txn_get(txn, table, *name);
        if (value && json_object_set(all, *name, value) != 0)
            txn_fail_damaged(txn, "a key is not text");
    }
    return all;
}

// Takes each entry of theirs that we lack, or whose member `key` is greater. Counts of work never fall, even
// if a snapshot that was rolled back has the later clock.
static void take_greater(Merge *merge, Table table, const char *key) {
    static const char *const COUNTS[] = {"kernels", "runs"};
    Txn *ours = merge->sides[OURS], *theirs = merge->sides[THEIRS];
    StringList names = txn_names(theirs, table, "");
    LIST_EACH(name, &names) {
        json_t *offered = txn_get_or_new(theirs, table, *name), *present = txn_get(ours, table, *name);
        int64_t ahead = json_integer_at(offered, key) - json_integer_at(present, key);
        ahead = ahead ? ahead : json_integer_at(offered, "ended") - json_integer_at(present, "ended");
        json_t *taken = ahead > 0 || (ahead == 0 && json_order(offered, present) > 0) ? offered : present;
        for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
            int64_t count = MAX_OF(json_integer_at(offered, COUNTS[i]), json_integer_at(present, COUNTS[i]));
            if (taken && count)
                json_put(taken, COUNTS[i], json_integer(count));
        }
        if (taken)
            txn_put(ours, table, *name, taken);
    }
}

static bool is_reduced(const Merge *merge, const char *id) {
    return record_is_reduced(json_object_get(merge->records[OURS], id)) ||
           record_is_reduced(json_object_get(merge->records[THEIRS], id));
}

// Where a row belongs now: with its successor, if either side has resolved it or joined it to another.
static const char *destination(Merge *merge, const char *id) {
    const char *last_row = id, *at = id;
    for (int step = 0; step < MOST_ALIAS_STEPS; step++) {
        at = home_of(&merge->homes, at);
        if (json_object_get(merge->records[OURS], at) || json_object_get(merge->records[THEIRS], at))
            last_row = at;
        const json_t *alias = is_reduced(merge, at) ? NULL : txn_get(merge->sides[OURS], TABLE_ALIAS, at);
        if (!alias)
            return last_row;
        at = json_text_at(alias, "to");
    }
    return id;
}

static bool is_current(const Merge *merge, int side, const char *tally) {
    BucketId origin = {0};
    memcpy(origin.text, tally, strnlen(tally, BUCKET_ID_LENGTH));
    return json_integer_at(json_object_get(merge->origins[side], origin.text), "clock") >=
           json_integer_at(json_object_get(merge->origins[!side], origin.text), "clock");
}

static json_t *tallies_of(Merge *merge, const char *id) {
    return json_object_at(json_object_at(merge->merged, id), "tallies");
}

// Both sides can have a current tally, under different rows if one of them folded it and the other did not.
static void place_tally(Merge *merge, const char *id, const char *name, json_t *tally) {
    const char *holder = json_text_at(merge->holders, name);
    if (*holder) {
        int order = is_reduced(merge, holder) - is_reduced(merge, id);
        if ((order ? order : strcmp(id, holder)) >= 0)
            return;
        REQUIRE(json_object_del(tallies_of(merge, holder), name) == 0);
    }
    json_put(tallies_of(merge, id), name, json_incref(tally));
    json_put(merge->holders, name, json_of_text(id));
}

// One of the records that make up a merged one.
typedef struct {
    int side;
    const char *id;
    json_t *record;
} Part;
typedef LIST_OF(Part) PartList;

// Whether one side closed the bucket, and the other has hit it since.
static bool has_returned(Merge *merge, const Part *closed, const Part *other) {
    if (closed->side == other->side || record_state(closed->record) != STATE_FIXED ||
        (record_state(other->record) == STATE_FIXED &&
         history_stamp(other->record) >= history_stamp(closed->record)))
        return false;
    Arena *arena = &merge->sides[OURS]->arena;
    const Bucket *fixed = catalog_read(merge->sides[closed->side], arena, closed->id, closed->record),
                 *hit = catalog_read(merge->sides[other->side], arena, other->id, other->record);
    return fixed && hit && bucket_has_returned(fixed, hit);
}

static void take_their_case(Merge *merge, const char *id) {
    const json_t *example = txn_get(merge->sides[THEIRS], TABLE_CASE, id);
    if (example)
        txn_put(merge->sides[OURS], TABLE_CASE, id, example);
    else
        txn_fail_damaged(merge->sides[THEIRS], "a part of a bucket is missing");
    txn_delete(merge->sides[OURS], TABLE_PROGRESS, id);
}

// The two records of the ID come first, ours before theirs.
static PartList parts_of(Merge *merge, const char *id) {
    Arena *arena = &merge->sides[OURS]->arena;
    StringList ids = {0};
    LIST_PUSH(arena, &ids, id);
    const char *other;
    json_t *home;
    json_object_foreach(merge->homes.joined, other, home) {
        if (strcmp(home_of(&merge->homes, other), id) == 0)
            LIST_PUSH(arena, &ids, other);
    }
    PartList parts = {0};
    LIST_EACH(each, &ids) {
        if (each != ids.items)
            record_add_text(json_object_at(merge->merged, id), "absorbed", *each);
        for (int side = 0; side < SIDES; side++) {
            json_t *record = json_object_get(merge->records[side], *each);
            if (record && (each == ids.items || record_is_reduced(record)))
                LIST_PUSH(arena, &parts, (Part){side, *each, record});
        }
    }
    return parts;
}

// A kernel that somebody has relied on goes on standing for the bucket.
static void join_cases(Merge *merge, const char *id, json_t *merged, const PartList *parts) {
    Txn *txn = merge->sides[OURS];
    json_t *cases = txn_own(txn, json_object());
    StringList firsts = {0};
    size_t most = 0;
    LIST_EACH(part, parts) {
        json_t *own = cases_load(merge->sides[part->side], part->id, part->record);
        if (cases_first(own) && !cases_may_change_first(part->record))
            LIST_PUSH(&txn->arena, &firsts, cases_first(own));
        if (json_object_get(merge->homes.whys, part->id))
            cases_explain(own, json_text_at(merge->homes.whys, part->id));
        most = MAX_OF(most, json_object_size(own));
        cases_join(cases, own);
    }
    const char *first = NULL;
    LIST_EACH(each, &firsts)
        if (!cases_may_change_first(merged) && case_is_better(cases, *each, first))
            first = *each;
    if (cases_save(txn, id, merged, cases, first, most))
        json_put(merge->changed, id, json_true());
    txn_delete(txn, TABLE_PROGRESS, id);
}

// For a row that stays: joins all but the hits of its records.
static void join_row(Merge *merge, const char *id) {
    Arena *arena = &merge->sides[OURS]->arena;
    json_t *merged = json_object_at(merge->merged, id);
    PartList parts = parts_of(merge, id);
    bool is_back = false;
    const char *cure = "";
    LIST_EACH(part, &parts) {
        LIST_EACH(other, &parts)
            is_back |= has_returned(merge, part, other);
        // The first reduced record gives the title.
        if (!record_is_reduced(merged) && record_join_kernel(merged, part->record) && part->side == THEIRS &&
            !record_is_reduced(merged))
            take_their_case(merge, id);
        record_join_versions(arena, merged, part->record);
        record_join_grouping(merged, part->record, id);
        history_join(merged, part->record, NULL);
        cure = cure_join(arena, cure, record_cure(part->record));
    }
    if (is_back && record_state(merged) == STATE_FIXED) {
        record_reopen(merged, REOPENED_NOTE, history_stamp(merged) + 1);
        merge->summary.reopened++;
    }
    if (record_is_reduced(merged))
        join_cases(merge, id, merged, &parts);
    record_set_cure(merged, cure);
}

static void join_hits(Merge *merge, int side, const char *id, json_t *record) {
    const char *home = destination(merge, id), *name;
    json_t *merged = json_object_at(merge->merged, home), *tally;
    if (strcmp(home, id) != 0 && !record_is_reduced(record))
        history_join(merged, record, id);
    record_join_sightings(merged, record);
    record_join_links(merged, json_object_get(merge->homes.links, id));
    json_object_foreach(json_object_get(record, "tallies"), name, tally) {
        if (is_current(merge, side, name))
            place_tally(merge, home, name, tally);
    }
}

// Their progress serves if it is of the same kernel, and further on.
static void join_progress(Merge *merge, const char *id, const json_t *record) {
    const json_t *theirs = json_object_get(merge->records[THEIRS], id);
    if (!json_equal(json_object_get(theirs, "about"), json_object_get(record, "about")))
        return;
    const json_t *offered = txn_get(merge->sides[THEIRS], TABLE_PROGRESS, id);
    const json_t *present = txn_get(merge->sides[OURS], TABLE_PROGRESS, id);
    if (offered && (!present || json_integer_at(offered, "compiles") > json_integer_at(present, "compiles")))
        txn_put(merge->sides[OURS], TABLE_PROGRESS, id, offered);
}

static void save_records(Merge *merge) {
    Txn *txn = merge->sides[OURS];
    const char *id;
    json_t *record;
    json_object_foreach(merge->merged, id, record) {
        const json_t *before = json_object_get(merge->records[OURS], id);
        if (!record_is_reduced(record) && !record_hits(record) && !history_stamp(record)) {
            catalog_remove(txn, id);
            merge->summary.removed += before != NULL;
            continue;
        }
        txn_delete(txn, TABLE_ALIAS, id);
        if (!record_is_reduced(record))
            join_progress(merge, id, record);
        catalog_redirect(txn, id, record);
        if (!json_equal(before, record) || json_object_get(merge->changed, id)) {
            catalog_save(txn, id, record);
            txn->changed_catalog = true;
            merge->summary.added += before == NULL;
            merge->summary.updated += before != NULL;
        }
    }
    json_object_foreach(merge->records[OURS], id, record) {
        if (!json_object_get(merge->merged, id)) {
            catalog_remove(txn, id);
            *(record_is_reduced(record) ? &merge->summary.joined : &merge->summary.removed) += 1;
        }
    }
}

// Fingerprints stay as they are: they tell of the compilers on one machine.
MergeSummary merge_all(Txn *ours, Txn *theirs) {
    Merge merge = {.sides = {ours, theirs},
                   .merged = txn_own(ours, json_object()),
                   .changed = txn_own(ours, json_object()),
                   .holders = txn_own(ours, json_object())};
    for (int side = 0; side < SIDES; side++) {
        merge.records[side] = load_table(merge.sides[side], TABLE_BUCKET);
        merge.origins[side] = load_table(merge.sides[side], TABLE_ORIGIN);
    }
    merge.homes = homes_find(merge.sides, merge.records);
    merge.summary = (MergeSummary){.joined = merge.homes.ties, .may_be_same = merge.homes.may_be_same};
    take_greater(&merge, TABLE_HEALTH, "heartbeat");
    take_greater(&merge, TABLE_ORIGIN, "clock");
    take_greater(&merge, TABLE_SEEDS, "next");
    take_greater(&merge, TABLE_ALIAS, "when");
    uint64_t hits = catalog_counts(ours).hits;
    const char *id;
    json_t *record;
    // A record must have its kernel before results are weighed against it.
    for (int side = 0; side < SIDES; side++) {
        json_object_foreach(merge.records[side], id, record) {
            if (!json_object_get(merge.merged, id) && strcmp(destination(&merge, id), id) == 0)
                join_row(&merge, id);
        }
    }
    for (int side = 0; side < SIDES; side++) {
        json_object_foreach(merge.records[side], id, record)
            join_hits(&merge, side, id, record);
    }
    save_records(&merge);
    catalog_settle(ours);
    uint64_t left = catalog_counts(ours).hits;
    ours->removed_hits = hits > left ? hits - left : 0;
    const json_t *series = txn_get(theirs, TABLE_META, "series");
    if (series && !txn_has(ours, TABLE_META, "series"))
        txn_put(ours, TABLE_META, "series", series);
    health_trim(ours);
    return merge.summary;
}

bool store_merge(Store *store, Store *other, MergeSummary *summary, Error *error) {
    REQUIRE(store != other);
    Txn theirs = txn_reader(other, error), ours = txn_writer(store, error);
    while (txn_next(&theirs)) {
        txn_reserve(&ours, (size_t)other->file_size);
        while (txn_next(&ours)) {
            *summary = merge_all(&ours, &theirs);
            if (!theirs.ok)
                ours.ok = ours.map_is_full = false;
        }
    }
    return theirs.ok && ours.ok;
}
