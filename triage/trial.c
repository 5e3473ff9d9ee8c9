#include "triage/trial.h"

#include "exec/batch.h"

Trial trial_of_result(Arena *arena, const Case *test, const Job *job, const JobResult *result) {
    Trial trial = {.of = *test,
                   .options = job->options,
                   .trouble = result->trouble,
                   .verdict = result->verdict,
                   .detail = arena_strdup(arena, result->detail),
                   .log = arena_strdup(arena, buffer_text(&result->log)),
                   .printed = arena_strdup(arena, buffer_text(&result->printed)),
                   .code = arena_strdup(arena, buffer_text(&result->code)),
                   .signal = result->signal,
                   .interpreted = result->interpreted,
                   .in_company = result->in_company,
                   .failed_in_company = result->failed_in_company,
                   .compile_seconds = result->compile_seconds,
                   .run_seconds = result->run_seconds};
    if (result->verdict == VERDICT_PASS && !job->compile_only) {
        trial.verdict = case_judge(test, result, &trial.first_wrong);
        trial.actual = arena_copy(arena, buffer_text(&result->output), result->output.length, 1);
    }
    return trial;
}

// With `joins`, there is one setup and the cases are joined.
static void run_cases(Arena *arena, const TrialSetup *setups, const Case *cases, Trial *trials, size_t count,
                      bool joins) {
    static const JobResult not_run = {.verdict = VERDICT_UNSUPPORTED,
                                      .detail = "the target lacks what the kernel needs"};
    Job *jobs = ARENA_ARRAY(arena, Job, count);
    JobResult *results = ARENA_ARRAY(arena, JobResult, count);
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++)
        if (cases[i].source)
            jobs[wanted++] = case_job(arena, &cases[i], setups[joins ? 0 : i].job);
    if (joins)
        batch_run(setups->pool, jobs, results, wanted);
    else if (wanted)
        pool_run_batch(setups->pool, jobs, results, wanted);
    for (size_t i = 0; i < count; i++) {
        if (!cases[i].source) {
            trials[i] = trial_of_result(arena, &cases[i], &(Job){.options = ""}, &not_run);
            continue;
        }
        trials[i] = trial_of_result(arena, &cases[i], jobs++, results);
        result_free(results++);
    }
}

void trial_run_batch(Arena *arena, const TrialSetup *setups, const Case *cases, Trial *trials, size_t count) {
    run_cases(arena, setups, cases, trials, count, false);
}

void trial_run_joined(Arena *arena, const TrialSetup *setup, const Case *cases, Trial *trials, size_t count) {
    run_cases(arena, setup, cases, trials, count, true);
}

Trial trial_run(Arena *arena, const TrialSetup *setup, const Kernel *kernel, const Evaluation *evaluation) {
    Trial trial;
    Case test = case_of_kernel(arena, &setup->job, kernel, evaluation);
    trial_run_batch(arena, setup, &test, &trial, 1);
    return trial;
}

bool trial_failed(const Trial *trial) {
    return !trial->trouble && trial->verdict != VERDICT_PASS && trial->verdict != VERDICT_UNSUPPORTED;
}

bool trial_passed(const Trial *trial) {
    return !trial->trouble && trial->verdict == VERDICT_PASS;
}
