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

// With the same words, or by not being built.
static bool fails_the_same(const Trial *a, const Trial *b) {
    if (!verdict_is_of_run(a->verdict))
        return trial_failed(b) && !verdict_is_of_run(b->verdict);
    return a->actual && b->actual && memcmp(a->actual, b->actual, launch_output_size(&a->of.launch)) == 0;
}

// Nothing here reads SPIR-V, so its runtimes are the witnesses. A module that some runtime gets right clears
// the front end, unless it was refused: a lenient runtime may take an invalid one. The front end is guilty
// only if another vendor's runtime fails the same, and its own unoptimised module is right.
static const Stage *blame_by_peers(Runner *runner, const Trial *failure) {
    Job job = runner->setup.job;
    const Target *target = job.target;
    const Stage *front = target->stages, *runtime = front + 1;
    Job front_alone = job;
    front_alone.compile_only = true;
    if (!verdict_is_of_run(failure->verdict) &&
        try_as(runner, failure, front_alone, &failure->of) == SHOWS_FAILURE)
        return front;
    bool can_be_right = try_unoptimised(runner, failure, runtime) == SHOWS_PASS, is_echoed = false;
    for (job.target = target->peers; job.target < target->peers + target->peer_count; job.target++) {
        if (strcmp(job.target->name, target->name) == 0 ||
            (failure->of.kernel && !job_takes(&job, failure->of.kernel)))
            continue;
        Arena arena = {0};
        Trial again = runner_run_case(runner, &arena, job, &failure->of);
        can_be_right |= trial_passed(&again) && failure->verdict != VERDICT_COMPILE_ERROR;
        is_echoed |= strcmp(job.target->compiler, target->compiler) != 0 && fails_the_same(failure, &again);
        arena_free(&arena);
    }
    if (can_be_right || !is_echoed)
        return can_be_right && !is_echoed ? runtime : NULL;
    return try_unoptimised(runner, failure, front) == SHOWS_PASS ? front : NULL;
}

// The first stage whose output fails, or without whose optimisations the case passes; or the last, if all the
// others are cleared.
const Stage *blame(Runner *runner, const Trial *failure) {
    const Target *target = runner->setup.job.target;
    const Stage *last = target->stages + target->stage_count - 1;
    if (target->runtime)
        return blame_by_peers(runner, failure);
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
