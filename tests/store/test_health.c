// What campaigns leave in the database, and that it stays small.
#include "tests/store/fixture.h"
#include "triage/store/health.h"
#include "triage/store/txn.h"
#include "util/clock.h"

static Health health_of(Fixture *f) {
    Health health;
    BucketRowList rows;
    MUST(store_list(f->store, &f->arena, &rows, &f->error));
    MUST(store_health(f->store, &f->arena, &rows, &health, &f->error));
    return health;
}

static void a_heartbeat_reads_back(void **state) {
    Fixture *f = *state;
    fixture_add(f, f->store, "bug", 2);
    fixture_add(f, f->store, "pending", 0);
    CampaignHealth campaign = {.host = "node1", .started = clock_unix() - 100, .kernels = 200, .runs = 900};
    LIST_PUSH(&f->arena, &campaign.targets,
              (TargetHealth){.name = "cl:pocl", .restarts = 3, .set_aside = "fails"});
    LIST_PUSH(&f->arena, &campaign.avoided, (AvoidedFeature){"pocl", "abs", "3fa9"});
    MUST(store_heartbeat(f->store, &campaign, &f->error));
    campaign.kernels = 250;
    MUST(store_heartbeat(f->store, &campaign, &f->error));
    Health health = health_of(f);
    assert_true(health.campaigns.count == 1 && health.kernels == 250 && health.runs == 900);
    const CampaignHealth *got = health.campaigns.items;
    assert_string_equal(got->targets.items[0].set_aside, "fails");
    assert_string_equal(got->avoided.items[0].feature, "abs");
    assert_true(campaign_is_alive(got, got->heartbeat + 1));
    assert_false(campaign_is_alive(got, got->heartbeat + HEALTH_SILENCE_LIMIT + 1));
    assert_true(health.series.items[0].bugs == 1 && health.series.items[0].rate > 1 &&
                health.series.items[0].rate <= 2.5);
}

static void old_campaigns_go_but_their_totals_stay(void **state) {
    Fixture *f = *state;
    MUST(store_heartbeat(f->store, &(CampaignHealth){.host = "still running"}, &f->error));
    for (int64_t i = 0; i < 50; i++)
        MUST(store_heartbeat(f->store, &(CampaignHealth){.pid = i, .kernels = 10, .ended = 1}, &f->error));
    Health health = health_of(f);
    assert_true(health.campaigns.count == 32 && health.kernels == 500);
    assert_int_equal(health.campaigns.items[0].pid, 49);
    assert_string_equal(health.campaigns.items[31].host, "still running");
}

static void a_full_series_thins_its_old_end(void **state) {
    Fixture *f = *state;
    Txn txn = txn_writer(f->store, &f->error);
    while (txn_next(&txn)) {
        json_t *series = txn_get_or_new(&txn, TABLE_META, "series");
        for (json_int_t i = 0, start = clock_unix() - 4000; i < 300; i++, start += 10)
            json_push(json_array_at(series, "points"),
                      json_pack("{sIsIsisi}", "start", start, "end", start + 10, "busy", 10, "kernels", 20));
        txn_put(&txn, TABLE_META, "series", series);
    }
    MUST(txn.ok && store_heartbeat(f->store, &(CampaignHealth){.kernels = 7}, &f->error));
    Health health = health_of(f);
    const HealthPoint *points = health.series.items;
    assert_int_equal(health.series.count, 300);
    assert_true(points[0].kernels == 40 && points[0].rate == 2);
    assert_true(points[299].kernels == 7 && points[299].start > points[298].end);
}

static void seeds_and_fingerprints_outlast_the_process(void **state) {
    Fixture *f = *state;
    uint64_t first;
    const char *fingerprint;
    MUST(store_take_seeds(f->store, "0/1", 64, &first, &f->error) && first == 0);
    MUST(store_set_fingerprint(f->store, "cl:pocl", "abc", &f->error));
    store_close(f->store);
    f->store = fixture_open(f, "db");
    MUST(store_take_seeds(f->store, "0/1", 64, &first, &f->error) && first == 64);
    MUST(store_take_seeds(f->store, "1/2", 64, &first, &f->error) && first == 0);
    MUST_FAIL(store_take_seeds(f->store, "0/1", UINT64_MAX, &first, &f->error), "fresh seeds");
    MUST(store_get_fingerprint(f->store, &f->arena, "cl:pocl", &fingerprint, &f->error));
    assert_string_equal(fingerprint, "abc");
    MUST(store_get_fingerprint(f->store, &f->arena, "cuda", &fingerprint, &f->error));
    assert_string_equal(fingerprint, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_heartbeat_reads_back),
        FIXTURE_TEST(old_campaigns_go_but_their_totals_stay),
        FIXTURE_TEST(a_full_series_thins_its_old_end),
        FIXTURE_TEST(seeds_and_fingerprints_outlast_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
