#include "tests/exec/bench.h"

#include <stdio.h>
#include <stdlib.h>

Bench *bench_create(const char *prefix, const char *icd) {
    Bench *bench = checked_calloc(1, sizeof *bench);
    TargetQuery query = {0};
    LIST_PUSH(&bench->arena, &query.targets, prefix);
    if (icd)
        LIST_PUSH(&bench->arena, &query.icd, icd);
    Error error;
    ExitStatus status = targets_discover(&bench->arena, &query, &bench->targets, &error);
    if (status != STATUS_CLEAN) {
        printf("%s: %s\n", status == STATUS_CANNOT_TEST ? "skipped" : "failed", error.message);
        bench_destroy(bench);
        exit(status == STATUS_CANNOT_TEST ? TEST_SKIPPED : EXIT_FAILURE);
    }
    for (uint32_t t = 0; t < BENCH_THREADS; t++)
        bench->in[t] = 10 * t;
    bench->launch = launch_standard(&bench->arena, (uint32_t[]){BENCH_THREADS, 1, 1}, (uint32_t[]){1, 1, 1},
                                    bench->in, BENCH_THREADS, BENCH_THREADS, false);
    bench_restart(bench, (PoolSettings){.jobs = 2});
    return bench;
}

void bench_destroy(Bench *bench) {
    pool_destroy(bench->pool);
    result_free(&bench->result);
    arena_free(&bench->arena);
    free(bench);
}

void bench_restart(Bench *bench, PoolSettings settings) {
    pool_destroy(bench->pool);
    bench->pool = pool_create(&settings, NULL);
    REQUIRE(bench->pool);
}

Job bench_job(const Bench *bench, const char *source) {
    return (Job){.target = &bench->targets.items[0], .source = source, .launch = &bench->launch};
}

static void expect(Bench *bench, const Job *job, Trouble trouble, Verdict verdict) {
    const JobResult *result = &bench->result;
    pool_run(bench->pool, job, &bench->result);
    if (result->trouble != trouble || result->verdict != verdict)
        fail_msg("%s (trouble: %s), not %s (trouble: %s), for %s\n%s\n%.500s", verdict_name(result->verdict),
                 trouble_name(result->trouble), verdict_name(verdict), trouble_name(trouble), job->source,
                 result->detail, buffer_text(&result->log));
}

void bench_expect(Bench *bench, Job job, Verdict verdict) {
    expect(bench, &job, TROUBLE_NONE, verdict);
}

void bench_expect_trouble(Bench *bench, Job job, Trouble trouble) {
    expect(bench, &job, trouble, VERDICT_UNSUPPORTED);
}

void bench_expect_sums(Bench *bench, Job job) {
    bench_expect(bench, job, VERDICT_PASS);
    for (size_t t = 0; t < BENCH_THREADS; t++)
        assert_int_equal(result_word(&bench->result, t), bench->in[t] + 1);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in '%.2000s'", part, text);
}
