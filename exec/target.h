// What kernels can run on. A target is one compiler with one device, or with an interpreter in place of a
// device; a level is one way to compile for it; its stages are the parts of the compiler that a bug can be
// placed in.
#pragma once

#include "util/launch.h"
#include "util/list.h"

// Starts the line of a log that says where a compiler crashed.
#define CRASH_SITE_SIGN "crashed at"

typedef struct {
    const char *name;
    const char *options; // all that it takes to reproduce the level, with the architecture; may be ""
    bool is_default;     // what users get with no options; always levels[0]
    bool is_debug;       // unoptimised; compiled in workers of its own
    bool clashes;        // with the user's options: see target_with_options
    bool is_late;        // it changes only the last stage
    bool is_wanted;      // the user wrote it, so it is never left out
} Level;

typedef struct {
    const char *name;      // in keys and JSON: "nvvm", "optimiser"
    const char *title;     // as a part of its compiler: "NVVM", "the optimiser"
    const char *component; // by itself: "NVVM", "POCL optimiser"
    const char *version;
    // What it hands to the next stage, if that is text which a job can stop at, start from and have
    // interpreted: "PTX". Else NULL.
    const char *output;
    const char *off_level;       // the level at which it does not optimise, or NULL
    const char *off_options;     // or else, options that do that at any level; or NULL
    const char *const *switches; // options that each turn off or replace a part of it, up to a NULL; or NULL
    const char *pass_limit;      // options that stop its optimisations after "{limit}" passes, or NULL
    bool is_at_run; // its switches and limit act when the kernel runs, so one compile serves for all
    bool is_ours;   // it is Lanesmith's, so what fails in it is no compiler's bug
} Stage;

typedef struct Backend Backend;
typedef struct Target Target;

// Where a job with `check` looks for undefined behaviour.
typedef struct {
    const Target *target; // NULL for the same one
    const char *level;    // NULL if there is no checker
    const char *title;    // also then, of what to install; or NULL
} Checker;

// These start lines of a check's log. A doubt is something that could not be checked, with the way to rule it
// out. A flaw is a mistake in the source that may or may not have changed this run. The last is a doubt
// that matters only if every build by the compiler under test differs from the checker's.
#define CHECK_DOUBT "doubt: "
#define CHECK_FLAW "flaw: "
#define CHECK_UNDEFINED_FUNCTION "a call to a function that is never defined; define " // starts a doubt
#define CHECK_ASSEMBLY "the source has assembly"                                       // a line by itself
#define CHECK_ORDER "evaluation: "

struct Target {
    const char *name; // unique and stable: "cl:pocl-3.1:cpu", "cuda:13.0:sm_90", "ptx:13.0:sm_100"
    const Backend *backend;
    Language language;
    const char *compiler;   // the family: "nvidia", "pocl". Only targets of one family share bugs
    const char *title;      // of the compiler, for people: "NVRTC", "POCL"
    const char *version;    // the compiler's, in full: "13.0.88", "3.1"
    const char *device;     // "NVIDIA H200", "PTX interpreter"
    const char *driver;     // "" where there is none
    const char *arch;       // "sm_90"; "" for other vendors
    uint64_t fingerprint;   // changes when the compiler is upgraded
    uint32_t capabilities;  // of Capability
    const char *lacks;      // features that it gets no kernel with, as --avoid names them; or NULL
    uint32_t max_block;     // threads a group
    uint32_t max_extent[3]; // of a group, along each axis; 0 where only max_block bounds it
    size_t max_shared;      // bytes of shared (local) memory a group
    bool interpreted;       // results come from Lanesmith's interpreter, and are weaker evidence
    bool only_compiles;     // it runs nothing, so a pass says nothing of results
    bool lacks_headers;     // those of its language, which ordinary source takes for granted
    bool is_gpu;
    bool is_cpu; // kernels run in the worker's own memory, where a stray access crashes only by luck
    const Level *levels;
    size_t level_count;
    const Stage *stages; // in order
    size_t stage_count;
    Checker checker;
    // Where the first stage makes SPIR-V: the OpenCL target that runs it, and all targets with that first
    // stage.
    const Target *runtime, *peers;
    size_t peer_count;
    const Target *twin; // the same compiler and device, given another language; or NULL
    const char *kind;   // targets of one kind divide its weight: its share of a campaign's time
    double weight;
    double quick_seconds; // more than a small kernel takes to compile, even in a new worker
    unsigned batch;       // how many kernels are worth giving one compile; 0 for one

    // The back end's own, but that any may be shown.
    const char *platform;                  // OpenCL: CL_PLATFORM_NAME; else NULL
    const char *library;                   // the libnvrtc or the ICD
    const char *library_file;              // its path, since an ICD may be named without one
    uint32_t platform_index, device_index; // within that ICD, or among the CUDA devices
    uint64_t device_memory;                // bytes; it bounds the workers that hold a context on a GPU
    const char *cheap_options;             // these save compile time and change no code
    const char *minimal_options;           // likewise, where a job allows them
    const void *own;                       // the rest, which is never shown
};

typedef struct {
    Target *items; // those that are interpreted or only compile come last
    size_t count;
    StringList notes;     // for the user: each library that was skipped, and why
    const char *left_out; // why a compiler that the user meant has no target here, or NULL
    const char *refused;  // after STATUS_USAGE, the query's own string that is at fault, or NULL
} TargetSet;

// These return NULL if there is none of that exact name.
const Target *targets_find(const TargetSet *set, const char *name);
const Level *target_find_level(const Target *target, const char *name);
const Stage *target_find_stage(const Target *target, const char *name);
