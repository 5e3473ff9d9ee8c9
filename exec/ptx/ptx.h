// Runs a PTX kernel with no GPU. It is pure: no I/O, no global state, and the same answer every time.
#pragma once

#include "exec/ptx/module.h"
#include "exec/ptx/variation.h"
#include "util/launch.h"

typedef enum {
    PTX_FINISHED,    // `output` is the kernel's result
    PTX_UNSUPPORTED, // it needs what the interpreter lacks, or more memory than it allows: never a finding
    PTX_BAD_LAUNCH,  // no such entry, or the arguments do not fit its parameters
    PTX_FAULT,       // a GPU would stop too: a bad or misaligned address, a trap, a failed assert
    PTX_STEP_LIMIT,  // it ran too long, or its threads wait for each other for ever
    PTX_UNDEFINED,   // only when checking: see `undefined`
} PtxStatus;

typedef enum {
    PTX_UNDEFINED_NONE,
    PTX_UNDEFINED_RACE,
    PTX_UNDEFINED_OUT_OF_BOUNDS,
    PTX_UNDEFINED_MISALIGNED,
    PTX_UNDEFINED_DIVERGENT_BARRIER,
    PTX_UNDEFINED_IDLE_LANE,     // a warp operation's mask is wrong, or a value came from a lane outside it
    PTX_UNDEFINED_UNINITIALISED, // such bytes reached an output, an address or a branch
    PTX_UNDEFINED_READ_ONLY,
    // Only probes show these: see probes.c.
    PTX_UNDEFINED_SIGNED_OVERFLOW,
    PTX_UNDEFINED_SHIFT,
    PTX_UNDEFINED_DIVISION,
    PTX_UNDEFINED_CONVERSION,
    PTX_UNDEFINED_MISSING_RETURN,
    PTX_UNDEFINED_VALUE,
    PTX_UNDEFINED_LIFETIME,
    PTX_UNDEFINED_RESTRICT,
    PTX_UNDEFINED_ALIASING,
} PtxUndefined;

// "race", "out-of-bounds" and so on.
const char *ptx_undefined_name(PtxUndefined kind);

typedef struct PtxResident PtxResident; // resident.h

enum { PTX_DEFAULT_STEP_LIMIT = 200 * 1000 * 1000 };

typedef struct {
    // Looks for undefined behaviour. For -G builds only: an optimiser may rightly add what looks like it.
    bool check;
    uint64_t step_limit; // instructions, summed over all threads; 0 for the default
    // Gives approximate instructions their true values, rounded. Without it, a run that meets one has no
    // result.
    bool approximates;
    Variation variation;
    PtxResident *resident; // memory of this module that a finished run changes, or NULL
} PtxOptions;

typedef struct {
    PtxStatus status;
    PtxUndefined undefined;
    const char *message; // unless finished, one sentence on what happened and where; never NULL

    // Where the run ended, for a fault or undefined behaviour. Without .loc, `file` is "" and `line` 0.
    uint32_t block[3], thread[3];
    const char *file;
    uint32_t line;

    const uint8_t *output; // when finished: the output buffers, joined
    size_t output_size;
    const char *printed; // what printf wrote; never NULL
    uint64_t steps;
    const char
        *doubt; // the first thing that a check met and could not judge, and how to rule it out; or NULL
    uint32_t varied_line; // where the variation first applied; 0 if it never did
} PtxResult;

// All that the result points at is in `arena`.
PtxResult ptx_run(Arena *arena, const PtxModule *module, const Launch *launch, PtxOptions options);
// Parses, then runs. PTX that does not parse is PTX_UNSUPPORTED.
PtxResult ptx_run_text(Arena *arena, const char *text, size_t length, const Launch *launch,
                       PtxOptions options);
