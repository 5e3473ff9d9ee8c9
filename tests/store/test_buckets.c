// Filing, counting, resolving and marking, in one database.
#include "tests/store/fixture.h"
#include "triage/store/bucket_json.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void ids_never_change(void **state) {
    (void)state;
    assert_string_equal(bucket_id_of_key("nvidia ptxas wrong-code neg.s16").text, "ff7ed3cac945");
}

static void a_bucket_comes_back_as_it_went_in(void **state) {
    Fixture *f = *state;
    Bucket given = sample_bucket(&f->arena, "neg", 3);
    const Bucket *got = fixture_get(f, f->store, fixture_add(f, f->store, "neg", 3));
    json_t *before = bucket_to_json(&given), *after = bucket_to_json(got);
    static const char *const KEPT[] = {"id",      "hits",      "first_seen", "last_seen", "samples",
                                       "results", "first_bad", "cases",      "case_id"};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        assert_int_equal(json_object_del(before, KEPT[i]) | json_object_del(after, KEPT[i]), 0);
    assert_true(json_equal(before, after));
    json_decref(before);
    json_decref(after);
    assert_int_equal(got->row.hits, 1);
    assert_int_equal(got->results.count, 2);
    assert_true(got->results.items[0].tested && got->results.items[0].verdict == VERDICT_WRONG_CODE);
    assert_true(got->results.items[1].hits == 0 && got->results.items[1].verdict == VERDICT_PASS);

    before = bucket_row_to_json(&got->row);
    after = bucket_row_to_json(fixture_rows(f, f->store).items);
    assert_true(json_equal(before, after));
    json_decref(before);
    json_decref(after);
}

static void missing_and_invalid_text_is_made_safe(void **state) {
    Fixture *f = *state;
    Bucket bare = {.key = "bare", .row = {.kind = VERDICT_COMPILER_CRASH, .title = "bad \xff byte"}};
    StoreOutcome outcome;
    MUST(store_add(f->store, &bare, false, &outcome, &f->error));
    const Bucket *got = fixture_get(f, f->store, outcome.id);
    assert_string_equal(got->row.title, "bad \xef\xbf\xbd byte");
    assert_string_equal(got->example.setup.driver, "");
    assert_string_equal(got->first_bad, "");
    assert_int_equal(got->example.grid[2], 1);
}

static void only_a_better_kernel_replaces_the_case(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 9);
    fixture_add(f, f->store, "neg", 4);
    fixture_add(f, f->store, "neg", 6);
    fixture_add(f, f->store, "neg", 0);
    Bucket weaker = sample_bucket(&f->arena, "neg", 1);
    weaker.row.interpreted = true;
    MUST(store_add(f->store, &weaker, false, NULL, &f->error));
    const Bucket *got = fixture_get(f, f->store, id);
    assert_string_equal(got->cure, "cure 4");
    assert_non_null(strstr(got->example.kernel, "in 4 lines"));
    assert_int_equal(got->row.hits, 5);
}

static void a_hit_is_no_test_of_the_kernel(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3);
    Setup passing = fixture_get(f, f->store, id)->results.items[1].setup, untried = passing;
    untried.level = "ptxas-O1";
    for (int i = 0; i < 20; i++)
        MUST(store_hit(f->store, id.text, i % 2 ? &passing : &untried, arena_format(&f->arena, "seed %d", i),
                       2, NULL, &f->error));
    const Bucket *got = fixture_get(f, f->store, id);
    const SetupResult *results = got->results.items;
    assert_int_equal(got->row.hits, 41);
    assert_true(results[1].tested && results[1].verdict == VERDICT_PASS && results[1].hits == 20);
    assert_true(!results[2].tested && results[2].verdict == VERDICT_WRONG_CODE && results[2].hits == 20);
    assert_int_equal(got->samples.count, 5);
}

