// Compiles and runs kernels in worker processes, so that vendor code can cost a worker but never the caller.
// Any number of threads may call a pool at once. Each call blocks; at most `jobs` jobs run at a time.
//
// A program that uses a pool, or discovers targets, is its own worker. Its main starts with:
//
//     if (worker_requested(argc, argv))
//         return worker_main(argc, argv);
#pragma once

#include "exec/target.h"
#include "util/buffer.h"

bool worker_requested(int argc, char **argv);
int worker_main(int argc, char **argv);

// Among waiting jobs, the highest goes first, then the oldest.
typedef enum { PRIORITY_LOW = -1, PRIORITY_NORMAL = 0, PRIORITY_HIGH = 1 } Priority;

// Zero is the default of every field after `launch`.
typedef struct {
    const Target *target;
    const Level *level; // NULL for the default
    const char *source;
    const Launch *launch;  // may be NULL with compile_only
    const char *options;   // more compiler options, split at spaces; "double quotes" keep one together
    const char *file_name; // what messages and line tables call the source
    Priority priority;
    // Limits on the worker's CPU time, in seconds; 0 for the pool's. A worker that is blocked and uses no
    // CPU at all for as long has hung too.
    double compile_limit, run_limit;
    // Compile in a worker that has run nothing before. CUDA's cubins run in other workers, which hold no
    // compiler and are replaced after any fault.
    bool fresh;
    // Do not run. POCL makes machine code only when asked for a launch or a binary, so it is asked for a
    // binary; faults that depend on the group size show only in a run.
    bool compile_only;
    bool users_kernel; // not generated: it may use any header or library, so NVRTC's --minimal is left off

    // For targets with `makes_ptx`:
    bool want_ptx;      // put the PTX in the result
    bool interpret;     // interpret this level's PTX, and leave the GPU alone; ptx targets always do
    bool skip_ptxas;    // CUDA source only: stop at the PTX, which implies `interpret`
    bool source_is_ptx; // `source` is PTX; a GPU's driver assembles it at the ptxas level

    // Look for undefined behaviour, giving VERDICT_UNDEFINED and a report in `detail`. For interpreted jobs
    // (the debug level gives source lines) and for TargetSet.checker.
    bool check;
    bool check_uninitialised; // Oclgrind looks for this instead, since doing so can crash it
} Job;

// Why a job says nothing of the compiler.
typedef enum {
    TROUBLE_NONE,
    TROUBLE_CANCELLED,
    TROUBLE_MEMORY,  // the machine or the GPU is out of memory
    TROUBLE_DISK,    // no room for temporary files
    TROUBLE_DEVICE,  // the GPU is busy or lost
    TROUBLE_KILLED,  // something else killed the worker
    TROUBLE_STARVED, // the worker got too little CPU to be judged
    TROUBLE_WORKER,  // the worker could not start, or load its library
} Trouble;

const char *trouble_name(Trouble trouble);

// Zero it before its first use. It can be passed to pool_run again and again, and is freed once.
typedef struct {
    Trouble trouble; // look here first: with trouble, the verdict is VERDICT_UNSUPPORTED and means nothing
    // VERDICT_PASS means only that the kernel ran: see result_judge. A write just outside a buffer is a
    // kernel crash. Runaway memory is a crash. A launch that is too big for the device is unsupported.
    Verdict verdict;
    char detail[512]; // one line on the trouble or the verdict: "SIGSEGV", "CUDA_ERROR_ILLEGAL_ADDRESS"
    int signal;       // what ended a crashed worker, or 0
    bool interpreted; // the verdict or the output is the interpreter's
    bool misuse;      // unsupported because an option was refused, or the launch does not fit the kernel
    Buffer output;    // the output buffers, joined
    Buffer log;       // the build log, and all else that the vendor's code printed; cut in the middle if long
    Buffer printed;   // the kernel's printf; likewise
    Buffer ptx;       // with want_ptx
    double compile_seconds, run_seconds; // CPU time
    double wall_seconds;                 // without the wait for a turn
} JobResult;

// The verdict, with a pass turned into VERDICT_WRONG_CODE if the output is not the `count` expected words.
// Then `first_wrong`, unless NULL, is the index of the first word that differs.
Verdict result_judge(const JobResult *result, const uint32_t *expected, size_t count, size_t *first_wrong);
// Word `index` of the output.
uint32_t result_word(const JobResult *result, size_t index);
void result_free(JobResult *result);

enum { POOL_COMPILE_LIMIT = 20, POOL_RUN_LIMIT = 10, POOL_MEMORY_LIMIT_MB = 4096, POOL_WORKER_JOBS = 2000 };

// Zero is the default of every field.
typedef struct {
    unsigned jobs;                   // default: pool_default_jobs()
    double compile_limit, run_limit; // seconds
    size_t memory_limit_mb;          // what one job may add to its worker
    unsigned worker_jobs;            // a worker is replaced after this many jobs
    const char *worker_path;         // the program that calls worker_main; NULL for this one
} PoolSettings;

typedef struct Pool Pool;

// The cores that this process may use, by its affinity and its cgroup.
unsigned pool_default_jobs(void);

// Workers start when they are first needed. Fails only if no temporary folder can be made.
Pool *pool_create(const PoolSettings *settings, Error *error);
// Ends the workers and removes their files. No call may be in progress.
void pool_destroy(Pool *pool);
unsigned pool_jobs(const Pool *pool);

void pool_run(Pool *pool, const Job *job, JobResult *result);
// Runs the jobs in parallel, starting them in order, and returns when all are done.
void pool_run_batch(Pool *pool, const Job *jobs, JobResult *results, size_t count);

// Every running, waiting and later job ends at once with TROUBLE_CANCELLED. Safe in a signal handler.
void pool_cancel(Pool *pool);
bool pool_cancelled(const Pool *pool);

typedef struct {
    uint64_t runs;     // jobs that came to a verdict
    uint64_t troubles; // jobs that did not, bar cancelled ones
    uint64_t restarts; // workers lost to a crash, a hang or trouble
    // CPU seconds of workers and their children, those that were killed too.
    double compile_seconds, run_seconds, startup_seconds; // in vendor code
    double interpret_seconds;                             // in Lanesmith's interpreter
    int64_t last_active;                                  // clock_unix() of the last verdict, or 0
} PoolStats;

// Of one target, or of all if it is NULL.
PoolStats pool_stats(Pool *pool, const Target *target);
// All CPU time in vendors' compilers and runtimes.
double pool_stats_vendor_seconds(const PoolStats *stats);
