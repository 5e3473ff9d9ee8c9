// The seeds that a campaign hands out. In a fixed range, each goes to every target in turn.
#pragma once

#include "campaign/run.h"

typedef struct Seeds Seeds;

Seeds *seeds_create(Run *run);
// Whether the limit on kernels is reached.
bool seeds_are_spent(const Seeds *seeds);
// In a fixed range: the target whose turn it is, and the way to pass it over for one seed.
const Target *seeds_turn(const Seeds *seeds);
void seeds_skip(Seeds *seeds, const Target *target);

typedef struct {
    uint64_t value;
    bool is_new; // no other target has had it
} Seed;

// Takes up to `most`, and returns how many: none only if that ends the run. In a fixed range they stop at a
// multiple of `most`, so the range alone decides which seeds come together.
size_t seeds_take(Seeds *seeds, const Target *target, size_t most, Seed *taken);
