// A reduction for compilers whose compiles have a large fixed cost. The reducer asks about one candidate at a
// time, each chosen by the answers before it. So it is rehearsed with every series of answers that it may get
// next, and all that it would then ask about is handed over at once, to be compiled together.
#pragma once

#include "triage/reduce/reduce.h"

enum { LOOKAHEAD_DEPTH = 4 }; // the answers that one compile serves; it takes 15 kernels

// The next candidate is the first of the kernels, and the ones after it are likely to be among them.
typedef void Foresight(void *context, const Kernel *const *kernels, size_t count);

// As reduce does at a width of one. `foresee` gets the goal's context.
Reduction reduce_looking_ahead(Arena *arena, const Kernel *kernel, const ReduceGoal *goal,
                               Foresight *foresee);
