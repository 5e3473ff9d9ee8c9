// Compiles each spelling for the oldest architecture that its needs allow, on each NVRTC at hand: the one
// that is found, and the prefixes in LANESMITH_TEST_NVRTC, which has colons between them.
#include "gen/generate/generate.h"
#include "gen/print/print.h"
#include "tests/oracle/oracle.h"
#include "tests/unit.h"

#include <stdlib.h>

// The first of each capability, and the oldest of some release.
static const char *const archs[] = {"35", "50", "61", "70", "72", "75", "80", "90"};

static void assert_compiles(Arena *arena, Pool *pool, const Target *target, const Kernel *kernel) {
    Printed printed = print_kernel(arena, kernel, target->language);
    Job job = {.target = target, .source = printed.source, .options = printed.options, .compile_only = true};
    job.level = target_find_level(target, "ptxas-O0");
    JobResult result = {0};
    pool_run(pool, &job, &result);
    if (result.trouble || result.verdict == VERDICT_COMPILE_ERROR || result.verdict == VERDICT_UNSUPPORTED)
        fail_msg("%s: %s\n%s", target->name, result.detail, buffer_text(&result.log));
    result_free(&result);
}

static void check_target(Arena *arena, Pool *pool, const Target *target, uint32_t older) {
    TableQuery query = {
        .language = target->language, .capabilities = target->capabilities, .older = older, .is_brief = true};
    const Kernel *kernel;
    for (uint64_t number = 0; (kernel = table_kernel(arena, &query, number, &(StringList){0})); number++)
        assert_compiles(arena, pool, target, kernel);
    // What is not in the table.
    Recipe recipe = recipe_default(0, 1u << target->language);
    recipe.capabilities = target->capabilities;
    recipe.size = 50;
    assert_true(features_parse("warp,atomic,texture,cxx,float", &recipe.focus, NULL));
    for (; recipe.seed < 4; recipe.seed++)
        assert_compiles(arena, pool, target, generate(arena, &recipe, &(Evaluation){0}));
    assert_true(features_parse("matrix,async,mbarrier", &recipe.focus, NULL));
    if (recipe_reaches(&recipe, FEATURE_MATRIX))
        assert_compiles(arena, pool, target, generate(arena, &recipe, &(Evaluation){0}));
}

// Returns how many targets it has. A NULL prefix stands for the search.
static size_t check_nvrtc(Arena *arena, Pool *pool, const char *prefix) {
    TargetQuery query = {0};
    if (prefix)
        LIST_PUSH(arena, &query.nvrtc, prefix);
    for (size_t i = 0; i < COUNT_OF(archs); i++)
        LIST_PUSH(arena, &query.archs, archs[i]);
    LIST_PUSH(arena, &query.targets, "ptx");
    TargetSet set;
    while (targets_discover(arena, &query, &set, NULL) == STATUS_USAGE &&
           set.refused == query.archs.items[0]) {
        query.archs.items++;
        query.archs.count--;
    }
    for (size_t i = 0; i < set.count; i++) {
        bool follows = i && set.items[i - 1].fingerprint == set.items[i].fingerprint;
        check_target(arena, pool, &set.items[i], follows ? set.items[i - 1].capabilities : 0);
    }
    print_message("%s: %zu architectures\n", prefix ? prefix : "installed", set.count);
    return set.count;
}

static bool has_compiled;

static void each_spelling_compiles_where_it_says(NO_STATE) {
    Arena arena = {0};
    Pool *pool = pool_create(&(PoolSettings){.jobs = 1, .compile_limit = 120}, NULL);
    assert_non_null(pool);
    size_t targets = check_nvrtc(&arena, pool, NULL);
    const char *more = getenv("LANESMITH_TEST_NVRTC");
    char *rest;
    for (char *prefix = strtok_r(arena_strdup(&arena, more ? more : ""), ":", &rest); prefix;
         prefix = strtok_r(NULL, ":", &rest))
        targets += check_nvrtc(&arena, pool, prefix);
    has_compiled = targets > 0;
    pool_destroy(pool);
    arena_free(&arena);
}

int main(int argc, char **argv) {
    if (worker_requested(argc, argv))
        return worker_main(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_spelling_compiles_where_it_says)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures || has_compiled ? failures : SKIP_STATUS;
}
