// The outside check of the oracle. Each case is a kernel file with the evaluator's answer in its header.
// Witnesses that share no arithmetic with the evaluator run it, and must find nothing undefined and give that
// answer.
#pragma once

#include "exec/discover/discover.h"
#include "exec/pool.h"
#include "gen/features.h"
#include "util/kernel_file.h"

typedef enum {
    WITNESS_OCLGRIND,  // unoptimised, with race and bounds checks
    WITNESS_HOST_CL,   // the OpenCL C, built for the host under ASan and UBSan
    WITNESS_HOST_CUDA, // the CUDA, as C++, likewise
    WITNESS_HOST_HIP,  // the HIP likewise, in waves of 32 and of 64
    WITNESS_NVRTC,     // NVRTC and ptxas with -G, then the PTX interpreter with its checks
    WITNESS_POCL,      // only has to compile it: a wrong result there is a finding
    WITNESS_COUNT
} Witness;

typedef struct {
    const char *name; // of its file
    const char *text;
    const Kernel *kernel; // NULL if it was not printed from IR
    KernelFile file;
    StringList labels; // what each column of `out` holds; may be empty
} Case;

typedef enum {
    OUTCOME_AGREES,
    OUTCOME_KNOWN_BUG, // of the witness
    OUTCOME_UNABLE,    // the witness cannot run such a kernel
    OUTCOME_OBJECTS,
    OUTCOME_COUNT
} Outcome;

typedef struct {
    Outcome outcome;
    const char *detail; // the name of the known bug, or what went wrong
} Testimony;

typedef struct {
    Pool *pool;
    const Target *targets[WITNESS_COUNT]; // NULL for the host's
    const char *folder;                   // scratch, with the host's runner in it
} Court;

// witness.c
// A sub-group of one thread is a legal one, and needs no runtime.
#define SINGLE_SUBGROUPS                                                                                     \
    "#define sub_group_reduce_add(x) (x)\n#define sub_group_reduce_min(x) (x)\n"                             \
    "#define sub_group_reduce_max(x) (x)\n#define get_sub_group_local_id() 0\n"
Testimony witness_hear(Arena *arena, const Court *court, Witness witness, const Case *each, unsigned seat);
Testimony testimony_of_output(Arena *arena, const Case *each, const Buffer *output);
// The first line of a log that reports an error, or else its first line.
const char *log_complaint(Arena *arena, const char *log);

// host.c
bool witness_is_host(Witness witness);
// Whether host/ lacks the language's builtins of the feature.
bool host_lacks_family(Language language, Feature feature);
bool host_prepare(const Court *court, bool with_opencl, Error *error);
// `seat` is a number that no other thread is using.
Testimony host_hear(Arena *arena, const Court *court, const Case *each, unsigned seat);

// oclgrind.c
Testimony oclgrind_hear(Arena *arena, const Court *court, const Case *each);
// What a job's result says of the case.
Testimony testimony_of_job(Arena *arena, const Court *court, const Job *job, const Case *each);

// table.c
typedef struct {
    Language language;
    uint32_t capabilities;
    uint32_t older;     // if not 0, what needs no more than these is left out
    FeatureSet without; // families to leave out; `asm` stands for those spellings
    bool is_brief;      // only on scalar variables
    uint64_t seed;
} TableQuery;

// Kernels that together hold every operation, type, spelling and guard of a language, on edge values. Returns
// NULL past the last.
Kernel *table_kernel(Arena *arena, const TableQuery *query, uint64_t number, StringList *labels);
