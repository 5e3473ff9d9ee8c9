// Exported findings, as a database in memory that is merged like any other.
//
// A finding has times in seconds, and sums of hits where a database has tallies. So what the destination has
// already is left out here, and the rest is dated no later than it can have happened.
#include "triage/store/cases.h"
#include "triage/store/join.h"
#include "triage/store/merge.h"
#include "util/text.h"

// `rank` keeps the order of cases that are equally good.
static json_t *record_of_case(Txn *txn, const Bucket *one, int64_t last_seen, size_t rank) {
    json_t *record = txn_own(txn, record_of_bucket(one));
    json_put(json_object_get(record, "about"), "stamp", json_integer(stamp_at(last_seen, MICROS + rank)));
    REQUIRE(json_object_clear(json_object_get(record, "cells")) == 0);
    record_restore_result(
        record, &(SetupResult){.setup = one->example.setup, .verdict = one->row.kind, .tested = true});
    LIST_EACH(result, &one->results)
        record_restore_result(record, result);
    if (*one->why || one->joined_at)
        json_put(record, "joined",
                 json_pack("{sIso}", "stamp", (json_int_t)one->joined_at, "why", json_of_text(one->why)));
    return record;
}

static json_t *example_of(Txn *txn, const Bucket *one) {
    return txn_own(txn, fields_write(json_object(), CASE_FIELDS, &one->example));
}

// Like any change, it holds only what it set, so that a link from elsewhere outlasts a change of state.
static void decide(json_t *record, const BucketDecision *before, const BucketDecision *after, int64_t stamp) {
    bool sets_link = strcmp(before->link, after->link) != 0;
    Mark mark = {.set_state = !sets_link || before->state != after->state ||
                              strcmp(before->duplicate_of.text, after->duplicate_of.text) != 0,
                 .state = after->state,
                 .duplicate_of = after->duplicate_of.text,
                 .link = sets_link ? after->link : NULL};
    history_mark(record, &mark, stamp);
}

static bool was_decided_at(const Bucket *bucket, int64_t stamp) {
    LIST_EACH(old, &bucket->history)
        if (old->decided_at == stamp)
            return true;
    return bucket->decided_at == stamp;
}

// Gives the record the decisions that `known`, which may be NULL, lacks. Returns whether the last is one.
static bool restore_decisions(json_t *record, const Bucket *finding, const Bucket *known) {
    BucketDecision before = {.state = record_state(record), .link = ""}, last = bucket_decision(finding);
    int64_t stamp = last.decided_at ? 0 : stamp_at(finding->row.first_seen, 0);
    bool is_news = finding->history.count || !decision_is(&before, &finding->row);
    for (size_t i = 0, count = finding->history.count + is_news; i < count; i++) {
        const BucketDecision *each = i < finding->history.count ? &finding->history.items[i] : &last;
        int64_t own = stamp_at(each->when, (size_t)(MAX_OF(each->decided_at, 0) % MICROS));
        stamp = MAX_OF(stamp + 1, own);
        is_news = !known || !was_decided_at(known, stamp);
        if (is_news)
            decide(record, &before, each, stamp);
        before = *each;
    }
    return is_news;
}

// For a state or link with no date of its own: an old export's, or one that was typed into the file. What the
// bucket has been given before is no news, even if it has been replaced since.
static void offer_decision(json_t *record, const Bucket *finding, const Bucket *known, int64_t stamp) {
    const BucketRow *row = &finding->row;
    BucketDecision now = bucket_decision(known), wanted = now;
    bool had_state = false, had_link = !*row->link;
    for (size_t i = 0; i <= known->history.count; i++) {
        const BucketDecision *old = i < known->history.count ? &known->history.items[i] : &now;
        had_state |= old->state == row->state;
        had_link |= strcmp(old->link, row->link) == 0;
    }
    if (!had_state && !state_is_step_back(now.state, row->state))
        wanted = bucket_decision(finding);
    wanted.link = had_link ? now.link : row->link;
    if (!decision_is(&wanted, &known->row))
        decide(record, &now, &wanted, stamp);
}

