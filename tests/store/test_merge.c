// The laws of merging, by example and on random histories.
#include "tests/store/fixture.h"
#include "triage/store/health.h"
#include "util/pcg.h"

#include <stdlib.h>
#include <time.h>

static MergeSummary merge(Fixture *f, Store *into, Store *from) {
    MergeSummary summary;
    MUST(store_merge(into, from, &summary, &f->error));
    return summary;
}

static void mark(Fixture *f, Store *store, BucketId id, BucketState state, const char *of, const char *note) {
    MUST(store_mark(store, id.text,
                    &(Mark){.set_state = true, .state = state, .duplicate_of = of, .note = note}, &f->error));
}

static Store *open_copy(Fixture *f, const char *name) {
    store_close(f->store);
    fixture_copy(f, "db", name);
    f->store = fixture_open(f, "db");
    return fixture_open(f, name);
}

static void counts_add_up_once_and_the_smaller_kernel_wins(void **state) {
    Fixture *f = *state;
    Store *shard = fixture_open(f, "shard");
    BucketId id = fixture_add(f, f->store, "neg", 9);
    fixture_add(f, shard, "neg", 4);
    fixture_add(f, shard, "min", 4);
    fixture_hit(f, shard, id, 10);
    uint64_t first;
    MUST(store_take_seeds(shard, "1/2", 100, &first, &f->error));
    MUST(store_heartbeat(shard, &(CampaignHealth){.kernels = 100}, &f->error));
    MUST(store_heartbeat(f->store, &(CampaignHealth){.kernels = 11}, &f->error));

    MergeSummary summary = merge(f, f->store, shard);
    assert_true(summary.added == 1 && summary.updated == 1);
    summary = merge(f, f->store, shard);
    assert_true(summary.added == 0 && summary.updated == 0);
    assert_int_equal(fixture_get(f, f->store, id)->row.hits, 12);
    assert_non_null(strstr(fixture_get(f, f->store, id)->example.kernel, "in 4 lines"));
    MUST(store_take_seeds(f->store, "1/2", 1, &first, &f->error));
    assert_int_equal(first, 100);
    Health health;
    MUST(store_health(f->store, &f->arena, &(BucketRowList){0}, &health, &f->error));
    assert_true(health.kernels == 111 && health.campaigns.count == 2);
    store_close(shard);
}

static void the_newest_decision_wins_and_notes_add_up(void **state) {
    Fixture *f = *state;
    Store *other = fixture_open(f, "other");
    BucketId a = fixture_add(f, f->store, "a", 3), b = fixture_add(f, f->store, "b", 3);
    mark(f, f->store, a, STATE_INVALID, NULL, "first");
    mark(f, f->store, b, STATE_CONFIRMED, NULL, NULL);
    fixture_add(f, other, "a", 3);
    fixture_add(f, other, "b", 2);
    mark(f, other, a, STATE_REPORTED, NULL, "second");
    merge(f, f->store, other);
    const Bucket *got = fixture_get(f, f->store, a);
    assert_true(got->row.state == STATE_REPORTED && got->notes.count == 2);
    assert_string_equal(got->notes.items[1].text, "second");
    assert_int_equal(fixture_get(f, f->store, b)->row.state, STATE_CONFIRMED);
    store_close(other);
}

static void hit_on(Fixture *f, Store *store, BucketId id, const char *version) {
    MUST(store_hit(store, id.text,
                   &(Setup){.target = arena_format(&f->arena, "cuda:%s", version), .version = version}, NULL,
                   1, NULL, &f->error));
}

static void a_hit_on_a_newer_compiler_reopens_a_fixed_bucket(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3);
    Store *shard = open_copy(f, "shard");
    mark(f, f->store, id, STATE_FIXED, NULL, NULL);
    MUST(store_set_results(f->store, id.text, &(SetupResultList){0}, NULL, "20.0", &f->error));
    hit_on(f, shard, id, "19.0");
    assert_int_equal(merge(f, f->store, shard).reopened, 0);

    hit_on(f, shard, id, "21.0");
    Store *copy = open_copy(f, "copy");
    assert_int_equal(merge(f, f->store, shard).reopened, 1);
    assert_int_equal(merge(f, f->store, shard).reopened, 0);
    const Bucket *got = fixture_get(f, f->store, id);
    assert_true(got->row.state == STATE_NEW && got->notes.count == 1);
    assert_int_equal(merge(f, shard, copy).reopened, 1);
    assert_string_equal(fixture_dump(f, shard), fixture_dump(f, f->store));

    mark(f, f->store, id, STATE_FIXED, NULL, NULL);
    assert_int_equal(merge(f, f->store, shard).reopened, 0);
    store_close(shard);
    store_close(copy);
}

