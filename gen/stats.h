// What a run of kernels covers, and how much of their code counts.
#pragma once

#include "gen/eval/eval.h"
#include "gen/features.h"

typedef struct {
    uint64_t part, whole;
} Share;

// Zero it, then add kernels.
typedef struct {
    uint64_t kernels, statements, operations;
    uint64_t features[FEATURE_COUNT]; // how many kernels hold each
    bool pairs[OP_COUNT][OP_COUNT];   // [a][b]: the result of b is directly an operand of a
    Share run;                        // statements that some thread reaches
    // Of a sample of stores and calls, each removed alone: those whose removal changes the output, and those
    // whose removal leaves the kernel undefined, which shows neither that they are live nor that they are
    // dead.
    Share live, undecided;
    Share varying;   // columns of `out` that differ between rows
    Share unguarded; // of the operations that some operands would make undefined
} Stats;

// The kernel must be well defined. `seed` picks the sample.
void stats_add(Stats *stats, const Kernel *kernel, uint64_t seed);
size_t stats_pair_count(const Stats *stats);
