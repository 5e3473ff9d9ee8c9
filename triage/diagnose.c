// A diagnosis: blame the failure, reduce it on the cheapest setup that shows it, confirm the result on the
// real one, and sign it.
#include "triage/diagnose.h"

#include "gen/print/print.h"
#include "triage/compilers.h"
#include "triage/reduce/lookahead.h"
#include "util/clock.h"

enum {
    HANG_CANDIDATES = 80, // each that is interesting costs a whole limit
    USUAL_NODES = 1000,   // of a generated kernel
    MAX_CONFIRMATIONS = 4,
    RATE_RUNS = 4,
    RUN_MARGIN = 10,
    LEAST_RUN_SECONDS = 2,
    HANG_MARGIN = 2, // reduction drives a slow compile down to the limit, where a faster machine would pass
};

typedef struct {
    const DiagnosisRequest *request;
    Arena *arena;
    Runner runner;
    double began;
    double usual_seconds; // that a compile takes
    Suspects suspects;
    Trial first;
    bool is_erratic;    // the code reads or writes at random, so whether it crashes is luck
    const Stage *stage; // or NULL
    const char *message;
    const char *site; // where it crashes, if it has no message and that is always the same; or ""
    const KnownBug *explained_by;
    Company company;                 // the reducer's next candidates
    LIST_OF(const Kernel *) history; // each smaller than the last
} Task;

static Effort effort_of(const Task *task) {
    return (Effort){task->runner.compiles, clock_monotonic() - task->began, task->runner.cpu_seconds};
}

static bool is_wrong_or_crashes(Verdict verdict) {
    return verdict == VERDICT_WRONG_CODE || verdict == VERDICT_KERNEL_CRASH;
}

static bool fails_alike(const Task *task, Arena *arena, const Trial *trial) {
    if (task->is_erratic && !trial->trouble && is_wrong_or_crashes(trial->verdict))
        return true;
    if (trial->trouble || trial->verdict != task->first.verdict)
        return false;
    const char *message = failure_message(arena, trial);
    return strcmp(message, task->message) == 0 && (*message || trial->signal == task->first.signal);
}

typedef enum { OVERLAP_NONE, OVERLAP_SOME, OVERLAP_ALL } Overlap;

// How many of the candidate's wrong words are wrong in the same way in `current`. Such a word shows the same
// bug.
static Overlap wrong_words_shared(const Candidate *candidate, const Candidate *current) {
    enum { MAX_WORDS_COMPARED = 64 };
    if (!current || !candidate->actual || !current->actual)
        return OVERLAP_NONE;
    const Evaluation *right = candidate->evaluation, *was_right = current->evaluation;
    size_t compared = 0, shared = 0, i = 0;
    for (; i < right->out_count && compared < MAX_WORDS_COMPARED; i++) {
        if (candidate->actual[i] == right->out[i])
            continue;
        size_t j = 0;
        while (j < was_right->out_count &&
               (current->actual[j] != candidate->actual[i] || was_right->out[j] != right->out[i]))
            j++;
        compared++;
        shared += j < was_right->out_count;
    }
    return !shared ? OVERLAP_NONE : shared == compared && i == right->out_count ? OVERLAP_ALL : OVERLAP_SOME;
}

// Has the reducer follow only the words that the known cures leave wrong.
static void overlook_cured_words(Candidate *candidate, const Trial *cured) {
    const Evaluation *right = candidate->evaluation;
    if (!candidate->actual || !cured->actual || cured->of.word_count != right->out_count)
        return;
    uint32_t *actual = ARENA_ARRAY(candidate->arena, uint32_t, right->out_count);
    for (size_t i = 0; i < right->out_count; i++)
        actual[i] = cured->actual[i] == cured->of.expected[i] ? right->out[i] : candidate->actual[i];
    if (memcmp(actual, right->out, right->out_count * sizeof *actual) != 0)
        candidate->actual = actual;
}

// Ends the diagnosis if a known bug explains the failure. Where it must go on, the reduction may from now on
// move towards each such bug.
static void explain(Task *task, Experiment *experiment) {
    const KnownBug *bug;
    while ((bug = suspects_explain(&task->suspects, experiment)) && task->request->reduces_known) {
        LIST_EACH(suspect, &task->suspects) {
            if (suspect->bug == bug)
                suspect->cure = cure_parse(task->arena, "");
        }
    }
    task->explained_by = bug;
}

