// Steering against a model compiler with one bug. A kernel takes a second.
#include "campaign/steering.h"
#include "tests/unit.h"
#include "util/pcg.h"

enum { KERNELS = 20000, HIT_SECONDS = 5, BATCH = 16 };

typedef struct {
    int hits, cured, avoiding;
} Outcome;

// The bug strikes so many kernels in 1000, without and with its cure; but none that lacks its features.
static Outcome simulate(uint32_t plain, uint32_t cured) {
    Pcg pcg = pcg_seed(7, 1);
    Steering steering = {0};
    Steer steer = {0};
    Outcome outcome = {0};
    while (steering.seconds < KERNELS) {
        bool cures = steering_cures(&steering, &steer), avoids = steering_avoids(&steering, &steer);
        double made_at = steering.seconds;
        for (int i = 0; i < BATCH; i++) {
            steering.seconds++;
            outcome.cured += cures;
            outcome.avoiding += avoids;
            if (!avoids && pcg_below(&pcg, 1000) < (cures ? cured : plain))
                steering_record_hit(&steering, &steer, (Hit){(uint64_t)++outcome.hits, made_at, HIT_SECONDS});
        }
    }
    return outcome;
}

// Unsteered, its hits would cost more than all the kernels together.
static void a_frequent_bug_is_cured_and_still_sampled(NO_STATE) {
    Outcome outcome = simulate(500, 0);
    assert_in_range(outcome.hits * HIT_SECONDS, KERNELS * 3 / 100, KERNELS * 5 / 100);
    assert_int_equal(outcome.avoiding, 0);
}

static void features_go_only_where_the_cure_leaks(NO_STATE) {
    Outcome outcome = simulate(500, 400);
    assert_in_range(outcome.hits * HIT_SECONDS, KERNELS * 3 / 100, KERNELS * 9 / 100);
    assert_in_range(outcome.avoiding, KERNELS * 9 / 10, KERNELS - 1);
    assert_int_equal(simulate(500, 2).avoiding, 0);
}

static void a_rare_bug_costs_no_coverage(NO_STATE) {
    Outcome outcome = simulate(1, 0);
    assert_true(outcome.hits > 3);
    assert_int_equal(outcome.cured + outcome.avoiding, 0);
}

static void it_starts_at_the_third_hit_of_any_run(NO_STATE) {
    Steering steering = {.seconds = 1};
    Steer fresh = {0}, old = {0};
    steering_record_hit(&steering, &fresh, (Hit){2, 0, HIT_SECONDS});
    assert_false(steering_cures(&steering, &fresh) || steering_cures(&steering, &old));
    steering_record_hit(&steering, &old, (Hit){21, 0, HIT_SECONDS});
    assert_true(steering_cures(&steering, &old));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frequent_bug_is_cured_and_still_sampled),
        cmocka_unit_test(features_go_only_where_the_cure_leaks),
        cmocka_unit_test(a_rare_bug_costs_no_coverage),
        cmocka_unit_test(it_starts_at_the_third_hit_of_any_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
