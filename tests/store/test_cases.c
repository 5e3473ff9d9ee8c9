// A bucket's cases: keeping them, joining and splitting, and what a merge makes of that.
#include "tests/store/fixture.h"
#include "triage/export/export.h"
#include "triage/store/join.h"
#include "util/pcg.h"

#include <stdlib.h>

static StoreOutcome add_case(Fixture *f, Store *store, BucketId into, const char *key, uint32_t lines,
                             const char *behaviour) {
    Bucket signed_case = sample_bucket(&f->arena, key, lines);
    signed_case.behaviour = behaviour;
    signed_case.example.ir = key;
    BucketId pending = fixture_add(f, store, arena_format(&f->arena, "seed of %s %u", key, lines), 0);
    StoreOutcome outcome;
    MUST(store_add_case(store, pending.text, into.text, &signed_case, "One rewrite cures both.", &outcome,
                        &f->error));
    return outcome;
}

static void mark(Fixture *f, Store *store, BucketId id, BucketState state, const char *link) {
    MUST(store_mark(store, id.text, &(Mark){.set_state = true, .state = state, .link = link, .note = "seen"},
                    &f->error));
}

static BucketId split(Fixture *f, Store *store, BucketId id, size_t index) {
    const char *name = fixture_cases(f, store, id).items[index].case_id.text;
    BucketId created;
    MUST(store_split(store, id.text, &(StringList){&name, 1, 1}, "By hand.", &created, &f->error));
    return created;
}

static MergeSummary merge(Fixture *f, Store *into, Store *from) {
    MergeSummary summary;
    MUST(store_merge(into, from, &summary, &f->error));
    return summary;
}

static void a_better_case_stands_for_a_new_bucket_under_its_old_name(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 9);
    const Bucket *before = fixture_get(f, f->store, id);
    StoreChanges earlier, later;
    MUST(store_changes(f->store, &earlier, &f->error));
    assert_true(add_case(f, f->store, id, "abs", 4, "link a\n").replaced);
    MUST(store_changes(f->store, &later, &f->error));
    assert_true(later.catalog > earlier.catalog);
    mark(f, f->store, id, STATE_CONFIRMED, NULL);
    assert_false(add_case(f, f->store, id, "min", 2, "link b\n").replaced);

    const Bucket *got = fixture_get(f, f->store, id);
    BucketRowList rows = fixture_rows(f, f->store);
    assert_true(rows.count == 1 && rows.items->cases == 3 && rows.items->hits == 3 && got->row.lines == 4);
    assert_string_equal(rows.items->title, before->row.title);
    assert_string_equal(rows.items->pass, "instcombine");
    assert_string_equal(got->key, "neg");
    const Bucket *cases = fixture_cases(f, f->store, id).items;
    assert_string_equal(cases[0].case_id.text, got->case_id.text);
    assert_string_equal(cases[0].key, "abs");
    assert_string_equal(cases[1].behaviour, "link b\n");
    assert_string_equal(cases[1].why, "One rewrite cures both.");
    assert_string_equal(cases[2].case_id.text, before->case_id.text);
    assert_string_equal(cases[2].example.kernel, before->example.kernel);
    assert_true(!*cases[2].why && cases[2].results.count == 2 && cases[2].results.items[1].tested);
}

static void only_cases_that_repeat_others_are_dropped(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 90);
    mark(f, f->store, id, STATE_CONFIRMED, NULL);
    add_case(f, f->store, id, "odd result", 80, "link a\n");
    Bucket odd = fixture_cases(f, f->store, id).items[1];
    odd.results.items[1].verdict = VERDICT_WRONG_CODE;
    MUST(store_set_case_results(f->store, id.text, odd.case_id.text, &odd.results, &f->error));
    for (uint32_t lines = 30; lines > 10; lines--)
        add_case(f, f->store, id, "same", lines, "link a\n");
    BucketList cases = fixture_cases(f, f->store, id);
    assert_true(cases.count == BUCKET_MOST_CASES && cases.items[0].row.lines == 90 &&
                cases.items[1].row.lines == 11 && cases.items[cases.count - 1].row.lines == 80);
    for (uint32_t lines = 40; lines < 50; lines++)
        add_case(f, f->store, id, "other", lines, arena_format(&f->arena, "link %u\n", lines));
    assert_int_equal(fixture_cases(f, f->store, id).count, 13);
    assert_int_equal(fixture_total_hits(f, f->store), 32);
}

