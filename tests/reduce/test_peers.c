// Blame between a front end that makes SPIR-V and its runtimes, on a back end that only plays them.
#include "exec/backend/backend.h"
#include "tests/unit.h"
#include "triage/blame.h"

enum { RIGHT = 1, WRONG, OTHER, REFUSES, CRASHES, NO_MODULE };

// What comes of the case in each experiment. A peer of 0 is not there.
typedef struct {
    int own, runtime_off, front_off, peer;
    const char *peers_vendor, *guilty;
} Story;

static void play(Steps *steps) {
    const Job *job = steps->job;
    const Story *story = job->target->own;
    Reply *reply = &steps->answer.reply;
    int outcome = strcmp(job->target->name, "peer") == 0 ? story->peer
                  : steps->level->is_debug               ? story->front_off
                  : strstr(job->options, "off")          ? story->runtime_off
                                                         : story->own;
    if (outcome == NO_MODULE || (outcome >= REFUSES && !job->compile_only))
        reply_verdict(reply, outcome == REFUSES ? VERDICT_COMPILE_ERROR : VERDICT_COMPILER_CRASH, "planted");
    else
        buffer_append(&reply->parts[PART_OUTPUT], &outcome, sizeof outcome);
}

static const char *blame_in(Pool *pool, const Story *story) {
    static const Backend backend = {.run = play};
    static const Level levels[] = {{"default", "", .is_default = true}, {"O0", "", .is_debug = true}};
    static const Stage stages[] = {{"producer", .off_level = "O0"}, {"consumer", .off_options = "off"}};
    static const uint32_t ones[3] = {1, 1, 1};
    Target targets[2];
    targets[0] = targets[1] = (Target){"own",
                                       &backend,
                                       .compiler = "a",
                                       .levels = levels,
                                       .level_count = 2,
                                       .stages = stages,
                                       .stage_count = 2,
                                       .runtime = targets,
                                       .peers = targets,
                                       .peer_count = story->peer ? 2 : 1,
                                       .own = story};
    targets[1].name = "peer";
    targets[1].compiler = story->peers_vendor;
    Arena arena = {0};
    Runner runner = {.setup = {pool, {.target = targets}}};
    Case test = {"", "", launch_standard(&arena, ones, ones, ones, 1, 1, false), ones, .word_count = 1};
    Trial failure = runner_run_case(&runner, &arena, runner.setup.job, &test);
    assert_true(trial_failed(&failure));
    const Stage *stage = blame(&runner, &failure);
    arena_free(&arena);
    return stage ? stage->name : "undecided";
}

static void only_an_experiment_names_a_stage(NO_STATE) {
    static const Story stories[] = {
        {WRONG, WRONG, WRONG, RIGHT, "b", "consumer"},
        {WRONG, RIGHT, RIGHT, 0, "", "consumer"},
        {CRASHES, CRASHES, RIGHT, RIGHT, "b", "consumer"},
        {WRONG, WRONG, RIGHT, WRONG, "b", "producer"},
        {REFUSES, REFUSES, RIGHT, REFUSES, "b", "producer"},
        {NO_MODULE, NO_MODULE, NO_MODULE, 0, "", "producer"},
        {WRONG, WRONG, RIGHT, 0, "", "undecided"},
        {WRONG, WRONG, RIGHT, WRONG, "a", "undecided"},
        {WRONG, WRONG, RIGHT, OTHER, "b", "undecided"},
        {WRONG, WRONG, WRONG, WRONG, "b", "undecided"},
        {WRONG, RIGHT, RIGHT, WRONG, "b", "undecided"},
        {REFUSES, REFUSES, RIGHT, RIGHT, "b", "undecided"},
    };
    Pool *pool = pool_create(&(PoolSettings){.jobs = 1}, NULL);
    assert_non_null(pool);
    for (size_t i = 0; i < COUNT_OF(stories); i++)
        assert_string_equal(blame_in(pool, &stories[i]), stories[i].guilty);
    pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_an_experiment_names_a_stage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