static void a_pending_row_hands_everything_to_its_bucket(void **state) {
    Fixture *f = *state;
    BucketId pending = fixture_add(f, f->store, "seed 1", 0), other = fixture_add(f, f->store, "other", 2),
             found;
    fixture_hit(f, f->store, pending, 4);
    MUST(store_mark(f->store, pending.text, &(Mark){.note = "looks real"}, &f->error));
    MUST(store_mark(f->store, other.text,
                    &(Mark){.set_state = true, .state = STATE_DUPLICATE, .duplicate_of = pending.text},
                    &f->error));
    MUST(store_link(f->store, other.text, pending.text, &f->error));
    StoreOutcome outcome = fixture_resolve(f, f->store, pending, "neg", 3);
    assert_true(outcome.created);
    const Bucket *got = fixture_get(f, f->store, pending);
    assert_string_equal(got->key, "neg");
    assert_true(got->row.hits == 5 && got->notes.count == 1 && got->linked.count == 1);
    assert_string_equal(fixture_get(f, f->store, other)->row.duplicate_of.text, outcome.id.text);
    assert_string_equal(fixture_get(f, f->store, other)->linked.items[0], outcome.id.text);
    MUST(store_find(f->store, pending.text, &found, &f->error));
    assert_string_equal(found.text, outcome.id.text);

    // Resolving twice adds nothing, and the same failure later goes straight to the bucket.
    assert_false(fixture_resolve(f, f->store, pending, "something else", 3).created);
    assert_string_equal(fixture_add(f, f->store, "seed 1", 0).text, outcome.id.text);
    MUST(store_fold(f->store, fixture_add(f, f->store, "seed 2", 0).text, outcome.id.text, NULL, &f->error));
    assert_int_equal(fixture_rows(f, f->store).count, 2);
    assert_int_equal(fixture_get(f, f->store, outcome.id)->row.hits, 7);
}

static void a_row_can_keep_its_id_turn_flaky_or_go(void **state) {
    Fixture *f = *state;
    BucketId crash = fixture_add(f, f->store, "assertion", 0), odd = fixture_add(f, f->store, "odd", 0);
    assert_true(fixture_resolve(f, f->store, crash, "assertion", 2).created);
    Bucket flaky = sample_bucket(&f->arena, "odd", 0);
    flaky.row.state = STATE_FLAKY;
    MUST(store_resolve(f->store, odd.text, &flaky, NULL, &f->error));
    assert_int_equal(fixture_get(f, f->store, odd)->row.state, STATE_FLAKY);
    fixture_add(f, f->store, "odd", 5);
    assert_int_equal(fixture_get(f, f->store, odd)->row.state, STATE_NEW);

    MUST(store_discard(f->store, fixture_add(f, f->store, "known", 0).text, &f->error));
    MUST(store_discard(f->store, crash.text, &f->error));
    assert_int_equal(fixture_rows(f, f->store).count, 2);
    assert_int_equal(fixture_total_hits(f, f->store), 3);
}

static bool claim(Fixture *f, BucketId id) {
    bool claimed;
    MUST(store_claim(f->store, id.text, &claimed, &f->error));
    return claimed;
}

static void a_claim_lapses_with_its_owner_and_progress_stays(void **state) {
    Fixture *f = *state;
    BucketId id = bucket_id_of_key("seed 1");
    store_close(f->store);
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    pid_t owner = fork();
    if (owner == 0) {
        Store *store = store_open(fixture_path(f, "db"), STORE_WRITE, NULL);
        Bucket bucket = sample_bucket(&f->arena, "seed 1", 0);
        if (store && store_add(store, &bucket, true, NULL, NULL) &&
            store_save_progress(store, id.text, &(ReductionProgress){"half way", 30, 1.5, 1}, NULL) &&
            write(ready[1], "", 1) == 1)
            sleep(60);
        _exit(1);
    }
    close(ready[1]);
    char byte;
    assert_int_equal(read(ready[0], &byte, 1), 1);
    close(ready[0]);
    f->store = fixture_open(f, "db");
    bool taken_from_the_living = claim(f, id);
    kill(owner, SIGKILL);
    waitpid(owner, NULL, 0);
    assert_false(taken_from_the_living);
    assert_true(claim(f, id));
    assert_false(claim(f, id));
    store_release(f->store, id.text);
    assert_true(claim(f, id));
    ReductionProgress progress;
    MUST(store_load_progress(f->store, &f->arena, id.text, &progress, &f->error));
    assert_string_equal(progress.text, "half way");
    assert_int_equal(progress.compiles, 30);
    assert_false(claim(f, fixture_resolve(f, f->store, id, "neg", 3).id));
    assert_false(claim(f, id));
}

static bool mark_duplicate(Fixture *f, BucketId id, BucketId of) {
    return store_mark(
        f->store, id.text,
        &(Mark){.set_state = true, .state = STATE_DUPLICATE, .duplicate_of = of.text, .note = "why"},
        &f->error);
}

static void bad_marks_change_nothing(void **state) {
    Fixture *f = *state;
    BucketId a = fixture_add(f, f->store, "a", 1), b = fixture_add(f, f->store, "b", 1),
             c = fixture_add(f, f->store, "c", 1);
    MUST(mark_duplicate(f, a, b) && mark_duplicate(f, b, c));
    const char *before = fixture_dump(f, f->store);
    MUST_FAIL(mark_duplicate(f, c, a), "already a duplicate");
    MUST_FAIL(mark_duplicate(f, c, c), "of itself");
    MUST_FAIL(mark_duplicate(f, c, bucket_id_of_key("absent")), "no bucket");
    MUST_FAIL(mark_duplicate(f, c, (BucketId){0}), "needs the ID");
    MUST_FAIL(store_mark(f->store, c.text, &(Mark){.link = "javascript:alert(1)"}, &f->error), "https://");
    char *long_note = memset(arena_alloc(&f->arena, STORE_NOTE_LIMIT + 2, 1), 'x', STORE_NOTE_LIMIT + 1);
    MUST_FAIL(store_mark(f->store, c.text, &(Mark){.note = long_note}, &f->error), "at most");
    assert_string_equal(fixture_dump(f, f->store), before);
}

