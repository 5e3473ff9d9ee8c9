// The compilers at hand, and careful ways to try a kernel on one of them.
#pragma once

#include "triage/store/versions.h"
#include "triage/trial.h"

typedef struct {
    Pool *pool;
    const TargetSet *targets;
    StringList levels;               // the names of those to use; empty for all
    const char *options;             // the user's
    double compile_limit, run_limit; // the pool's, which a hang is measured by; never 0
} Compilers;

// Whether a bucket's kernel still shows its bug.
typedef enum {
    STANDING_UNTESTED, // no compiler at hand can tell
    STANDING_FAILS,
    STANDING_GONE,
} Standing;

bool compilers_uses_level(const Compilers *compilers, const Level *level);
TrialSetup compilers_setup(const Compilers *compilers, const Target *target, const Level *level);

// trial_run, tried again after trouble of the machine: a worker that is killed must not take a finding along.
Trial setup_try(Arena *arena, const TrialSetup *setup, const Kernel *kernel, const Evaluation *evaluation);
double trial_seconds(const Trial *trial);
// The CPU time of a compile: the pool's mean, within bounds, since hangs push it up.
double setup_usual_seconds(const TrialSetup *setup);
// A job from compilers_setup, with limits near what is normal, if a compile takes `usual_seconds`, so that a
// hang costs little.
Job job_hurried(Job job, double usual_seconds);

typedef struct {
    bool works;
    bool is_unsupported; // the setup can run no kernel, and nothing is broken
    Trouble trouble;
    double seconds; // CPU time
    Error why_not;
} Probe;

// Runs a trivial kernel. Where even that fails, the setup's failures say nothing about their kernels.
Probe setup_probe(const TrialSetup *setup);