static void a_join_loses_nothing_and_outlasts_merges(void **state) {
    Fixture *f = *state;
    BucketId a = fixture_add(f, f->store, "a", 3), b = fixture_add(f, f->store, "b", 5);
    mark(f, f->store, b, STATE_REPORTED, "https://example.com/1");
    Store *stale = fixture_open(f, "stale");
    merge(f, stale, f->store);
    fixture_hit(f, stale, b, 10);
    MUST(store_join(f->store, b.text, a.text, "By hand.", &f->error));
    assert_string_equal(fixture_add(f, f->store, "b", 7).text, a.text);
    assert_int_equal(merge(f, stale, f->store).joined, 1);
    merge(f, f->store, stale);
    assert_string_equal(fixture_dump(f, stale), fixture_dump(f, f->store));
    const Bucket *got = fixture_get(f, stale, b);
    assert_string_equal(got->row.id.text, a.text);
    assert_true(got->row.cases == 3 && got->row.hits == 13 && got->row.state == STATE_REPORTED);
    assert_true(got->notes.count == 1 && *got->row.link && fixture_rows(f, stale).count == 1);
    store_close(stale);
}

static void a_join_closes_nothing_and_every_old_id_leads_on(void **state) {
    Fixture *f = *state;
    BucketId oldest = fixture_add(f, f->store, "0", 3), last = oldest;
    for (int i = 1; i < 12; i++) {
        BucketId next = fixture_add(f, f->store, arena_format(&f->arena, "%d", i), 3);
        mark(f, f->store, last, STATE_INVALID, NULL);
        MUST(store_join(f->store, last.text, next.text, "By hand.", &f->error));
        last = next;
    }
    const Bucket *got = fixture_get(f, f->store, oldest);
    assert_string_equal(got->row.id.text, last.text);
    assert_true(got->row.cases == 12 && got->row.state == STATE_NEW && got->notes.count == 11);
}

static void a_split_outlasts_merges_until_it_is_joined_again(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3), none;
    add_case(f, f->store, id, "abs", 4, "link a\n");
    Store *stale = fixture_open(f, "stale");
    merge(f, stale, f->store);
    BucketId created = split(f, f->store, id, 1);
    const char *last = fixture_get(f, f->store, id)->case_id.text;
    MUST_FAIL(store_split(f->store, id.text, &(StringList){&last, 1, 1}, "", &none, &f->error), "leave some");
    merge(f, f->store, stale);
    merge(f, stale, f->store);
    assert_string_equal(fixture_dump(f, stale), fixture_dump(f, f->store));
    assert_true(fixture_get(f, stale, id)->row.cases == 1 && fixture_total_hits(f, stale) == 2);
    assert_non_null(strstr(fixture_get(f, stale, created)->row.title, "abs"));
    MUST(store_join(stale, created.text, id.text, "By hand.", &f->error));
    merge(f, f->store, stale);
    assert_true(fixture_rows(f, f->store).count == 1 && fixture_get(f, f->store, id)->row.cases == 2);
    assert_string_not_equal(split(f, f->store, id, 1).text, created.text);
    store_close(stale);
}

static BucketId add_signed(Fixture *f, Store *store, const char *key, const char *behaviour) {
    Bucket bucket = sample_bucket(&f->arena, key, 3);
    bucket.behaviour = behaviour;
    bucket.example.ir = key;
    StoreOutcome outcome;
    MUST(store_add(store, &bucket, false, &outcome, &f->error));
    return outcome.id;
}

static Store *copy_of(Fixture *f, Store *store, const char *name) {
    Store *copy = fixture_open(f, name);
    merge(f, copy, store);
    return copy;
}

