// Runs the trials of one attribution or diagnosis, counts what they cost, and stops at
// the first trouble that does not clear. After that every trial comes back with trouble at once, so code that
// experiments need only look at `trouble` before it believes a conclusion.
#pragma once

#include "triage/trial.h"

typedef struct {
    TrialSetup setup;
    const unsigned *width;              // how many trials to run at once; NULL or 0 for one
    bool (*should_stop)(void *context); // may be NULL
    void *context;

    Trouble trouble; // TROUBLE_CANCELLED also when `should_stop` said so
    uint32_t compiles;
    double cpu_seconds;
    bool joins; // variants of the failing kernel share compiles
} Runner;

// For a search for variants of a failing kernel that pass. Those that do so in company are confirmed alone.
void runner_run_all(Runner *runner, Arena *arena, const Kernel *const *kernels, Trial *trials, size_t count);
Trial runner_run(Runner *runner, Arena *arena, const Kernel *kernel);
// With `job` in the place of the setup's.
void runner_run_cases(Runner *runner, Arena *arena, Job job, const Case *cases, Trial *trials, size_t count);
Trial runner_run_case(Runner *runner, Arena *arena, Job job, const Case *test);

// Whether it pays to join variants of a kernel that fails in this way.
bool runner_should_join(const Runner *runner, Verdict verdict);
// Kernels that were compiled together on the runner's setup, and wait to be run. It starts as zeros.
typedef struct {
    Arena arena;
    StringList sources;
    JobResult compiled;
} Company;
// Replaces the company. If the compile fails, it is left empty.
void company_compile(Company *company, Runner *runner, const Kernel *const *kernels, size_t count);
void company_free(Company *company);
// Runs each from the company if it is in it, and else alone. What comes of it is not yet to be believed.
void runner_screen(Runner *runner, Arena *arena, const Company *company, const Kernel *const *kernels,
                   Trial *trials, size_t count);

// In how many of its runs a kernel failed.
typedef struct {
    unsigned failures, runs;
} Rate;
// Adds `runs` more, if the failure is a miscompile that is quick to see. Trouble ends them.
void runner_measure_rate(Runner *runner, const Trial *failure, unsigned runs, Rate *rate);