static void restore_hits(json_t *record, const Bucket *finding, const json_t *known) {
    const char *id = finding->row.id.text;
    uint64_t elsewhere = 0, own = 0;
    LIST_EACH(result, &finding->results) {
        bool is_own = results_find(&(SetupResultList){result, 1, 1}, &finding->example.setup);
        *(is_own ? &own : &elsewhere) += result->hits;
        if (!is_own)
            record_import_hits(record, known, id, &result->setup, result->hits);
    }
    uint64_t rest = finding->row.hits - MIN_OF(elsewhere, finding->row.hits);
    record_import_hits(record, known, id, &finding->example.setup, MAX_OF(own, rest));
}

// A case that a split took to another finding has left this one.
static void restore_splits(json_t *record, const Bucket *finding, const BucketList *findings) {
    LIST_EACH(id, &finding->apart) {
        LIST_EACH(other, findings) {
            for (size_t i = 0; strcmp(*id, other->row.id.text) == 0 && i <= other->others.count; i++) {
                const Bucket *one = i ? &other->others.items[i - 1] : other;
                if (one->joined_at > 1)
                    json_put(json_object_at(record, "left"), bucket_case_id(one).text,
                             json_integer(one->joined_at - 1));
            }
        }
    }
}

static void add_texts(json_t *record, const char *set, const StringList *texts) {
    LIST_EACH(text, texts)
        record_add_text(record, set, *text);
}

static bool is_absorbed(const char *id, const BucketList *findings) {
    LIST_EACH(finding, findings)
        if (strings_hold(&finding->absorbed, id))
            return true;
    return false;
}

static void restore(Txn *ours, Txn *theirs, const Bucket *finding, const BucketList *findings) {
    const char *id = finding->row.id.text;
    if (txn_get(theirs, TABLE_BUCKET, id))
        txn_fail(ours, "two folders hold the finding %s; import them one by one", id);
    json_t *record = record_of_case(theirs, finding, finding->row.last_seen, 0),
           *others = txn_own(theirs, json_object());
    json_put(record, "first_seen", json_integer(finding->row.first_seen));
    json_put(record, "last_seen", json_integer(finding->row.last_seen));
    (void)json_object_del(json_object_get(record, "versions"), "stamp");
    add_texts(record, "samples", &finding->samples);
    add_texts(record, "linked", &finding->linked);
    add_texts(record, "absorbed", &finding->absorbed);
    add_texts(record, "apart", &finding->apart);
    restore_splits(record, finding, findings);
    LIST_EACH(one, &finding->others) {
        json_t *signed_case =
            record_of_case(theirs, one, finding->row.last_seen, json_object_size(others) + 1);
        cases_join(others, cases_of(theirs, signed_case, example_of(theirs, one)));
    }

    BucketId home = catalog_follow(ours, id);
    json_t *present = txn_get(ours, TABLE_BUCKET, home.text);
    const Bucket *known = present ? catalog_read(ours, &ours->arena, home.text, present) : NULL;
    bool is_dated = !known || finding->decided_at;
    if (!(is_dated && restore_decisions(record, finding, known)) && known)
        offer_decision(record, finding, known, MAX_OF(history_stamp(present), history_stamp(record)) + 1);
    history_import_notes(record, finding);
    // The hits of one that has joined another are among that one's.
    if (!is_absorbed(id, findings))
        restore_hits(record, finding, present);
    txn_put(theirs, TABLE_BUCKET, id, record);
    txn_put(theirs, TABLE_CASE, id, example_of(theirs, finding));
    txn_put(theirs, TABLE_OTHER_CASES, id, others);
}

bool store_import(Store *store, const BucketList *findings, MergeSummary *summary, Error *error) {
    Txn ours = txn_writer(store, error);
    while (txn_next(&ours)) {
        Txn theirs = txn_in_memory(&ours);
        LIST_EACH(finding, findings)
            restore(&ours, &theirs, finding, findings);
        *summary = merge_all(&ours, &theirs);
        ours.ok &= theirs.ok;
        arena_free(&theirs.arena);
    }
    return ours.ok;
}
