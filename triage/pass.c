#include "triage/pass.h"

#include "triage/difference.h"
#include "triage/pass_log.h"
#include "triage/sign/message.h"

enum {
    NO_LIMIT = 1000000000,
    MOST_HANGS = 16,  // enough to bisect thousands of passes
    HANG_FACTOR = 10, // times what the case takes with no pass run
};

typedef enum { SHOWS_NOTHING, SHOWS_PASS, SHOWS_FAILURE } Showing;

// A compiler that fails in another way has shown nothing.
static Showing showing_of(const Trial *failure, const Trial *again) {
    if (trial_passed(again))
        return SHOWS_PASS;
    bool is_only_long =
        again->interpreted && again->verdict == VERDICT_KERNEL_HANG && again->verdict != failure->verdict;
    bool is_other_crash = !verdict_is_of_run(failure->verdict) && again->signal != failure->signal;
    return trial_failed(again) && !is_only_long && !is_other_crash &&
                   verdicts_alike(again->verdict, failure->verdict)
               ? SHOWS_FAILURE
               : SHOWS_NOTHING;
}

static Showing try_job(Runner *runner, const Trial *failure, Job job) {
    Arena arena = {0};
    Trial again = runner_run_case(runner, &arena, job, &failure->of);
    arena_free(&arena);
    return showing_of(failure, &again);
}

// ---- Passes ----

typedef struct {
    unsigned limit;
    Showing showing;
    Trial trial;
} Attempt;

typedef struct {
    Runner *runner;
    const Trial *failure;
    Job job;
    Arena arena;
    unsigned hangs;
} Bisection;

static Attempt try_limit(Bisection *bisection, unsigned limit) {
    bisection->job.pass_limit = limit;
    Trial trial =
        runner_run_case(bisection->runner, &bisection->arena, bisection->job, &bisection->failure->of);
    bisection->hangs += verdict_is_hang(trial.verdict);
    bool got_further = !verdict_is_of_run(bisection->failure->verdict) && verdict_is_of_run(trial.verdict);
    return (Attempt){limit, got_further ? SHOWS_PASS : showing_of(bisection->failure, &trial), trial};
}

static bool repeats(Bisection *bisection, const Attempt *attempt) {
    return try_limit(bisection, attempt->limit).showing == attempt->showing;
}

// Half of the tries may hang, so each gets only a multiple of the time that a passing one took.
static void shorten_hangs(Bisection *bisection, const Trial *passed) {
    const Trial *failure = bisection->failure;
    Job *job = &bisection->job;
    double least = job->target->quick_seconds;
    if (failure->verdict == VERDICT_COMPILER_HANG)
        job->compile_limit =
            MIN_OF(failure->compile_seconds, MAX_OF(least, HANG_FACTOR * passed->compile_seconds));
    if (failure->verdict == VERDICT_KERNEL_HANG && !failure->interpreted)
        job->run_limit = MIN_OF(failure->run_seconds, MAX_OF(least, HANG_FACTOR * passed->run_seconds));
}

static void bisect(Bisection *bisection, Arena *arena, Guilt *guilt) {
    Attempt good = try_limit(bisection, 0);
    if (good.showing == SHOWS_FAILURE)
        return;
    if (good.showing == SHOWS_PASS)
        shorten_hangs(bisection, &good.trial);
    Attempt bad = try_limit(bisection, NO_LIMIT);
    bad.limit = pass_log_count(bad.trial.log);
    if (bad.showing != SHOWS_FAILURE || !bad.limit)
        return;
    // A compiler that stops has most likely stopped in its last pass.
    unsigned next = verdict_is_of_run(bisection->failure->verdict) ? bad.limit / 2 : bad.limit - 1;
    for (; bad.limit - good.limit > 1; next = good.limit + (bad.limit - good.limit) / 2) {
        if (bisection->hangs >= MOST_HANGS || bisection->runner->trouble)
            return;
        // Half a pipeline may fail in ways of its own. That is not this failure, which must lie further on.
        Attempt middle = try_limit(bisection, next);
        *(middle.showing == SHOWS_FAILURE ? &bad : &good) = middle;
    }
    // A failure that comes and goes would lead to any pass at all.
    if (good.showing != SHOWS_PASS || !repeats(bisection, &good) || !repeats(bisection, &bad))
        return;
    guilt->pass = pass_log_name(arena, bad.trial.log, bad.limit);
    if (!*guilt->pass)
        return;
    if (*good.trial.code && *bad.trial.code)
        guilt->change = code_difference(arena, good.trial.code, bad.trial.code);
}

