#include "tests/unit.h"
#include "web/condition.h"

enum { NOW = 100000 };

static CampaignHealth campaign(uint64_t id, int64_t started_ago, int64_t heard_ago, const char *end_reason) {
    return (CampaignHealth){.id = id,
                            .started = NOW - started_ago,
                            .heartbeat = NOW - heard_ago,
                            .ended = *end_reason ? NOW - heard_ago : 0,
                            .end_reason = end_reason,
                            .rate = 5};
}

static Overall overall_of_two(CampaignHealth newer, CampaignHealth older) {
    CampaignHealth both[] = {newer, older};
    return condition_overall(&(Health){.campaigns = {both, 2, 2}}, NOW);
}

static Condition condition_of(CampaignHealth one) {
    return condition_of_campaign(&one, NOW);
}

static void no_ending_looks_like_running(NO_STATE) {
    assert_int_equal(condition_overall(&(Health){0}, NOW).condition, CONDITION_NONE);
    assert_int_equal(condition_of(campaign(1, 900, HEALTH_SILENCE_LIMIT + 1, "")), CONDITION_DEAD);
    assert_int_equal(condition_of(campaign(1, 900, 1, "time limit")), CONDITION_STOPPED);
    assert_int_equal(condition_of(campaign(1, 900, 1, "the disk is full")), CONDITION_FAILED);
}

static void a_heartbeat_is_not_enough(NO_STATE) {
    TargetHealth targets[] = {{.last_activity = NOW, .set_aside = ""},
                              {.last_activity = NOW, .set_aside = ""}};
    CampaignHealth live = campaign(1, 900, 1, "");
    assert_int_equal(condition_of(live), CONDITION_STALLED);
    live.targets.items = targets;
    live.targets.count = 2;
    assert_int_equal(condition_of(live), CONDITION_RUNNING);
    targets[0].last_activity = NOW - STALL_LIMIT - 1;
    assert_int_equal(condition_of(live), CONDITION_DEGRADED);
    targets[1].set_aside = "it fails on everything";
    assert_int_equal(condition_of(live), CONDITION_STALLED);
}

static void a_restart_clears_a_death(NO_STATE) {
    Overall overall = overall_of_two(campaign(2, 10, 1, ""), campaign(1, 900, 500, ""));
    assert_int_equal(overall.condition, CONDITION_RUNNING);
    assert_true(overall.alive == 1 && overall.rate == 5);
}

static void a_neighbour_hides_no_death(NO_STATE) {
    Overall overall = overall_of_two(campaign(2, 800, 1, "time limit"), campaign(1, 900, 500, ""));
    assert_int_equal(overall.condition, CONDITION_DEAD);
    assert_true(overall.rate == 0);
}

static void a_neighbour_that_finished_is_no_alarm(NO_STATE) {
    assert_int_equal(overall_of_two(campaign(2, 50, 9, "time limit"), campaign(1, 60, 1, "")).condition,
                     CONDITION_RUNNING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ending_looks_like_running),
        cmocka_unit_test(a_heartbeat_is_not_enough),
        cmocka_unit_test(a_restart_clears_a_death),
        cmocka_unit_test(a_neighbour_hides_no_death),
        cmocka_unit_test(a_neighbour_that_finished_is_no_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
