#pragma once

#include "exec/target.h"

#define OPENCL_OFF_LEVEL "opt-disable"

// Gives the target the stages that -cl-opt-disable tells apart, and returns them. A compiler has the same
// ones through its runtime and as a command, since they are in its buckets' keys.
Stage *opencl_set_stages(Arena *arena, Target *target);
