// PCG32 (XSH RR), after Melissa O'Neill. C leaves the order of operands and arguments open, so never draw
// twice in one expression: two compilers would then make different kernels from one seed.
#pragma once

#include "util/base.h"

typedef struct {
    uint64_t state, increment;
} Pcg;

// The reference seeding. Near streams correlate, so pass seeds and streams through hash_mix first.
Pcg pcg_seed(uint64_t seed, uint64_t stream);
uint32_t pcg_next(Pcg *pcg);
uint64_t pcg_next64(Pcg *pcg);
// Uniform in [0, bound); bound > 0.
uint32_t pcg_below(Pcg *pcg, uint32_t bound);
// Uniform in [low, high].
uint32_t pcg_between(Pcg *pcg, uint32_t low, uint32_t high);
bool pcg_percent(Pcg *pcg, uint32_t percent);
// An index drawn in proportion to its weight. The weights must not all be zero.
size_t pcg_weighted(Pcg *pcg, const uint32_t *weights, size_t count);
