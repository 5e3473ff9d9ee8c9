// The catalog of known bugs, with one bug and one target.
#include "campaign/bugs.h"
#include "tests/unit.h"

static const Target target = {.compiler = "nvrtc", .language = LANG_PTX, .capabilities = CAPABILITIES_ALL};
static const TargetSet targets = {.items = (Target *)&target, .count = 1};

static void only_an_open_bucket_has_a_wider_cure(NO_STATE) {
    Arena arena = {0};
    Bug bug = {.known = {.compiler = "nvrtc", .wider = "ptx neg add\n"}, .revision = 1};
    Bugs bugs = {.run = &(Run){.targets = &targets}, .all = {(Bug *[]){&bug}, 1, 1}};
    static const BucketState states[] = {STATE_NEW, STATE_FIXED, STATE_INVALID, STATE_REPORTED};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        bug.state = states[i];
        assert_int_equal(bugs_view(&bugs, &arena, &target, 0, true).known.items->wider != NULL, i % 3 == 0);
    }
    arena_free(&arena);
}

// After a costly hit of a frequent bug.
static bool is_steered_round(const char *features, const char *focus) {
    Run run = {.targets = &targets};
    Bug bug = {.earlier_hits = 9, .steers = &(Steer){0}};
    assert_true(features_parse(features, &bug.features, NULL));
    assert_true(features_parse(focus, &run.settings.focus, NULL));
    Bugs bugs = {.run = &run, .steerings = &(Steering){0}};
    Failure failure = {.target = &target, .setup.job.target = &target, .origin.is_steered = true};
    bugs_charge_hit(&bugs, &bug, &failure, 1);
    return steering_cures(bugs.steerings, bug.steers);
}

static void a_bug_in_the_focus_is_not_steered_round(NO_STATE) {
    assert_true(is_steered_round("clz", ""));
    assert_true(is_steered_round("clz", "popcount,float"));
    assert_false(is_steered_round("clz", "clz"));
    assert_false(is_steered_round("clz", "bits"));
    assert_false(is_steered_round("barrier", "mbarrier"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_open_bucket_has_a_wider_cure),
        cmocka_unit_test(a_bug_in_the_focus_is_not_steered_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
