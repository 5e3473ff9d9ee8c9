#include "triage/blame.h"

typedef enum { SHOWS_NOTHING, SHOWS_PASS, SHOWS_FAILURE } Showing;

const char *stage_name(const Stage *stage) {
    return stage ? stage->name : "compiler";
}

bool stage_takes_code(const Target *target, const Stage *stage) {
    return stage && stage > target->stages && stage[-1].output;
}

bool stages_differ(const Target *target, const char *a, const char *b) {
    const Stage *first = target_find_stage(target, a), *second = target_find_stage(target, b);
    return first && second && first != second && (first->output || second->output);
}

static Showing try_as(Runner *runner, const Trial *failure, Job job, const Case *test) {
    Arena arena = {0};
    Trial again = runner_run_case(runner, &arena, job, test);
    arena_free(&arena);
    // A long kernel can pass an interpreter's step limit with nothing wrong.
    bool is_only_long =
        again.interpreted && again.verdict == VERDICT_KERNEL_HANG && again.verdict != failure->verdict;
    if (trial_passed(&again))
        return SHOWS_PASS;
    if (!trial_failed(&again) || is_only_long)
        return SHOWS_NOTHING;
    // A compiler that now gets further, or that fails sooner, has not shown this failure.
    return verdicts_alike(again.verdict, failure->verdict) ? SHOWS_FAILURE
           : verdict_is_of_run(again.verdict)              ? SHOWS_PASS
                                                           : SHOWS_NOTHING;
}

// Whether the failure is there once the stage has made its output.
static Showing try_output(Runner *runner, const Trial *failure, const Stage *stage) {
    Job job = runner->setup.job;
    Case test = failure->of;
    job.stop_after = stage;
    job.compile_only = !verdict_is_of_run(failure->verdict);
    if (job.compile_only)
        return try_as(runner, failure, job, &test);
    if (failure->interpreted || !*failure->code)
        return failure->interpreted ? SHOWS_FAILURE : SHOWS_NOTHING;
    job.start_from = stage + 1;
    test.source = failure->code;
    return try_as(runner, failure, job, &test);
}

static Showing try_unoptimised(Runner *runner, const Trial *failure, const Stage *stage) {
    Job job = runner->setup.job;
    if (stage->off_options) {
        Arena arena = {0};
        job.options = arena_format(&arena, "%s %s", job.options ? job.options : "", stage->off_options);
        Showing showing = try_as(runner, failure, job, &failure->of);
        arena_free(&arena);
        return showing;
    }
    const Level *off = stage->off_level ? target_find_level(job.target, stage->off_level) : NULL;
    if (!off || off == job.level)
        return off ? SHOWS_FAILURE : SHOWS_NOTHING;
    job.level = off;
    return try_as(runner, failure, job, &failure->of);
}

const Stage *blame_by_code(Runner *runner, const Trial *failure) {
    const Target *target = runner->setup.job.target;
    const Stage *stage = target->stages;
    if (!verdict_is_of_run(failure->verdict) || !stage->output)
        return NULL;
    Showing showing = try_output(runner, failure, stage);
    return showing == SHOWS_FAILURE                            ? stage
           : showing == SHOWS_PASS && target->stage_count == 2 ? stage + 1
                                                               : NULL;
}

// The first stage whose output fails, or without whose optimisations the case passes; or the last, if all the
// others are cleared.
const Stage *blame(Runner *runner, const Trial *failure) {
    const Target *target = runner->setup.job.target;
    const Stage *last = target->stages + target->stage_count - 1;
    bool all_cleared = true;
    for (const Stage *stage = target->stages; stage <= last; stage++) {
        if (stage == last && all_cleared)
            return stage;
        Showing showing =
            stage->output ? try_output(runner, failure, stage) : try_unoptimised(runner, failure, stage);
        if (showing == (stage->output ? SHOWS_FAILURE : SHOWS_PASS))
            return stage;
        all_cleared &= showing != SHOWS_NOTHING;
    }
    // A compiler that cannot be stopped between its stages may still say which one failed.
    return !verdict_is_of_run(failure->verdict) && stage_takes_code(target, last) &&
                   strstr(failure->log, last->name)
               ? last
               : NULL;
}
