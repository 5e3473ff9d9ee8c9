// A trial: a case is compiled and run in the pool, and compared with its answer. Any number of threads may
// run trials at once.
#pragma once

#include "exec/pool.h"
#include "triage/case.h"

// Where and how cases are tried.
typedef struct {
    Pool *pool;
    Job job; // target, level, the user's options, limits and so on; a trial fills in `source` and `launch`
} TrialSetup;

typedef struct {
    Case of;
    const char *options; // the case's own, then the user's; the level's are not among them

    Trouble trouble; // look here first: with trouble, the verdict is VERDICT_UNSUPPORTED and means nothing
    Verdict verdict; // VERDICT_UNSUPPORTED too for a kernel that the target's language or features lack
    const uint32_t *actual;                    // the output, or NULL if the kernel did not run to its end
    size_t first_wrong;                        // with VERDICT_WRONG_CODE, for a generated kernel
    const char *detail, *log, *printed, *code; // as in JobResult; never NULL
    int signal;
    bool interpreted;
    bool in_company, failed_in_company;  // as in JobResult
    bool has_repeated;                   // it had failed so in the try before
    double compile_seconds, run_seconds; // CPU time
} Trial;

// Runs `cases[i]` on `setups[i]`, in parallel. The setups share one pool. What a trial adds to its case is
// in the arena.
void trial_run_batch(Arena *arena, const TrialSetup *setups, const Case *cases, Trial *trials, size_t count);
// Runs generated cases on one setup, in as few compiles as their options allow. See batch.h: a failure that
// is `in_company` is a reason to try the case alone, and no more.
void trial_run_joined(Arena *arena, const TrialSetup *setup, const Case *cases, Trial *trials, size_t count);
// On the case that case_of_kernel gives.
Trial trial_run(Arena *arena, const TrialSetup *setup, const Kernel *kernel, const Evaluation *evaluation);
// Of a job that case_job gave, and that has been run.
Trial trial_of_result(Arena *arena, const Case *test, const Job *job, const JobResult *result);

// Whether the compiler did something wrong: not a pass, not unsupported, and no trouble of the machine.
bool trial_failed(const Trial *trial);
// Whether the kernel ran and gave the expected words.
bool trial_passed(const Trial *trial);
