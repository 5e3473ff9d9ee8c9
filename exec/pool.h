// Compiles and runs kernels in worker processes, so that vendor code can cost a worker but never the caller.
// Any number of threads may call a pool at once. Each call blocks; at most `jobs` jobs run at a time.
//
// A program that uses a pool, or discovers targets, is its own worker. Its main starts with:
//
//     if (worker_requested(argc, argv))
//         return worker_main(argc, argv);
#pragma once

#include "exec/job.h"
#include "exec/pool/settings.h"

bool worker_requested(int argc, char **argv);
int worker_main(int argc, char **argv);

typedef struct Pool Pool;

// The cores that this process may use, by its affinity and its cgroup.
unsigned pool_default_jobs(void);

// Workers start when they are first needed. Fails only if no temporary folder can be made.
Pool *pool_create(const PoolSettings *settings, Error *error);
// Ends the workers and removes their files. No call may be in progress.
void pool_destroy(Pool *pool);
unsigned pool_jobs(const Pool *pool);
// The job's own, or else the pool's.
double pool_compile_limit(const Pool *pool, const Job *job);

void pool_run(Pool *pool, const Job *job, JobResult *result);
// Runs the jobs in parallel, starting them in order, and returns when all are done.
void pool_run_batch(Pool *pool, const Job *jobs, JobResult *results, size_t count);

// Every running, waiting and later job ends at once with TROUBLE_CANCELLED. Safe in a signal handler.
void pool_cancel(Pool *pool);
bool pool_cancelled(const Pool *pool);

// Of one target, or of all if it is NULL.
PoolStats pool_stats(Pool *pool, const Target *target);
// All CPU time in vendors' compilers and runtimes.
double pool_stats_vendor_seconds(const PoolStats *stats);
