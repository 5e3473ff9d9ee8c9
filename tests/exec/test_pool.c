// The pool against the stand-in ICD. A comment in a kernel sets off the fault of the same name.
#include "tests/exec/bench.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITH_FAULT(name) CL_KERNEL("/* " name " */ " ADD_ONE)

static int set_up(void **state) {
    bench_restart(*state, (PoolSettings){.jobs = 2});
    return 0;
}

static void test_runs_and_judges(void **state) {
    Bench *bench = *state;
    Job job = bench_job(bench, CL_KERNEL("printf(\"t%d \", t); out[t] = in[t] + STEP;"));
    job.options = "-D STEP=1";
    bench_expect_sums(bench, job);
    assert_contains(buffer_text(&bench->result.printed), "t3");
    size_t first_wrong;
    assert_int_equal(result_judge(&bench->result, (uint32_t[]){1, 11, 21, 31}, 4, NULL), VERDICT_PASS);
    assert_int_equal(result_judge(&bench->result, (uint32_t[]){1, 11, 0, 0}, 4, &first_wrong),
                     VERDICT_WRONG_CODE);
    assert_int_equal(first_wrong, 2);

    bench_expect(bench, bench_job(bench, CL_KERNEL("oops;")), VERDICT_COMPILE_ERROR);
    assert_contains(bench->result.detail, "k.cl:1:");
    bench_expect(bench, bench_job(bench, "kernel void other(void) {}"), VERDICT_UNSUPPORTED);
    assert_true(bench->result.misuse);

    Launch textured =
        launch_standard(&bench->arena, bench->launch.block, bench->launch.grid, bench->in, 4, 4, true);
    job = bench_job(bench, "kernel void k(global uint *in, global uint *out, read_only image1d_t image) {"
                           "vstore4(read_imageui(image, 0) + 1, 0, out); }");
    job.launch = &textured;
    bench_expect_sums(bench, job);
    PoolStats stats = pool_stats(bench->pool, job.target);
    assert_true(stats.runs == 4 && stats.restarts == 0 && stats.compile_seconds > 0 && stats.last_active > 0);
}

static void test_compiler_crashes(void **state) {
    Bench *bench = *state;
    bench_expect(bench, bench_job(bench, WITH_FAULT("CRASH") "// CHATTER "), VERDICT_COMPILER_CRASH);
    assert_int_equal(bench->result.signal, SIGABRT);
    assert_contains(buffer_text(&bench->result.log), "remark 0:");
    assert_contains(buffer_text(&bench->result.log), "Assertion `Depth < Limit");
    assert_in_range(bench->result.log.length, 1, 40000);
    bench_expect(bench, bench_job(bench, WITH_FAULT("SEGV")), VERDICT_COMPILER_CRASH);
    assert_string_equal(bench->result.detail, "SIGSEGV");
    assert_contains(buffer_text(&bench->result.log), CRASH_SITE_SIGN " libstandin_icd.so+0x");
    bench_expect(bench, bench_job(bench, WITH_FAULT("EXIT")), VERDICT_COMPILER_CRASH);
    assert_int_equal(pool_stats(bench->pool, NULL).restarts, 3);
    bench_expect_sums(bench, bench_job(bench, CL_KERNEL(ADD_ONE)));
    bench_restart(bench, (PoolSettings){.memory_limit_mb = 100});
    bench_expect(bench, bench_job(bench, WITH_FAULT("MEMORY")), VERDICT_COMPILER_CRASH);
    assert_contains(bench->result.detail, "runaway memory");
}

static void test_compiler_hangs(void **state) {
    Bench *bench = *state;
    Job jobs[] = {bench_job(bench, WITH_FAULT("HANG")), bench_job(bench, WITH_FAULT("BLOCK"))};
    JobResult results[2] = {0};
    jobs[0].compile_limit = jobs[1].compile_limit = 0.1;
    pool_run_batch(bench->pool, jobs, results, 2);
    assert_true(results[0].verdict == VERDICT_COMPILER_HANG && results[1].verdict == VERDICT_COMPILER_HANG);
    assert_contains(results[0].detail, "busy");
    assert_contains(results[1].detail, "blocked");
    assert_true(pool_stats(bench->pool, NULL).compile_seconds > 0.1); // a killed worker's time counts
    result_free(&results[0]);
    result_free(&results[1]);
}

// POCL compiles during the launch, so these must not be taken for the compiler's.
static void test_kernel_faults(void **state) {
    Bench *bench = *state;
    bench_expect(bench, bench_job(bench, CL_KERNEL("*(global uint *)(ulong)in[1] = 1;")),
                 VERDICT_KERNEL_CRASH);
    assert_int_equal(bench->result.signal, SIGSEGV);
    bench_expect(bench, bench_job(bench, CL_KERNEL("out[t + 1] = 1;")), VERDICT_KERNEL_CRASH);
    assert_contains(bench->result.detail, "past the end of the buffer out");
    bench_expect(bench, bench_job(bench, CL_KERNEL("out[(int)t - 1] = 1;")), VERDICT_KERNEL_CRASH);
    assert_contains(bench->result.detail, "before the start of the buffer out");
    Job job = bench_job(bench, CL_KERNEL("while (((volatile global uint *)in)[1]) out[t]++;"));
    job.run_limit = 0.1;
    bench_expect(bench, job, VERDICT_KERNEL_HANG);
}