static void a_fixed_bucket_reopens_unless_the_version_is_older(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3);
    bool changed;
    MUST(store_mark(f->store, id.text,
                    &(Mark){.set_state = true, .state = STATE_REPORTED, .link = "https://example.com/1"},
                    &f->error));
    MUST(store_set_fixed(f->store, id.text, true, "gone", &changed, &f->error) && changed);
    MUST(store_hit(f->store, id.text, &(Setup){.target = "cuda:12.6", .version = "12.6.85"}, NULL, 1, NULL,
                   &f->error));
    assert_int_equal(fixture_get(f, f->store, id)->row.state, STATE_FIXED);
    StoreOutcome outcome;
    MUST(store_hit(f->store, id.text, &(Setup){.target = "cuda:13.4", .version = "13.4.92"}, NULL, 1,
                   &outcome, &f->error));
    assert_true(outcome.reopened);
    assert_int_equal(fixture_get(f, f->store, id)->row.state, STATE_REPORTED);
    MUST(store_mark(f->store, id.text, &(Mark){.set_state = true, .state = STATE_INVALID}, &f->error));
    MUST(store_set_fixed(f->store, id.text, true, "gone", &changed, &f->error) && !changed);
}

static void a_prefix_must_be_unique(void **state) {
    Fixture *f = *state;
    for (int i = 0; i < 17; i++)
        fixture_add(f, f->store, arena_format(&f->arena, "%d", i), 1);
    const BucketRow *row = fixture_rows(f, f->store).items;
    while (row[0].id.text[0] != row[1].id.text[0])
        row++;
    BucketId id;
    MUST_FAIL(store_find(f->store, arena_strndup(&f->arena, row->id.text, 1), &id, &f->error), "ambiguous");
    MUST_FAIL(store_find(f->store, "", &id, &f->error), "no bucket");
    MUST(store_find(f->store, arena_strndup(&f->arena, row->id.text, 6), &id, &f->error));
    assert_string_equal(id.text, row->id.text);
}

static void counters_tell_hits_from_new_buckets(void **state) {
    Fixture *f = *state;
    StoreChanges first, second, third;
    BucketId id = fixture_add(f, f->store, "a", 1);
    MUST(store_changes(f->store, &first, &f->error));
    fixture_hit(f, f->store, id, 1);
    MUST(store_changes(f->store, &second, &f->error));
    fixture_add(f, f->store, "b", 1);
    MUST(store_changes(f->store, &third, &f->error));
    assert_true(second.rows > first.rows && second.catalog == first.catalog);
    assert_true(third.catalog > second.catalog);
}

static void a_digest_changes_with_what_its_row_does_not_show(void **state) {
    Fixture *f = *state;
    fixture_add(f, f->store, "a", 1);
    fixture_add(f, f->store, "b", 1);
    BucketRowList before = fixture_rows(f, f->store);
    MUST(store_set_results(f->store, before.items[1].id.text, &(SetupResultList){0}, "0.1", NULL, &f->error));
    BucketRowList after = fixture_rows(f, f->store);
    assert_true(after.items[0].digest == before.items[0].digest &&
                after.items[1].digest != before.items[1].digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_never_change),
        FIXTURE_TEST(a_bucket_comes_back_as_it_went_in),
        FIXTURE_TEST(missing_and_invalid_text_is_made_safe),
        FIXTURE_TEST(only_a_better_kernel_replaces_the_case),
        FIXTURE_TEST(a_hit_is_no_test_of_the_kernel),
        FIXTURE_TEST(a_pending_row_hands_everything_to_its_bucket),
        FIXTURE_TEST(a_row_can_keep_its_id_turn_flaky_or_go),
        FIXTURE_TEST(a_claim_lapses_with_its_owner_and_progress_stays),
        FIXTURE_TEST(bad_marks_change_nothing),
        FIXTURE_TEST(a_fixed_bucket_reopens_unless_the_version_is_older),
        FIXTURE_TEST(a_prefix_must_be_unique),
        FIXTURE_TEST(counters_tell_hits_from_new_buckets),
        FIXTURE_TEST(a_digest_changes_with_what_its_row_does_not_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
