#include "campaign/schedule.h"
#include "tests/unit.h"

enum { CUDA, NVIDIA_CL, POCL, PTX_SAME, PTX_OTHER, TARGETS, LEVELS = 4, ROUNDS = 20000 };

static const Level levels[LEVELS] = {{.name = "default", .is_default = true},
                                     {.name = "ptxas-O0", .is_late = true},
                                     {.name = "debug"},
                                     {.name = "rdc"}};
static const double KERNEL_SECONDS[TARGETS] = {0.15, 0.2, 1.5, 0.1, 0.1};
static const bool ALL_OPEN[TARGETS] = {true, true, true, true, true};

static Schedule make_schedule(Arena *arena) {
    const Target kinds[TARGETS] = {
        [CUDA] = {.kind = "cuda", .weight = 80, .arch = "sm_90", .is_gpu = true},
        [NVIDIA_CL] = {.kind = "cl-gpu", .weight = 7, .arch = "", .is_gpu = true},
        [POCL] = {.kind = "cl", .weight = 7, .arch = ""},
        [PTX_SAME] = {.kind = "ptx", .weight = 6, .arch = "sm_90", .interpreted = true},
        [PTX_OTHER] = {.kind = "ptx", .weight = 6, .arch = "sm_100", .interpreted = true},
    };
    TargetSet set = {.items = arena_copy(arena, kinds, TARGETS, sizeof *kinds), .count = TARGETS};
    for (Target *target = set.items; target < set.items + TARGETS; target++) {
        target->version = "13.0";
        target->levels = levels;
        target->level_count = LEVELS;
    }
    return schedule_create(arena, &set, 1);
}

// Gives each target's percentage of the CPU time.
static void simulate(Schedule *schedule, const bool *open, int rounds, int *percent) {
    double seconds[TARGETS] = {0}, total = 0;
    for (int round = 0; round < rounds; round++) {
        Share *share = schedule_pick_target(schedule, open, 0);
        size_t index = (size_t)(share - schedule->shares);
        schedule_charge(schedule, share, KERNEL_SECONDS[index]);
        schedule_record_kernel(schedule, share, 0, &(FeatureSet){0}, KERNEL_SECONDS[index]);
        seconds[index] += KERNEL_SECONDS[index];
        total += KERNEL_SECONDS[index];
    }
    for (size_t i = 0; i < TARGETS; i++)
        percent[i] = (int)(100 * seconds[i] / total + 0.5);
}

static void time_is_shared_by_cpu_seconds(NO_STATE) {
    Arena arena = {0};
    Schedule schedule = make_schedule(&arena);
    int percent[TARGETS];
    simulate(&schedule, ALL_OPEN, ROUNDS, percent);
    assert_in_range(percent[CUDA], 65, 85);
    assert_in_range(percent[NVIDIA_CL], 5, 15);
    assert_in_range(percent[POCL], 5, 15); // though each of its kernels takes ten times as long
    assert_in_range(percent[PTX_OTHER], 3, 10);
    assert_in_range(percent[PTX_SAME], 0, 1);
    arena_free(&arena);
}

static void time_follows_new_buckets_until_they_fade(NO_STATE) {
    Arena arena = {0};
    Schedule schedule = make_schedule(&arena);
    int before[TARGETS], after[TARGETS], later[TARGETS];
    simulate(&schedule, ALL_OPEN, ROUNDS, before);
    for (int i = 0; i < 6; i++)
        schedule_record_bucket(&schedule, &schedule.shares[POCL], 0, &(FeatureSet){0});
    simulate(&schedule, ALL_OPEN, ROUNDS / 10, after);
    assert_true(after[POCL] >= 2 * before[POCL]);
    schedule_fade(&schedule, 24 * 3600);
    simulate(&schedule, ALL_OPEN, ROUNDS, later);
    assert_in_range(later[POCL], before[POCL] - 1, before[POCL] + 1);
    arena_free(&arena);
}

static void a_closed_target_saves_up_nothing(NO_STATE) {
    Arena arena = {0};
    Schedule schedule = make_schedule(&arena);
    int percent[TARGETS];
    simulate(&schedule, (bool[TARGETS]){[CUDA] = true}, ROUNDS, percent);
    assert_int_equal(percent[CUDA], 100);
    simulate(&schedule, ALL_OPEN, 500, percent);
    assert_in_range(percent[CUDA], 60, 85);
    assert_null(schedule_pick_target(&schedule, (bool[TARGETS]){0}, 0));
    arena_free(&arena);
}