static void test_trouble_is_no_verdict(void **state) {
    Bench *bench = *state;
    bench_expect_trouble(bench, bench_job(bench, WITH_FAULT("KILL")), TROUBLE_KILLED);
    bench_expect_trouble(bench, bench_job(bench, WITH_FAULT("NO_SPACE")), TROUBLE_DISK);
    PoolStats stats = pool_stats(bench->pool, NULL);
    assert_true(stats.runs == 0 && stats.troubles == 2);
    bench_restart(bench, (PoolSettings){.worker_path = "/nonexistent"});
    bench_expect_trouble(bench, bench_job(bench, CL_KERNEL(ADD_ONE)), TROUBLE_WORKER);
}

// The stand-in rejects this source unless the worker has built nothing yet.
static void test_which_workers_are_reused(void **state) {
    Bench *bench = *state;
    bench_restart(bench, (PoolSettings){.jobs = 1, .worker_jobs = 3});
    Job job = bench_job(bench, "// STALE \n"), fresh = job, debug = job;
    fresh.fresh = true;
    debug.level = target_find_level(job.target, "opt-disable");
    // An empty program has no kernel k, so a build that works ends as unsupported.
    bench_expect(bench, job, VERDICT_UNSUPPORTED);
    bench_expect(bench, debug, VERDICT_UNSUPPORTED);
    bench_expect(bench, job, VERDICT_COMPILE_ERROR);
    bench_expect(bench, fresh, VERDICT_UNSUPPORTED);
    bench_expect(bench, job, VERDICT_COMPILE_ERROR);
    bench_expect(bench, job, VERDICT_COMPILE_ERROR);
    bench_expect(bench, job, VERDICT_UNSUPPORTED);
}

static void *cancel_soon(void *pool) {
    usleep(300 * 1000);
    pool_cancel(pool);
    return NULL;
}

static void test_cancelling(void **state) {
    Bench *bench = *state;
    Job jobs[5];
    JobResult results[COUNT_OF(jobs)] = {0};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = bench_job(bench, WITH_FAULT("BLOCK"));
        jobs[i].compile_limit = 100;
    }
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, bench->pool), 0);
    pool_run_batch(bench->pool, jobs, results, COUNT_OF(jobs));
    pthread_join(thread, NULL);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        assert_int_equal(results[i].trouble, TROUBLE_CANCELLED);
        result_free(&results[i]);
    }
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void test_llvmpipe_compiles_at_the_launch(void **state) {
    Bench *bench = *state;
    Job job = bench_job(bench, WITH_FAULT("LATE_SEGV"));
    Target *llvmpipe = arena_copy(&bench->arena, job.target, 1, sizeof *job.target);
    llvmpipe->device = "llvmpipe";
    job.target = llvmpipe;
    // Otherwise the worker would wait for POCL's code.
    assert_int_equal(setenv("STANDIN_ICD_PLATFORM", "rusticl", 1), 0);
    bench_expect(bench, job, VERDICT_COMPILER_CRASH);
    job.users_kernel = true;
    bench_expect(bench, job, VERDICT_KERNEL_CRASH);
    assert_int_equal(unsetenv("STANDIN_ICD_PLATFORM"), 0);
}

int main(int argc, char **argv) {
    if (worker_requested(argc, argv))
        return worker_main(argc, argv);
    static const char *const faults[] = {"CRASH",   "SEGV",     "EXIT", "HANG",  "BLOCK",    "MEMORY",
                                         "CHATTER", "NO_SPACE", "KILL", "STALE", "LATE_SEGV"};
    Bench *bench = bench_create("cl:pocl", STANDIN_ICD);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        setenv(arena_format(&bench->arena, "STANDIN_ICD_%s", faults[i]),
               arena_format(&bench->arena, " %s ", faults[i]), 1);
#define TEST(name) cmocka_unit_test_prestate_setup_teardown(name, set_up, NULL, bench)
    const struct CMUnitTest tests[] = {
        TEST(test_runs_and_judges),
        TEST(test_compiler_crashes),
        TEST(test_compiler_hangs),
        TEST(test_kernel_faults),
        TEST(test_trouble_is_no_verdict),
        TEST(test_which_workers_are_reused),
        TEST(test_cancelling),
        TEST(test_llvmpipe_compiles_at_the_launch),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    bench_destroy(bench);
    return failures;
}
