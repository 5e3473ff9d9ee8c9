// Joins buckets, and splits them.
//
// Both only ever add to a record, so that a merge can keep them: "absorbed" has the IDs that lead to it,
// "left" when each case was split off, and "apart" the buckets that it was split from or into.
#include "triage/store/cases.h"
#include "triage/store/join.h"

#include <strings.h>

// The newest decision would win, but a join must not close a bucket, or leave a live case in a fixed one.
static void join_decisions(Txn *txn, json_t *record, const json_t *other, const char *other_id) {
    BucketRow own, taken, sum;
    Error cause;
    bool ok = record_read_row(&txn->arena, record, &own, &cause) &&
              record_read_row(&txn->arena, other, &taken, &cause);
    history_join(record, other, NULL);
    if (!ok || !record_read_row(&txn->arena, record, &sum, &cause)) {
        txn_fail_damaged(txn, cause.message);
        return;
    }
    const char *link = *own.link ? own.link : taken.link;
    bool gives_way =
        strcmp(own.duplicate_of.text, other_id) == 0 ||
        (bucket_state_is_open(taken.state) &&
         (own.state == STATE_FLAKY || (bucket_state_is_open(own.state) && own.state < taken.state)));
    const BucketRow *decided = gives_way ? &taken : &own;
    BucketDecision wanted = {.state = decided->state, .link = link, .duplicate_of = decided->duplicate_of};
    if (own.state == STATE_FIXED && bucket_state_is_open(taken.state))
        wanted.state = bucket_reopened_state(link);
    Mark mark = {
        .set_state = true, .state = wanted.state, .duplicate_of = wanted.duplicate_of.text, .link = link};
    if (!decision_is(&wanted, &sum))
        history_mark(record, &mark, stamp_after(history_stamp(record)));
}

static void join(Txn *txn, const char *id, const char *into, const char *why) {
    BucketId from, to;
    json_t *other = catalog_load(txn, id, &from), *record = catalog_load(txn, into, &to);
    if (!other || !record || strcmp(from.text, to.text) == 0)
        return;
    if (!record_is_reduced(other) || !record_is_reduced(record)) {
        txn_fail(txn, "%s is not reduced, and so cannot be joined", record_is_reduced(other) ? into : id);
        return;
    }
    json_t *cases = cases_load(txn, to.text, record), *taken = cases_load(txn, from.text, other);
    const char *cure = cure_join(&txn->arena, record_cure(record), record_cure(other));
    // Where one was relied on, as in a report, its kernel goes on standing for both.
    const char *first = !cases_may_change_first(record)         ? cases_first(cases)
                        : record_state(other) == STATE_REPORTED ? cases_first(taken)
                                                                : NULL;
    cases_explain(taken, why);
    cases_join(cases, taken);
    join_decisions(txn, record, other, from.text);
    record_join_versions(&txn->arena, record, other);
    record_join_grouping(record, other, to.text);
    record_add_text(record, "absorbed", from.text);
    cases_save(txn, to.text, record, cases, first, SIZE_MAX);
    record_set_cure(record, cure);
    record_join_sightings(record, other);
    const char *name;
    json_t *tally;
    json_object_foreach(json_object_get(other, "tallies"), name, tally)
        tally_add(json_object_at(json_object_at(record, "tallies"), name), tally);
    catalog_save(txn, to.text, record);
    catalog_redirect(txn, to.text, record);
    catalog_settle(txn);
}

bool store_join(Store *store, const char *id, const char *into, const char *why, Error *error) {
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn))
        join(&txn, id, into, why);
    return txn.ok;
}

static const char *find_case(Txn *txn, json_t *cases, const char *id, const char *prefix) {
    const char *name, *found = NULL;
    json_t *one;
    json_object_foreach(cases, name, one) {
        if (!*prefix || strncasecmp(name, prefix, strlen(prefix)) != 0)
            continue;
        if (found)
            txn_fail(txn, "%s is ambiguous: it starts the cases %s and %s", prefix, found, name);
        found = name;
    }
    if (!found)
        txn_fail(txn, "%s has no case \"%.64s\"; `lanesmith show %s` lists its cases", id, prefix, id);
    return found;
}

static void note_split(Txn *txn, json_t *record, const char *what, const char *other, const char *why) {
    record_add_text(record, "apart", other);
    history_mark(record, &(Mark){.note = arena_format(&txn->arena, "%s %s. %s", what, other, why)},
                 stamp_after(history_stamp(record)));
}

static BucketId split(Txn *txn, const char *id, const StringList *wanted, const char *why) {
    BucketId from, to = {0};
    json_t *record = catalog_load(txn, id, &from), *moved = txn_own(txn, json_object()), *one;
    json_t *cases = cases_load(txn, from.text, record);
    const char *best = NULL, *name;
    LIST_EACH(prefix, wanted) {
        name = find_case(txn, cases, from.text, *prefix);
        if (!name)
            return to;
        json_put(moved, name, json_deep_copy(json_object_get(cases, name)));
        best = case_is_better(cases, name, best) ? name : best;
    }
    if (!best || json_object_size(moved) == json_object_size(cases))
        txn_fail(txn, "a split must take some of the cases of %s, and leave some", from.text);
    if (!txn->ok)
        return to;
    int64_t stamp = 0;
    json_object_foreach(moved, name, one)
        stamp = MAX_OF(stamp, json_integer_at(json_object_get(one, "joined"), "stamp"));
    // Copies of a database that make the same split give it the same ID.
    const json_t *about = json_object_get(json_object_get(moved, best), "about");
    const char *key = json_text_at(about, "key");
    do {
        key = arena_format(&txn->arena, "%s #%s", key, best);
        to = bucket_id_of_key(key);
    } while (*catalog_follow(txn, to.text).text);
    stamp = stamp_after(stamp);
    json_object_foreach(moved, name, one) {
        json_put(json_object_at(record, "left"), name, json_integer(stamp));
        json_put(json_object_at(one, "joined"), "stamp", json_integer(stamp + 1));
    }
    (void)json_object_del(json_object_get(json_object_get(moved, best), "joined"), "why");
    json_t *fresh = txn_own(txn, json_pack("{sIsIs{ssss}}", "first_seen",
                                           (json_int_t)(json_integer_at(about, "stamp") / MICROS),
                                           "last_seen", (json_int_t)(stamp / MICROS), "name", "key", key,
                                           "title", json_text_at(about, "title")));
    cases_save(txn, to.text, fresh, moved, best, SIZE_MAX);
    note_split(txn, fresh, "Split from", from.text, why);
    catalog_save(txn, to.text, fresh);
    if (json_object_get(moved, cases_first(cases)))
        (void)json_object_del(record, "versions");
    // What was learnt of the whole may be of the cases that go.
    (void)json_object_del(record, "cure");
    cases_save(txn, from.text, record, cases, cases_first(cases), SIZE_MAX);
    note_split(txn, record, "Cases were split off into", to.text, why);
    catalog_save(txn, from.text, record);
    return to;
}

bool store_split(Store *store, const char *id, const StringList *cases, const char *why, BucketId *created,
                 Error *error) {
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn))
        *created = split(&txn, id, cases, why);
    return txn.ok;
}