// Keeps the reduction from sliding into a known bug. A candidate that the known cures fix is refused, unless
// it shows its parent's very failure: then that was a known bug all along, in a shape that its cure missed.
// The compile is saved where neither a wrong word nor a cure's pattern is new.
static bool is_still_unknown(Task *task, const Candidate *current, Candidate *candidate, const Trial *trial) {
    Experiment experiment = experiment_of(&task->runner, candidate->arena, trial);
    if (experiment.stage && task->stage && experiment.stage != task->stage)
        return false;
    const Cure **cures = ARENA_ARRAY(candidate->arena, const Cure *, task->suspects.count);
    size_t count = 0;
    for (size_t i = 0; i < task->suspects.count && !*task->message; i++) {
        if (cure_applies(&experiment, &task->suspects.items[i].cure)) {
            cures[count++] = &task->suspects.items[i].cure;
            candidate->note |= 1ULL << i % 64;
        }
    }
    Overlap overlap = wrong_words_shared(candidate, current);
    if (!count || (overlap == OVERLAP_ALL && !(candidate->note & ~current->note)))
        return true;
    if (!cures_fix(&experiment, cures, count)) {
        overlook_cured_words(candidate, &experiment.rewritten);
        return true;
    }
    if (current && overlap == OVERLAP_NONE)
        return false;
    explain(task, &experiment);
    return true;
}

// A crash elsewhere is another bug, unless its place changes from run to run.
static bool keeps_site(Task *task, Arena *arena, const Trial *trial) {
    if (*task->site && strcmp(failure_site(arena, trial), task->site) != 0) {
        if (failure_sites(&task->runner, arena, trial).count < 2)
            return false;
        task->site = "";
    }
    return true;
}

static bool judge(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    Task *task = context;
    Arena arena = {0};
    const Kernel **kernels = ARENA_ARRAY(&arena, const Kernel *, count);
    Trial *trials = ARENA_ARRAY(&arena, Trial, count);
    for (size_t i = 0; i < count; i++)
        kernels[i] = candidates[i]->kernel;
    if (current)
        runner_screen(&task->runner, &arena, &task->company, kernels, trials, count);
    else
        trials[0] = task->first;
    for (size_t i = 0; i < count && !task->explained_by; i++) {
        Candidate *candidate = candidates[i];
        if (!fails_alike(task, &arena, &trials[i]) || !keeps_site(task, &arena, &trials[i]))
            continue;
        if (trials[i].verdict == VERDICT_WRONG_CODE)
            candidate->actual =
                arena_copy(candidate->arena, trials[i].actual, trials[i].of.word_count, sizeof(uint32_t));
        candidate->interesting = is_still_unknown(task, current, candidate, &trials[i]);
    }
    arena_free(&arena);
    return !task->runner.trouble && !task->explained_by;
}

// To what is normal for a kernel of this size.
static void scale_limits(Task *task, const Kernel *kernel) {
    Job *job = &task->runner.setup.job;
    Arena arena = {0};
    double size = (double)MIN_OF(survey_kernel(&arena, kernel).nodes.count, USUAL_NODES) / USUAL_NODES;
    arena_free(&arena);
    Job hurried = job_hurried(task->request->setup.job, task->usual_seconds * size);
    job->compile_limit = hurried.compile_limit;
    // A run that is only slow, on a busy GPU or in a simulator, would spoil the experiments on any other
    // failure.
    double ample = MAX_OF(RUN_MARGIN * task->first.run_seconds, LEAST_RUN_SECONDS);
    bool hangs = task->request->kind == VERDICT_KERNEL_HANG || task->first.verdict == VERDICT_KERNEL_HANG;
    job->run_limit = hangs ? hurried.run_limit : MIN_OF(ample, task->request->setup.job.run_limit);
}

static void improved(void *context, const Kernel *kernel) {
    Task *task = context;
    LIST_PUSH(task->arena, &task->history, kernel_clone(task->arena, kernel));
    if (task->first.verdict == VERDICT_COMPILER_HANG)
        scale_limits(task, kernel);
    if (task->request->improved)
        task->request->improved(task->request->context, kernel, effort_of(task));
}

static void foresee(void *context, const Kernel *const *kernels, size_t count) {
    Task *task = context;
    company_compile(&task->company, &task->runner, kernels, count);
}

static void run_reducer(Task *task) {
    const Target *target = task->runner.setup.job.target;
    bool is_hang = verdict_is_hang(task->first.verdict);
    ReduceGoal goal = {.judge = judge,
                       .improved = improved,
                       .context = task,
                       .language = target->language,
                       .capabilities = job_recipe(&task->runner.setup.job, 0).capabilities,
                       .width = &task->request->width,
                       .patience = is_hang ? 1 : 0,
                       .limit = is_hang ? HANG_CANDIDATES : 0};
    Arena arena = {0};
    if (task->runner.joins)
        reduce_looking_ahead(&arena, task->request->kernel, &goal, foresee);
    else
        reduce(&arena, task->request->kernel, &goal);
    company_free(&task->company);
    arena_free(&arena);
}