// ---- Switches and levels ----

static StringList curing_switches(Runner *runner, Arena *arena, const Trial *failure, Job job,
                                  const Stage *stage) {
    StringList curing = {0};
    const char *options = job.options ? job.options : "";
    for (const char *const *each = stage->switches; each && *each; each++) {
        job.options = arena_format(arena, "%s %s", options, *each);
        if (try_job(runner, failure, job) == SHOWS_PASS)
            LIST_PUSH(arena, &curing, *each);
    }
    // They mean nothing if the case passes as it is.
    job.options = options;
    return curing.count && try_job(runner, failure, job) == SHOWS_FAILURE ? curing : (StringList){0};
}

static bool fails_at(Runner *runner, const Trial *failure, Job job, const Level *level) {
    bool is_own = level == (job.level ? job.level : job.target->levels);
    job.level = level;
    return is_own || (!level->clashes && try_job(runner, failure, job) == SHOWS_FAILURE);
}

// From the level at which the stage is off, through those that change it alone, to the default.
static const char *first_failing_level(Runner *runner, const Trial *failure, Job job, const Stage *stage) {
    const Target *target = job.target;
    const Level *off = stage->off_level ? target_find_level(target, stage->off_level) : NULL;
    if (!off)
        return "";
    if (fails_at(runner, failure, job, off))
        return off->name;
    bool is_last = stage == target->stages + target->stage_count - 1;
    for (const Level *level = target->levels; level < target->levels + target->level_count; level++)
        if (is_last && level->is_late && level != off && fails_at(runner, failure, job, level))
            return level->name;
    return fails_at(runner, failure, job, target->levels) ? target->levels->name : job.level->name;
}

// NULL if that fails.
static const JobResult *compile_once(Runner *runner, Arena *arena, const Trial *failure,
                                     JobResult *compiled) {
    Job job = case_job(arena, &failure->of, runner->setup.job);
    job.compile_only = job.is_joint = true;
    pool_run(runner->setup.pool, &job, compiled);
    runner->compiles++;
    runner->cpu_seconds += compiled->compile_seconds;
    return !compiled->trouble && compiled->verdict == VERDICT_PASS ? compiled : NULL;
}

Guilt guilt_find(Runner *runner, Arena *arena, const Trial *failure, const Stage *stage) {
    const Guilt nothing = {.pass = "", .change = "", .first_level = ""};
    if (!stage || !trial_failed(failure))
        return nothing;
    Guilt guilt = nothing;
    // A verifier that runs after each pass knows better than a bisection, which finds what exposes the bug.
    guilt.pass = verified_pass_of_log(arena, failure->log);
    if (*guilt.pass)
        return guilt;
    Job job = runner->setup.job;
    // Where the output is there to stop at, later stages need not run for a failure of the compile.
    if (stage->output && stage->pass_limit && !verdict_is_of_run(failure->verdict)) {
        job.stop_after = stage;
        job.compile_only = true;
    }
    JobResult compiled = {0};
    if (stage->is_at_run && verdict_is_of_run(failure->verdict))
        job.compiled = compile_once(runner, arena, failure, &compiled);
    guilt.switches = curing_switches(runner, arena, failure, job, stage);
    if (stage->pass_limit) {
        job.limited = stage;
        Bisection bisection = {.runner = runner, .failure = failure, .job = job};
        bisect(&bisection, arena, &guilt);
        arena_free(&bisection.arena);
    } else {
        guilt.first_level = first_failing_level(runner, failure, job, stage);
    }
    result_free(&compiled);
    return runner->trouble ? nothing : guilt;
}
