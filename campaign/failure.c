#include "campaign/failure.h"

#include "triage/compilers.h"
#include "triage/diagnose.h"

#include <stdlib.h>

Failure *failure_create(const Target *target, const TrialSetup *setup, const Origin *origin,
                        const Kernel *kernel) {
    Failure *failure = checked_calloc(1, sizeof *failure);
    *failure = (Failure){.target = target, .setup = *setup, .origin = *origin, .message = ""};
    failure->origin.recipe = arena_strdup(&failure->arena, origin->recipe);
    failure->origin.features = kernel_traits(kernel).features;
    failure->setup.job.options = arena_strdup(&failure->arena, setup->job.options ? setup->job.options : "");
    failure->setup.job.priority = PRIORITY_HIGH;
    failure->kernel = kernel_clone(&failure->arena, kernel);
    return failure;
}

void failure_free(Failure *failure) {
    arena_free(&failure->arena);
    free(failure);
}

void failure_take_trial(Failure *failure, const Trial *trial) {
    failure->trial = *trial;
    failure->first = NULL;
    failure->kind = trial->verdict;
    failure->message = failure_message(&failure->arena, trial);
}

TrialSetup failure_setup(const Failure *failure) {
    TrialSetup setup = failure->setup;
    Job hurried = job_hurried(setup.job, setup_usual_seconds(&setup));
    if (!failure->first && failure->kind == VERDICT_COMPILER_HANG)
        setup.job.compile_limit = hurried.compile_limit;
    if (!failure->first && failure->kind == VERDICT_KERNEL_HANG)
        setup.job.run_limit = hurried.run_limit;
    return setup;
}

Trial failure_rerun(Failure *failure) {
    TrialSetup fresh = failure_setup(failure);
    fresh.job.fresh = true;
    return setup_try(&failure->arena, &fresh, failure->kernel, NULL);
}
