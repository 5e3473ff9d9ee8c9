// What goes into a pool, and the figures that come out.
#pragma once

#include "util/base.h"

enum { POOL_COMPILE_LIMIT = 20, POOL_RUN_LIMIT = 10, POOL_MEMORY_LIMIT_MB = 4096, POOL_WORKER_JOBS = 2000 };

// In seconds. A worker spins while other processes have their turns on the GPU.
#define LEAST_GPU_RUN_LIMIT 0.5

// Zero is the default of every field.
typedef struct {
    unsigned jobs;                   // default: pool_default_jobs()
    double compile_limit, run_limit; // seconds
    size_t memory_limit_mb;          // what one job may add to its worker
    unsigned worker_jobs;            // a worker is replaced after this many jobs
    const char *worker_path;         // the program that calls worker_main; NULL for this one
} PoolSettings;

typedef struct {
    uint64_t runs;     // jobs that came to a verdict
    uint64_t troubles; // jobs that did not, bar cancelled ones
    uint64_t restarts; // workers lost to a crash, a hang or trouble
    // CPU seconds of workers and their children, those that were killed too.
    double compile_seconds, run_seconds, startup_seconds; // in vendor code
    double interpret_seconds;                             // in Lanesmith's interpreter
    int64_t last_active;                                  // clock_unix() of the last verdict, or 0
} PoolStats;