static void a_merge_joins_only_what_an_experiment_ties(void **state) {
    Fixture *f = *state;
    Store *other = fixture_open(f, "other");
    BucketId tied[] = {add_signed(f, f->store, "neg #1", "link a\n"),
                       add_signed(f, other, "abs #2", "link a\n")};
    BucketId alike[] = {add_signed(f, f->store, "min #3", "link b\n"),
                        add_signed(f, other, "min #4", "link c\n")};
    BucketId apart = add_signed(f, f->store, "max #5", "component one\nlink d\n");
    add_signed(f, other, "max #6", "component two\nlink d\n");
    mark(f, other, tied[1], STATE_REPORTED, "https://example.com/1");
    Store *both[] = {copy_of(f, f->store, "first"), copy_of(f, other, "second")},
          *sources[] = {other, f->store};
    for (int i = 0; i < 2; i++) {
        const char *title = fixture_get(f, both[i], tied[i])->row.title;
        MergeSummary summary = merge(f, both[i], sources[i]);
        assert_true(summary.added == 2 && summary.joined == 1 && summary.may_be_same == 1);
        assert_int_equal(merge(f, both[i], sources[i]).updated + merge(f, both[i], sources[!i]).updated, 0);
        assert_int_equal(fixture_get(f, both[i], apart)->linked.count, 0);
        assert_string_equal(fixture_get(f, both[i], alike[i])->linked.items[0], alike[!i].text);
        assert_string_equal(fixture_get(f, both[i], tied[!i])->row.title, title);
    }
    // Each has now named the bug differently.
    fixture_hit(f, other, tied[1], 10);
    merge(f, both[0], other);
    for (int i = 0; i < 2; i++) {
        merge(f, both[i], both[!i]);
        const Bucket *got = fixture_get(f, both[i], tied[!i]);
        assert_string_equal(got->row.id.text, tied[i].text);
        assert_true(got->row.cases == 2 && got->row.hits == 12 && got->row.state == STATE_REPORTED);
        assert_true(fixture_rows(f, both[i]).count == 5 && strstr(got->why, "pair of operations a"));
    }
    store_close(both[0]);
    store_close(both[1]);
    store_close(other);
}

static void export_all(Fixture *f, Store *store, const char *name) {
    BucketRowList rows = fixture_rows(f, store);
    LIST_EACH(row, &rows)
        assert_true(export_bucket(&(Export){0}, fixture_get(f, store, row->id), fixture_path(f, name)));
}

static MergeSummary import(Fixture *f, Store *store, const char *name) {
    BucketList findings = {0};
    MergeSummary summary;
    MUST(export_read(&f->arena, fixture_path(f, name), &findings, &f->error) &&
         store_import(store, &findings, &summary, &f->error));
    return summary;
}

static void an_import_counts_each_hit_and_note_once(void **state) {
    Fixture *f = *state;
    BucketId id = add_signed(f, f->store, "neg", "link a\n");
    add_case(f, f->store, id, "abs", 4, "link b\n");
    mark(f, f->store, id, STATE_CONFIRMED, NULL);
    export_all(f, f->store, "out");
    Store *other = fixture_open(f, "other");
    assert_int_equal(import(f, other, "out").added, 1);
    const Bucket *got = fixture_get(f, other, id);
    assert_true(got->row.hits == 2 && got->others.count == 1 && got->others.items->results.count == 2);
    assert_string_equal(got->others.items->behaviour, "link b\n");
    assert_string_equal(got->others.items->why, "One rewrite cures both.");
    assert_string_equal(got->others.items->case_id.text,
                        fixture_cases(f, f->store, id).items[1].case_id.text);

    fixture_hit(f, other, id, 10);
    MUST(store_set_fixed(other, id.text, true, NULL, NULL, &f->error));
    assert_int_equal(import(f, other, "out").updated, 0);
    fixture_hit(f, f->store, id, 100);
    import(f, f->store, "out");
    merge(f, other, f->store);
    got = fixture_get(f, other, id);
    assert_true(got->row.hits == 112 && got->notes.count == 1 && got->row.cases == 2);
    assert_int_equal(got->row.state, STATE_FIXED);

    MUST(store_mark(f->store, id.text, &(Mark){.remove = got->notes.items}, &f->error));
    export_all(f, f->store, "out");
    import(f, other, "out");
    assert_int_equal(fixture_get(f, other, id)->notes.count, 0);
    store_close(other);
}

static void expect_states(Fixture *f, Store *store, BucketId id, const char *expected) {
    const Bucket *bucket = fixture_get(f, store, id);
    const char *states = "";
    LIST_EACH(old, &bucket->history)
        states = arena_format(&f->arena, "%s%s ", states, bucket_state_name(old->state));
    assert_string_equal(arena_format(&f->arena, "%s%s", states, bucket_state_name(bucket->row.state)),
                        expected);
}