static void a_bucket_takes_its_pending_rows_open_state(void **state) {
    Fixture *f = *state;
    BucketId sent = fixture_add(f, f->store, "seed 1", 0), dismissed = fixture_add(f, f->store, "seed 2", 0);
    Store *copy = open_copy(f, "copy");
    mark(f, f->store, sent, STATE_REPORTED, NULL, NULL);
    mark(f, f->store, dismissed, STATE_INVALID, NULL, NULL);
    sent = fixture_resolve(f, copy, sent, "neg", 3).id;
    dismissed = fixture_resolve(f, copy, dismissed, "min", 3).id;
    merge(f, f->store, copy);
    assert_int_equal(fixture_get(f, f->store, sent)->row.state, STATE_REPORTED);
    assert_int_equal(fixture_get(f, f->store, dismissed)->row.state, STATE_NEW);
    store_close(copy);
}

static void every_line_of_a_cure_outlasts_a_smaller_kernel(void **state) {
    Fixture *f = *state;
    Store *other = fixture_open(f, "other");
    BucketId id = fixture_add(f, other, "neg", 9);
    MUST(store_set_cure(other, id.text, "cure 9\nanother face\n", &f->error));
    fixture_add(f, f->store, "neg", 2);
    Store *copy = open_copy(f, "copy");
    merge(f, f->store, other);
    merge(f, other, copy);
    assert_string_equal(fixture_get(f, f->store, id)->cure, "cure 9\nanother face\ncure 2\n");
    assert_string_equal(fixture_dump(f, other), fixture_dump(f, f->store));
    store_close(other);
    store_close(copy);
}

static void set_link(Fixture *f, Store *store, BucketId id, const char *link) {
    MUST(store_mark(store, id.text, &(Mark){.link = link}, &f->error));
}

static void state_and_link_are_each_the_newest_that_was_set(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3);
    set_link(f, f->store, id, "https://example.com/1");
    Store *copy = open_copy(f, "copy");
    set_link(f, f->store, id, "https://example.com/2");
    mark(f, copy, id, STATE_CONFIRMED, NULL, NULL);
    merge(f, f->store, copy);
    assert_string_equal(fixture_get(f, f->store, id)->row.link, "https://example.com/2");
    mark(f, f->store, id, STATE_INVALID, NULL, NULL);
    set_link(f, copy, id, "");
    merge(f, f->store, copy);
    const Bucket *got = fixture_get(f, f->store, id);
    assert_true(got->row.state == STATE_INVALID && !*got->row.link && got->history.count == 4);
    assert_string_equal(got->history.items[0].link, "https://example.com/1");
    assert_int_equal(got->history.items[2].state, STATE_CONFIRMED);
    store_close(copy);
}

static uint64_t hits_ever(Fixture *f, Store *store) {
    uint64_t hits;
    MUST(store_total_hits(store, &hits, &f->error));
    return hits;
}

static void a_discarded_row_takes_no_note_or_count_along(void **state) {
    Fixture *f = *state;
    BucketId plain = fixture_add(f, f->store, "seed 1", 0), noted = fixture_add(f, f->store, "seed 2", 0);
    Store *copy = open_copy(f, "copy");
    mark(f, copy, noted, STATE_CONFIRMED, NULL, "looks real");
    MUST(store_discard(f->store, plain.text, &f->error) && store_discard(f->store, noted.text, &f->error));
    assert_true(fixture_rows(f, f->store).count == 0 && hits_ever(f, f->store) == 2);
    merge(f, copy, f->store);
    assert_true(fixture_rows(f, copy).count == 1 && hits_ever(f, copy) == 2);
    MUST(store_discard(copy, noted.text, &f->error));
    const Bucket *got = fixture_get(f, copy, noted);
    assert_true(got->row.state == STATE_INVALID && got->history.items[0].state == STATE_CONFIRMED);
    assert_string_equal(got->notes.items[0].text, "looks real");
    store_close(copy);
}