static void threads_do_not_pile_up_on_a_target_that_hangs(NO_STATE) {
    Arena arena = {0};
    Schedule schedule = make_schedule(&arena);
    schedule_charge(&schedule, &schedule.shares[CUDA], 0.1);
    const bool open[TARGETS] = {[CUDA] = true, [POCL] = true};
    Share *hanging = schedule_pick_target(&schedule, open, 0);
    assert_ptr_equal(hanging, &schedule.shares[POCL]);
    schedule_begin(hanging, 0);
    for (int second = 0; second < 20; second++) {
        assert_ptr_equal(schedule_pick_target(&schedule, open, second), &schedule.shares[CUDA]);
        schedule_charge(&schedule, &schedule.shares[CUDA], 1);
    }
    schedule_end(hanging, 0);
    assert_ptr_equal(schedule_pick_target(&schedule, open, 20), hanging);
    arena_free(&arena);
}

static void most_compiles_are_at_the_default_level(NO_STATE) {
    Arena arena = {0};
    Schedule schedule = make_schedule(&arena);
    int picks[LEVELS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        picks[schedule_pick_level(&schedule, &schedule.shares[PTX_OTHER],
                                  (bool[LEVELS]){true, true, true, false})]++;
    assert_in_range(picks[0], ROUNDS * 6 / 10, ROUNDS * 8 / 10);
    assert_in_range(picks[1], 1, picks[2] / 2); // the interpreter cannot see what ptxas does
    assert_int_equal(picks[3], 0);
    arena_free(&arena);
}

static void a_target_that_only_compiles_spreads_over_its_levels(NO_STATE) {
    Arena arena = {0};
    Target target = {
        .kind = "cmd", .weight = 1, .only_compiles = true, .levels = levels, .level_count = LEVELS};
    Schedule schedule = schedule_create(&arena, &(TargetSet){.items = &target, .count = 1}, 1);
    int picks[LEVELS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        picks[schedule_pick_level(&schedule, schedule.shares, ALL_OPEN)]++;
    for (int level = 0; level < LEVELS; level++)
        assert_in_range(picks[level], ROUNDS * 2 / 10, ROUNDS * 3 / 10);
    arena_free(&arena);
}

static void focus_goes_to_features_that_yield(NO_STATE) {
    Arena arena = {0};
    Schedule schedule = make_schedule(&arena);
    Share *share = &schedule.shares[CUDA];
    FeatureSet fruitful = {0}, barren = {0};
    features_add(&fruitful, FEATURE_ROUNDING);
    features_add(&barren, FEATURE_FLOAT);
    schedule_record_kernel(&schedule, share, 0, &fruitful, 100);
    schedule_record_kernel(&schedule, share, 0, &barren, 100);
    for (int i = 0; i < 4; i++)
        schedule_record_bucket(&schedule, share, 0, &fruitful);
    Recipe recipe = recipe_default(0, 1u << LANG_CUDA);
    features_add(&recipe.avoid, FEATURE_GOTO);
    int picks[FEATURE_COUNT] = {0}, none = 0;
    for (int round = 0; round < ROUNDS; round++) {
        FeatureSet focus = schedule_pick_focus(&schedule, share, &recipe);
        for (int feature = 0; feature < FEATURE_COUNT; feature++)
            picks[feature] += features_has(&focus, (Feature)feature);
        none += features_empty(&focus);
    }
    assert_in_range(none, ROUNDS * 4 / 10, ROUNDS / 2);
    assert_in_range(picks[FEATURE_FLOAT], 1, picks[FEATURE_ROUNDING] / 2);
    assert_in_range(picks[FEATURE_OF_OP(OP_FMA)], 1, picks[FEATURE_OF_OP(OP_FMA_ROUNDED)] / 2);
    // One is avoided, and CUDA lacks the other.
    assert_int_equal(picks[FEATURE_GOTO] + picks[FEATURE_OF_OP(OP_FMOD)], 0);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_is_shared_by_cpu_seconds),
        cmocka_unit_test(time_follows_new_buckets_until_they_fade),
        cmocka_unit_test(a_closed_target_saves_up_nothing),
        cmocka_unit_test(threads_do_not_pile_up_on_a_target_that_hangs),
        cmocka_unit_test(most_compiles_are_at_the_default_level),
        cmocka_unit_test(a_target_that_only_compiles_spreads_over_its_levels),
        cmocka_unit_test(focus_goes_to_features_that_yield),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
