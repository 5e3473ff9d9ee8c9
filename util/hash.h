// Hashes that are the same on every machine. Bucket IDs and seeds depend on them, so they never change.
#pragma once

#include "util/base.h"

// The SplitMix64 finaliser: a bijection that spreads every input bit over the result.
uint64_t hash_mix(uint64_t value);
// FNV-1a, then hash_mix. `seed` chains one hash into the next.
uint64_t hash_bytes(uint64_t seed, const void *data, size_t length);
uint64_t hash_text(uint64_t seed, const char *text);
