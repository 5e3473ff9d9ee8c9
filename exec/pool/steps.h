// A job as a chain of steps, each in a worker of one kind:
//
//     CUDA     NVRTC, then the GPU or the interpreter
//     ptx      NVRTC, then the interpreter
//     OpenCL   the ICD; for NVIDIA's, that may stop at the PTX and hand it to the interpreter
#pragma once

#include "exec/pool/roster.h"

typedef struct {
    const PoolSettings *settings; // with the defaults filled in
    Roster *roster;
    int cancel_fd;
} StepContext;

// Fills an empty result, and adds the job's restarts and CPU time to `cost`.
void steps_run(const StepContext *context, const Job *job, JobResult *result, PoolStats *cost);
