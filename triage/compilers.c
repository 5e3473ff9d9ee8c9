#include "triage/compilers.h"

#include "util/text.h"

enum { ATTEMPTS = 3, PROBE_THREADS = 2, PROBE_LOG_BYTES = 200 };

bool compilers_uses_level(const Compilers *compilers, const Level *level) {
    return !compilers->levels.count || strings_hold(&compilers->levels, level->name);
}

TrialSetup compilers_setup(const Compilers *compilers, const Target *target, const Level *level) {
    return (TrialSetup){.pool = compilers->pool,
                        .job = {.target = target,
                                .level = level,
                                .options = compilers->options,
                                .compile_limit = compilers->compile_limit,
                                .run_limit = compilers->run_limit}};
}

static bool is_worth_retrying(Trouble trouble) {
    return trouble != TROUBLE_NONE && trouble != TROUBLE_CANCELLED;
}

Trial setup_try(Arena *arena, const TrialSetup *setup, const Kernel *kernel, const Evaluation *evaluation) {
    Trial trial = trial_run(arena, setup, kernel, evaluation);
    for (int attempt = 1; attempt < ATTEMPTS && is_worth_retrying(trial.trouble); attempt++)
        trial = trial_run(arena, setup, kernel, evaluation);
    return trial;
}

double trial_seconds(const Trial *trial) {
    return trial->compile_seconds + trial->run_seconds;
}

double setup_usual_seconds(const TrialSetup *setup) {
    const double most = 0.5;
    PoolStats stats = pool_stats(setup->pool, setup->job.target);
    return stats.runs ? MIN_OF(stats.compile_seconds / (double)stats.runs, most) : most;
}

Job job_hurried(Job job, double usual_seconds) {
    enum { SLOWER_THAN_USUAL = 10 };
    REQUIRE(job.compile_limit > 0 && job.run_limit > 0);
    job.compile_limit =
        MIN_OF(MAX_OF(job.target->quick_seconds, SLOWER_THAN_USUAL * usual_seconds), job.compile_limit);
    job.run_limit = MIN_OF(job.run_limit, job.target->is_gpu ? LEAST_GPU_RUN_LIMIT : 2);
    return job;
}

static void explain_probe(Probe *probe, const JobResult *result, Verdict verdict) {
    const char *cause = result->trouble ? trouble_name(result->trouble) : verdict_name(verdict);
    const char *log = buffer_text(&result->log);
    log += strspn(log, " \n");
    error_set(&probe->why_not, "a trivial kernel gives %s%s%s%s%.*s", cause, *result->detail ? ": " : "",
              result->detail, *log ? ": " : "", (int)MIN_OF(strcspn(log, "\n"), PROBE_LOG_BYTES), log);
}

Probe setup_probe(const TrialSetup *setup) {
    static const uint32_t block[3] = {PROBE_THREADS, 1, 1}, grid[3] = {1, 1, 1},
                          words[PROBE_THREADS] = {3, 5}, expected[PROBE_THREADS] = {4, 6};
    Arena arena = {0};
    Launch launch = launch_standard(&arena, block, grid, words, PROBE_THREADS, PROBE_THREADS, false);
    Job job = setup->job;
    job.source = language_facts(job.target->language)->probe;
    job.launch = &launch;
    job.priority = PRIORITY_HIGH;
    job.fresh = false;
    job.compile_limit = job.run_limit = 0;

    Probe probe = {0};
    JobResult result = {0};
    for (int attempt = 0; attempt == 0 || (attempt < ATTEMPTS && is_worth_retrying(result.trouble));
         attempt++) {
        pool_run(setup->pool, &job, &result);
        probe.seconds += result.compile_seconds + result.run_seconds;
    }
    Verdict verdict = result_judge(&result, expected, PROBE_THREADS, NULL);
    probe.trouble = result.trouble;
    probe.works = verdict == VERDICT_PASS;
    probe.is_unsupported = !result.trouble && verdict == VERDICT_UNSUPPORTED;
    if (!probe.works)
        explain_probe(&probe, &result, verdict);
    result_free(&result);
    arena_free(&arena);
    return probe;
}
