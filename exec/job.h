// One kernel on one target, and what came of it.
#pragma once

#include "exec/ptx/variation.h"
#include "exec/target.h"
#include "util/buffer.h"

// Among waiting jobs, the highest goes first, then the oldest.
typedef enum { PRIORITY_LOW = -1, PRIORITY_NORMAL = 0, PRIORITY_HIGH = 1 } Priority;

typedef struct JobResult JobResult;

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
    bool fresh; // compile in a worker that has run nothing before
    bool compile_only;
    bool wants_warnings;
    bool users_kernel; // not generated: it may use any header or library

    // Of the target's stages. After `stop_after`, which has an output, that output is interpreted and no
    // device is used. With `start_from`, `source` is the output of the stage before.
    const Stage *start_from, *stop_after;
    const Stage *limited; // it has a pass limit, and runs only its first `pass_limit` passes
    unsigned pass_limit;

    // On a Checker's target and level: look for undefined behaviour, giving VERDICT_UNDEFINED and a report in
    // `detail`.
    bool check;
    Variation variation; // of an interpreted run. If it passes, `detail` is the first line that varied, or 0

    // See batch.h. A joint job only compiles, and its result keeps what a later job needs to run each kernel.
    bool is_joint;
    const JobResult *compiled; // such a result; the back end then skips its compile
} Job;

// For a shell, in a folder that holds the source as kernel.EXTENSION. Each is "" where the job has no such
// command.
typedef struct {
    const char *compile, *run;
} CommandLines;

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
struct JobResult {
    Trouble trouble; // look here first: with trouble, the verdict is VERDICT_UNSUPPORTED and means nothing
    // VERDICT_PASS means only that the kernel ran: see result_judge. A write just outside a buffer is a
    // kernel crash. Runaway memory is a crash. A launch that is too big for the device is unsupported.
    Verdict verdict;
    char detail[512];   // one line on the trouble or the verdict: "SIGSEGV", "CUDA_ERROR_ILLEGAL_ADDRESS"
    int signal;         // what ended a crashed worker, or 0
    bool interpreted;   // the verdict or the output is the interpreter's
    bool only_compiled; // so there is no output
    bool misuse;        // unsupported because an option was refused, or the launch does not fit the kernel
    bool in_company;    // it was compiled with other kernels
    // A compile with others failed as none of them does alone. One of their results says so.
    bool failed_in_company;
    Buffer output;  // the output buffers, joined
    Buffer log;     // the build log, and all else that the vendor's code printed; cut in the middle if long
    Buffer printed; // the kernel's printf; likewise
    Buffer code;    // the output of the stage that has one
    Buffer binary;  // of a joint job
    double compile_seconds, run_seconds; // CPU time
};

// The verdict, with a pass turned into VERDICT_WRONG_CODE if the output is not the `count` expected words.
// Then `first_wrong`, unless NULL, is the index of the first word that differs.
Verdict result_judge(const JobResult *result, const uint32_t *expected, size_t count, size_t *first_wrong);
// Word `index` of the output.
uint32_t result_word(const JobResult *result, size_t index);
void result_free(JobResult *result);