// One database follows each export, one starts from the last, and one is a copy from before the bug came
// back.
static void an_import_follows_a_bug_that_comes_back_on_the_same_version(void **state) {
    static const char *const STORY[] = {"fixed", "fixed new", "fixed new fixed", "fixed new fixed new"};
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 9);
    Store *follower = fixture_open(f, "follower"), *late = fixture_open(f, "late"),
          *stale = fixture_open(f, "stale");
    for (size_t i = 0; i < COUNT_OF(STORY); i++) {
        MUST(store_set_fixed(f->store, id.text, i % 2 == 0, NULL, NULL, &f->error));
        export_all(f, f->store, "out");
        export_all(f, f->store, STORY[i]);
        import(f, follower, "out");
        expect_states(f, follower, id, STORY[i]);
        if (i == 0)
            merge(f, stale, f->store);
    }
    const char *whole = STORY[COUNT_OF(STORY) - 1];
    export_all(f, stale, "out");
    import(f, late, "out");
    merge(f, late, stale);
    for (size_t i = 0; i < COUNT_OF(STORY); i++) {
        assert_int_equal(import(f, late, STORY[i]).updated, 0);
        import(f, f->store, STORY[i]);
    }
    expect_states(f, f->store, id, whole);
    expect_states(f, late, id, whole);
    assert_int_equal(fixture_get(f, late, id)->decided_at, fixture_get(f, f->store, id)->decided_at);

    mark(f, stale, id, STATE_FIXED, "https://example.com/1");
    import(f, stale, "out");
    expect_states(f, stale, id, "fixed new fixed new fixed");
    store_close(follower);
    store_close(late);
    store_close(stale);
}

static void a_later_link_decides_no_state_in_an_export(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 9);
    Store *stale = fixture_open(f, "stale");
    MUST(store_set_fixed(f->store, id.text, true, NULL, NULL, &f->error));
    merge(f, stale, f->store);
    MUST(store_set_fixed(f->store, id.text, false, NULL, NULL, &f->error));
    MUST(store_mark(stale, id.text, &(Mark){.link = "https://example.com/1"}, &f->error));
    const Bucket *reopened = fixture_get(f, f->store, id), *linked = fixture_get(f, stale, id);
    Bucket joined = bucket_join(&f->arena, reopened, linked);
    assert_true(bucket_state_is_open(joined.row.state));
    assert_true(bucket_state_is_open(bucket_join(&f->arena, &joined, linked).row.state));
    assert_true(bucket_state_is_open(bucket_join(&f->arena, linked, reopened).row.state));
    store_close(stale);
}

static void an_import_takes_a_state_that_has_no_date_once(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 9);
    mark(f, f->store, id, STATE_CONFIRMED, NULL);
    Bucket edited = *fixture_get(f, f->store, id), old = edited;
    edited.row.state = STATE_REPORTED;
    old.row.state = STATE_FIXED;
    old.decided_at = 0;
    Bucket *const findings[] = {&edited, &old, &edited, &old};
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        MUST(store_import(f->store, &(BucketList){findings[i], 1, 1}, &(MergeSummary){0}, &f->error));
    expect_states(f, f->store, id, "confirmed reported fixed");
}

