#include "triage/runner.h"

#include "exec/batch.h"
#include "util/join.h"

// Many variants are compiled in vain, so joining them pays only where a compile's fixed cost is most of it.
enum { ATTEMPTS = 3, LEAST_BATCH = 16 };

static unsigned runner_width(const Runner *runner) {
    return runner->width && *runner->width ? *runner->width : 1;
}

static void run_together(Runner *runner, Arena *arena, Job job, const Case *cases, Trial *trials,
                         size_t count) {
    if (!runner->trouble && runner->should_stop && runner->should_stop(runner->context))
        runner->trouble = TROUBLE_CANCELLED;
    TrialSetup *setups = ARENA_ARRAY(arena, TrialSetup, count);
    for (size_t i = 0; i < count; i++) {
        setups[i] = (TrialSetup){runner->setup.pool, job};
        trials[i] = trial_of_result(arena, &cases[i], &job,
                                    &(JobResult){.trouble = runner->trouble, .verdict = VERDICT_UNSUPPORTED});
    }
    if (runner->trouble)
        return;
    trial_run_batch(arena, setups, cases, trials, count);
    for (size_t i = 0; i < count; i++) {
        runner->compiles += !trials[i].trouble && !job.compiled && !(job.start_from && job.stop_after);
        runner->cpu_seconds += trials[i].compile_seconds + trials[i].run_seconds;
    }
}

static bool may_clear(Trouble trouble) {
    return trouble == TROUBLE_KILLED || trouble == TROUBLE_STARVED;
}

void runner_run_cases(Runner *runner, Arena *arena, Job job, const Case *cases, Trial *trials, size_t count) {
    for (size_t first = 0, end; first < count; first = end) {
        end = MIN_OF(count, first + runner_width(runner));
        run_together(runner, arena, job, cases + first, trials + first, end - first);
        for (size_t i = first; i < end; i++) {
            for (int attempt = 1; attempt < ATTEMPTS && may_clear(trials[i].trouble); attempt++)
                run_together(runner, arena, job, cases + i, trials + i, 1);
            runner->trouble = runner->trouble ? runner->trouble : trials[i].trouble;
        }
    }
}

Trial runner_run_case(Runner *runner, Arena *arena, Job job, const Case *test) {
    Trial trial;
    runner_run_cases(runner, arena, job, test, &trial, 1);
    return trial;
}

// One variant that fails to compile would hold up the rest. And where a stage's output is read, it must be of
// one kernel.
bool runner_should_join(const Runner *runner, Verdict verdict) {
    const Target *target = runner->setup.job.target;
    return (verdict == VERDICT_WRONG_CODE || verdict == VERDICT_KERNEL_CRASH) && !target->stages->output &&
           target->batch >= LEAST_BATCH;
}

void company_free(Company *company) {
    arena_free(&company->arena);
    result_free(&company->compiled);
    *company = (Company){0};
}

void company_compile(Company *company, Runner *runner, const Kernel *const *kernels, size_t count) {
    company_free(company);
    Arena *arena = &company->arena;
    LIST_OF(Job) jobs = {0};
    for (size_t i = 0; i < count && jobs.count < runner->setup.job.target->batch; i++) {
        Case *test = ARENA_NEW(arena, Case);
        *test = case_of_kernel(arena, &runner->setup.job, kernels[i], NULL);
        Job job = test->source ? case_job(arena, test, runner->setup.job) : (Job){0};
        if (job.source && (!jobs.count || strcmp(job.options, jobs.items->options) == 0))
            LIST_PUSH(arena, &jobs, job);
    }
    if (jobs.count < 2 || runner->trouble)
        return;
    batch_compile(runner->setup.pool, jobs.items, jobs.count, &company->compiled);
    runner->compiles++;
    runner->cpu_seconds += company->compiled.compile_seconds;
    for (size_t i = 0; i < jobs.count && company->compiled.verdict == VERDICT_PASS; i++)
        LIST_PUSH(arena, &company->sources, jobs.items[i].source);
}

static Trial run_in_company(Runner *runner, Arena *arena, const Company *company, const Case *test) {
    Job job = runner->setup.job;
    Case member = *test;
    for (size_t i = 0; i < company->sources.count && test->source && !job.compiled; i++) {
        if (strcmp(company->sources.items[i], test->source) == 0) {
            job.compiled = &company->compiled;
            member.launch.entry = joined_entry(arena, i);
        }
    }
    Trial trial = runner_run_case(runner, arena, job, &member);
    trial.of = *test;
    return trial;
}

void runner_screen(Runner *runner, Arena *arena, const Company *company, const Kernel *const *kernels,
                   Trial *trials, size_t count) {
    Case *cases = ARENA_ARRAY(arena, Case, count);
    for (size_t i = 0; i < count; i++)
        cases[i] = case_of_kernel(arena, &runner->setup.job, kernels[i], NULL);
    if (!company->sources.count)
        runner_run_cases(runner, arena, runner->setup.job, cases, trials, count);
    for (size_t i = 0; i < count && company->sources.count; i++)
        trials[i] = run_in_company(runner, arena, company, &cases[i]);
}

void runner_run_all(Runner *runner, Arena *arena, const Kernel *const *kernels, Trial *trials, size_t count) {
    Company company = {0};
    if (runner->joins && count > 2)
        company_compile(&company, runner, kernels, count);
    runner_screen(runner, arena, &company, kernels, trials, count);
    company_free(&company);
    for (size_t i = 0; i < count; i++)
        if (trials[i].in_company && trial_passed(&trials[i]))
            trials[i] = runner_run_case(runner, arena, runner->setup.job, &trials[i].of);
}

Trial runner_run(Runner *runner, Arena *arena, const Kernel *kernel) {
    Trial trial;
    runner_run_all(runner, arena, &kernel, &trial, 1);
    return trial;
}

void runner_measure_rate(Runner *runner, const Trial *failure, unsigned runs, Rate *rate) {
    bool is_quick = failure->verdict == VERDICT_WRONG_CODE || failure->verdict == VERDICT_KERNEL_CRASH;
    for (unsigned i = 0; is_quick && i < runs && !runner->trouble; i++) {
        Arena arena = {0};
        Trial trial = runner_run_case(runner, &arena, runner->setup.job, &failure->of);
        rate->failures += trial_failed(&trial);
        rate->runs += !trial.trouble;
        arena_free(&arena);
    }
}
