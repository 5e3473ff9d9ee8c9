// The reference evaluator: the oracle. It runs every thread of a checked kernel, and gives either the words
// of `out` or the first thing that is undefined or unspecified.
#pragma once

#include "gen/eval/evaluation.h"

// The result's words are allocated in `arena`. `observer` may be NULL.
Evaluation evaluate(Arena *arena, const Kernel *kernel, const Observer *observer);
// Gives up with FAULT_STEPS after about so many steps, where a loop that never ends would be slow to find
// out.
Evaluation evaluate_within(Arena *arena, const Kernel *kernel, uint64_t most_steps);