static void an_import_joins_by_experiment_and_keeps_a_split(void **state) {
    Fixture *f = *state;
    BucketId id = add_signed(f, f->store, "neg", "link a\n");
    add_case(f, f->store, id, "abs", 4, "link a\n");
    export_all(f, f->store, "before");
    export_all(f, f->store, "after");
    Store *other = fixture_open(f, "other");
    BucketId own = add_signed(f, other, "min", "link a\n");
    assert_int_equal(import(f, other, "before").joined, 1);
    assert_true(fixture_get(f, other, id)->row.cases == 3 && fixture_total_hits(f, other) == 3);

    BucketId created = split(f, f->store, id, 1);
    export_all(f, f->store, "after");
    import(f, other, "after");
    import(f, other, "before");
    assert_string_equal(fixture_get(f, other, id)->row.id.text, own.text);
    assert_true(fixture_get(f, other, id)->row.cases == 2 && fixture_get(f, other, created)->row.cases == 1);
    assert_true(fixture_rows(f, other).count == 2 && fixture_total_hits(f, other) == 3);
    store_close(other);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *sorted_text(Fixture *f, StringList *texts) {
    if (texts->count)
        qsort((void *)texts->items, texts->count, sizeof *texts->items, by_text);
    const char *all = "";
    LIST_EACH(text, texts)
        all = arena_format(&f->arena, "%s %s", all, *text);
    return all;
}

// The buckets without their names.
static const char *grouping(Fixture *f, Store *store) {
    StringList buckets = {0};
    BucketRowList rows = fixture_rows(f, store);
    LIST_EACH(row, &rows) {
        StringList names = {0};
        BucketList cases = fixture_cases(f, store, row->id);
        LIST_EACH(one, &cases)
            LIST_PUSH(&f->arena, &names, one->case_id.text);
        LIST_PUSH(&f->arena, &buckets,
                  arena_format(&f->arena, "%s: %ju, %s\n", sorted_text(f, &names), (uintmax_t)row->hits,
                               bucket_state_name(row->state)));
    }
    return sorted_text(f, &buckets);
}

// Returns the hits that it made. No two cases behave the same, so none may be dropped.
static unsigned random_step(Fixture *f, Pcg *pcg, Store *store, Store *other, int step) {
    BucketRowList rows = fixture_rows(f, store);
    uint32_t action = rows.count ? pcg_below(pcg, 8) : 0;
    const char *key = arena_format(&f->arena, "bug #%d", step),
               *behaviour = arena_format(&f->arena, "link %u\nstep %d\n", pcg_below(pcg, 3), step);
    if (action <= 1) {
        add_signed(f, store, key, behaviour);
        return 1;
    }
    const BucketRow *row = &rows.items[pcg_below(pcg, (uint32_t)rows.count)];
    if (action == 2)
        add_case(f, store, row->id, key, pcg_between(pcg, 1, 5), behaviour);
    else if (action == 3)
        MUST(store_join(store, row->id.text, rows.items->id.text, "By hand.", &f->error));
    else if (action == 4 && row->cases > 1)
        split(f, store, row->id, pcg_below(pcg, row->cases));
    else if (action == 5)
        mark(f, store, row->id, (BucketState)pcg_below(pcg, STATE_FIXED), NULL);
    else if (other != store)
        merge(f, store, other);
    return action == 2;
}

static void check_history(Fixture *f, uint64_t seed) {
    enum { MACHINES = 3, STEPS = 40 };
    Pcg pcg = pcg_seed(seed, 1);
    Store *stores[MACHINES + 1];
    for (int i = 0; i < MACHINES; i++)
        stores[i] = fixture_open(f, arena_format(&f->arena, "%ju-%d", (uintmax_t)seed, i));
    unsigned hits = 0;
    for (int step = 0; step < STEPS; step++) {
        Store *store = stores[pcg_below(&pcg, MACHINES)];
        hits += random_step(f, &pcg, store, stores[pcg_below(&pcg, MACHINES)], step);
    }
    Store *copy = stores[MACHINES] = copy_of(f, stores[0], arena_format(&f->arena, "%ju", (uintmax_t)seed));
    merge(f, copy, stores[1]);
    const char *merged = fixture_dump(f, copy);
    merge(f, copy, stores[1]);
    merge(f, copy, stores[0]);
    assert_string_equal(merged, fixture_dump(f, copy));
    merge(f, stores[1], stores[0]);
    assert_string_equal(grouping(f, copy), grouping(f, stores[1]));
    merge(f, copy, stores[2]);
    assert_int_equal(fixture_total_hits(f, copy), hits);
    merged = fixture_dump(f, copy);
    for (int step = 0; step < STEPS; step++)
        hits -= strstr(merged, arena_format(&f->arena, "step %d\\n", step)) != NULL;
    assert_int_equal(hits, 0);
    for (int i = 0; i <= MACHINES; i++)
        store_close(stores[i]);
}

static void random_regrouping_loses_no_case_or_hit_in_either_direction(void **state) {
    const char *setting = getenv("HISTORIES");
    for (uint64_t seed = 0; seed < (setting ? strtoull(setting, NULL, 10) : 6); seed++)
        check_history(*state, seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_better_case_stands_for_a_new_bucket_under_its_old_name),
        FIXTURE_TEST(only_cases_that_repeat_others_are_dropped),
        FIXTURE_TEST(a_join_loses_nothing_and_outlasts_merges),
        FIXTURE_TEST(a_join_closes_nothing_and_every_old_id_leads_on),
        FIXTURE_TEST(a_split_outlasts_merges_until_it_is_joined_again),
        FIXTURE_TEST(a_merge_joins_only_what_an_experiment_ties),
        FIXTURE_TEST(an_import_counts_each_hit_and_note_once),
        FIXTURE_TEST(an_import_follows_a_bug_that_comes_back_on_the_same_version),
        FIXTURE_TEST(a_later_link_decides_no_state_in_an_export),
        FIXTURE_TEST(an_import_takes_a_state_that_has_no_date_once),
        FIXTURE_TEST(an_import_joins_by_experiment_and_keeps_a_split),
        FIXTURE_TEST(random_regrouping_loses_no_case_or_hit_in_either_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