// The smallest kernel that also fails in a fresh worker, through all stages and with the full limits. One
// that was only slow, or only failed in a used worker or in company, gives way to an earlier one.
static bool confirm(Task *task, Job job, Trial *trial) {
    job.fresh = true;
    if (task->first.verdict == VERDICT_COMPILER_HANG)
        job.compile_limit *= HANG_MARGIN;
    task->is_erratic |= job.target->is_cpu && is_wrong_or_crashes(task->first.verdict);
    size_t at = task->history.count - 1;
    for (int attempt = 1;; attempt++) {
        Case test = case_of_kernel(task->arena, &job, task->history.items[at], NULL);
        *trial = runner_run_case(&task->runner, task->arena, job, &test);
        bool fails = fails_alike(task, task->arena, trial);
        if (fails || !at)
            return fails;
        at = attempt + 1 < MAX_CONFIRMATIONS ? at * 2 / 3 : 0;
    }
}

static DiagnosisStatus carry_out(Task *task, Diagnosis *diagnosis) {
    Arena *arena = task->arena;
    Runner *runner = &task->runner;
    const Kernel *original = task->request->kernel;
    Verdict kind = task->request->kind;
    Job real = runner->setup.job;
    task->usual_seconds = setup_usual_seconds(&runner->setup);
    if (verdict_is_hang(kind))
        scale_limits(task, original);
    task->first = runner_run(runner, arena, original);
    Verdict seen = task->first.verdict;
    if (!verdicts_alike(seen, kind))
        return DIAGNOSIS_FLAKY;
    task->is_erratic =
        is_wrong_or_crashes(seen) && real.target->is_cpu && (seen != kind || seen == VERDICT_KERNEL_CRASH);
    task->message = failure_message(arena, &task->first);
    runner->joins = runner_should_join(runner, seen);
    task->site = failure_site(arena, &task->first);
    task->stage = real.target->stages->output ? blame(runner, &task->first) : NULL;
    if (seen != VERDICT_COMPILER_HANG)
        task->usual_seconds = MAX_OF(task->usual_seconds, task->first.compile_seconds);
    scale_limits(task, original);
    if (task->stage && task->stage->output)
        runner->setup.job.stop_after = task->stage;

    if (*task->message) {
        Experiment experiment = experiment_of(runner, arena, &task->first);
        explain(task, &experiment);
    }
    LIST_PUSH(arena, &task->history, original);
    if (!task->explained_by)
        run_reducer(task);
    diagnosis->known = task->explained_by;
    if (diagnosis->known)
        return DIAGNOSIS_KNOWN;
    if (!confirm(task, real, &diagnosis->trial))
        return DIAGNOSIS_FLAKY;

    const Trial *trial = &diagnosis->trial;
    const Stage *stage = task->stage ? task->stage : blame(runner, trial);
    diagnosis->signature = sign(runner, arena, trial, stage, original);
    diagnosis->rate = (Rate){1, 1};
    runner_measure_rate(runner, trial, RATE_RUNS, &diagnosis->rate);
    diagnosis->lines = print_kernel(arena, trial->of.kernel, real.target->language).body_lines;
    // Not the CPU time that it took, which is next to none in a deadlock.
    diagnosis->time_limit = seen == VERDICT_COMPILER_HANG ? real.compile_limit
                            : seen == VERDICT_KERNEL_HANG ? real.run_limit
                                                          : 0;
    return DIAGNOSIS_SIGNED;
}

Diagnosis diagnose(Arena *arena, const DiagnosisRequest *request) {
    const Target *target = request->setup.job.target;
    Task task = {.request = request,
                 .arena = arena,
                 .runner = {request->setup, &request->width, request->should_stop, request->context,
                            TROUBLE_NONE, 0, 0, false},
                 .began = clock_monotonic(),
                 .suspects = suspects_of(arena, request->known, target, request->kind)};
    task.runner.setup.job.fresh = false;
    Diagnosis diagnosis = {0};
    diagnosis.status = carry_out(&task, &diagnosis);
    if (task.runner.trouble) {
        bool was_told = task.runner.trouble == TROUBLE_CANCELLED && !pool_cancelled(request->setup.pool);
        diagnosis = (Diagnosis){.status = DIAGNOSIS_INTERRUPTED,
                                .trouble = was_told ? TROUBLE_NONE : task.runner.trouble};
    }
    diagnosis.effort = effort_of(&task);
    return diagnosis;
}