static void a_folded_row_leaves_its_link_and_state(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3), pending = fixture_add(f, f->store, "seed 1", 0);
    mark(f, f->store, id, STATE_CONFIRMED, NULL, NULL);
    mark(f, f->store, pending, STATE_INVALID, NULL, NULL);
    set_link(f, f->store, pending, "https://example.com/1");
    MUST(store_fold(f->store, pending.text, id.text, NULL, &f->error));
    const Bucket *got = fixture_get(f, f->store, id);
    assert_true(got->row.state == STATE_CONFIRMED && got->history.items[1].state == STATE_INVALID);
    assert_string_equal(got->row.link, "https://example.com/1");
}

static void opposite_duplicates_make_no_cycle(void **state) {
    Fixture *f = *state;
    BucketId a = fixture_add(f, f->store, "a", 3), b = fixture_add(f, f->store, "b", 3);
    Store *copy = open_copy(f, "copy");
    mark(f, f->store, a, STATE_DUPLICATE, b.text, NULL);
    mark(f, copy, b, STATE_DUPLICATE, a.text, NULL);
    merge(f, f->store, copy);
    assert_int_equal(fixture_get(f, f->store, a)->row.state, STATE_NEW);
    assert_int_equal(fixture_get(f, f->store, b)->row.state, STATE_DUPLICATE);
    store_close(copy);
}

static void a_row_reduced_in_both_copies_counts_once(void **state) {
    Fixture *f = *state;
    BucketId pending = fixture_add(f, f->store, "seed 1", 0);
    fixture_hit(f, f->store, pending, 9);
    Store *resumed = open_copy(f, "resumed"), *stale = open_copy(f, "stale");
    fixture_hit(f, resumed, pending, 100);
    fixture_hit(f, stale, pending, 1000);
    fixture_resolve(f, resumed, pending, "neg", 3);
    fixture_resolve(f, f->store, pending, "neg", 4);
    assert_int_equal(merge(f, stale, resumed).removed, 1);
    merge(f, f->store, stale);
    assert_int_equal(fixture_rows(f, f->store).count, 1);
    assert_int_equal(fixture_total_hits(f, f->store), 1110);
    store_close(resumed);
    store_close(stale);
}

static void a_backup_restored_in_place_loses_no_hit(void **state) {
    Fixture *f = *state;
    BucketId id = fixture_add(f, f->store, "neg", 3);
    store_close(open_copy(f, "backup"));
    fixture_hit(f, f->store, id, 10);
    Store *all = fixture_open(f, "all");
    merge(f, all, f->store);
    store_close(f->store);
    // A file's change time moves only with the kernel's tick.
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    fixture_copy(f, "backup", "db");
    f->store = fixture_open(f, "db");
    fixture_hit(f, f->store, id, 100);
    merge(f, all, f->store);
    assert_int_equal(fixture_total_hits(f, all), 111);
    store_close(all);
}

enum { MACHINES = 3, STEPS = 45, HISTORIES = 10 };

// Returns the hits that it made.
static uint64_t random_step(Fixture *f, Pcg *pcg, Store *store, Store *other) {
    BucketRowList rows = fixture_rows(f, store);
    uint32_t action = rows.count ? pcg_below(pcg, 8) : 0, number = pcg_below(pcg, 5),
             lines = pcg_between(pcg, 1, 4);
    const BucketRow *row = rows.count ? &rows.items[pcg_below(pcg, (uint32_t)rows.count)] : NULL;
    const char *bug = arena_format(&f->arena, "bug %u", number),
               *seed = arena_format(&f->arena, "seed %u", number);
    if (action <= 1) {
        fixture_add(f, store, action ? bug : seed, action ? lines : 0);
        return 1;
    }
    if (action == 2) {
        fixture_hit(f, store, row->id, lines);
        hit_on(f, store, row->id, arena_format(&f->arena, "2%u.0", number));
        return lines + 1;
    }
    if (action == 3 && number == 0)
        set_link(f, store, row->id, arena_format(&f->arena, "https://example.com/%u", lines));
    else if (action == 3)
        mark(f, store, row->id, (BucketState)pcg_below(pcg, STATE_DUPLICATE), NULL, bug);
    else if (action == 4)
        fixture_resolve(f, store, row->id, bug, lines);
    else if (action == 5)
        fixture_resolve(f, store, fixture_add(f, store, seed, 0), bug, lines);
    else if (other != store)
        merge(f, store, other);
    return action == 5;
}

