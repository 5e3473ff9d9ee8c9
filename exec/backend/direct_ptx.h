// Targets that hand PTX, as Lanesmith prints it, straight to the ptxas of an NVRTC.
#pragma once

#include "exec/target.h"

// The twin of a target that takes CUDA. Each is made to point at a copy of the other. With no GPU it only
// compiles, unless the PTX `is_checked`: the interpreter runs it as it was written, and shows nothing of
// ptxas.
Target direct_ptx_target(Arena *arena, Target *cuda, bool is_checked);
// The PTX as CUDA source that NVRTC takes.
const char *direct_ptx_wrapped(Arena *arena, const char *ptx);
