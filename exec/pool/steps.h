// A job as its back end runs it: a chain of steps, each a request to one worker.
#pragma once

#include "exec/pool/roster.h"
#include "exec/pool/settings.h"

typedef struct {
    const PoolSettings *settings; // with the defaults filled in
    Roster *roster;
    int cancel_fd;
    const Job *job;
    const Level *level;
    JobResult *result;
    PoolStats *cost; // takes the job's restarts and CPU time

    Arena arena;
    Request request; // the next step's; at first the job's source, with no options
    Answer answer;   // the last step's, which becomes the job's result; at first, that of job->compiled
    bool was_used;   // its worker had done other jobs
} Steps;

Steps steps_begin(const PoolSettings *settings, Roster *roster, int cancel_fd, const Job *job,
                  JobResult *result, PoolStats *cost);
void steps_end(Steps *steps);

// The job's options, then those of its pass limit.
const char *steps_options(Steps *steps);
// A worker that holds the target's compiler.
Need steps_compiler(const Steps *steps, const WorkerType *type);
// Limits the workers that hold a context on the target's GPU.
void steps_share_gpu(const Steps *steps, Need *need);
// Returns whether the step passed. The request may point into the answer before.
bool steps_take(Steps *steps, const Need *need);
// Makes a part of the last answer the code of the next request.
void steps_pass_on(Steps *steps, ReplyPart part);