static void check_history(Fixture *f, uint64_t seed) {
    Pcg pcg = pcg_seed(seed, 1);
    Store *stores[MACHINES];
    uint64_t hits = fixture_total_hits(f, f->store);
    for (int i = 0; i < MACHINES; i++)
        stores[i] = open_copy(f, arena_format(&f->arena, "%ju-%d", (uintmax_t)seed, i));
    for (int step = 0; step < STEPS; step++) {
        Store *store = stores[pcg_below(&pcg, MACHINES)];
        hits += random_step(f, &pcg, store, stores[pcg_below(&pcg, MACHINES)]);
    }
    for (int i = 0; i < 2; i++) {
        store_close(stores[i]);
        fixture_copy(f, arena_format(&f->arena, "%ju-%d", (uintmax_t)seed, i), i ? "second" : "first");
        stores[i] = fixture_open(f, arena_format(&f->arena, "%ju-%d", (uintmax_t)seed, i));
    }
    Store *first = fixture_open(f, "first"), *second = fixture_open(f, "second");
    merge(f, first, stores[1]);
    merge(f, second, stores[0]);
    const char *merged = fixture_dump(f, first);
    if (strcmp(merged, fixture_dump(f, second)) != 0)
        fail_msg("history %ju: the order matters\n%s\n%s", (uintmax_t)seed, merged, fixture_dump(f, second));
    merge(f, first, stores[1]);
    merge(f, first, stores[0]);
    if (strcmp(merged, fixture_dump(f, first)) != 0)
        fail_msg("history %ju: repeating matters\n%s\n%s", (uintmax_t)seed, merged, fixture_dump(f, first));
    merge(f, first, stores[2]);
    merge(f, stores[2], second);
    if (fixture_total_hits(f, first) != hits || fixture_total_hits(f, stores[2]) != hits)
        fail_msg("history %ju: hits were lost or doubled", (uintmax_t)seed);
    store_close(first);
    store_close(second);
    MUST(folder_remove(fixture_path(f, "first"), &f->error) &&
         folder_remove(fixture_path(f, "second"), &f->error));
    for (int i = 0; i < MACHINES; i++)
        store_close(stores[i]);
}

static void random_histories_keep_the_laws(void **state) {
    Fixture *f = *state;
    fixture_add(f, f->store, "seed 0", 0);
    fixture_add(f, f->store, "bug 0", 4);
    const char *setting = getenv("HISTORIES");
    for (uint64_t seed = 0; seed < (setting ? strtoull(setting, NULL, 10) : HISTORIES); seed++)
        check_history(f, seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(counts_add_up_once_and_the_smaller_kernel_wins),
        FIXTURE_TEST(the_newest_decision_wins_and_notes_add_up),
        FIXTURE_TEST(a_hit_on_a_newer_compiler_reopens_a_fixed_bucket),
        FIXTURE_TEST(a_bucket_takes_its_pending_rows_open_state),
        FIXTURE_TEST(every_line_of_a_cure_outlasts_a_smaller_kernel),
        FIXTURE_TEST(state_and_link_are_each_the_newest_that_was_set),
        FIXTURE_TEST(a_discarded_row_takes_no_note_or_count_along),
        FIXTURE_TEST(a_folded_row_leaves_its_link_and_state),
        FIXTURE_TEST(opposite_duplicates_make_no_cycle),
        FIXTURE_TEST(a_row_reduced_in_both_copies_counts_once),
        FIXTURE_TEST(a_backup_restored_in_place_loses_no_hit),
        FIXTURE_TEST(random_histories_keep_the_laws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
