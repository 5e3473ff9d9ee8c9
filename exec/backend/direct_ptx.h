// Targets that hand PTX, as Lanesmith prints it, straight to the ptxas of an NVRTC.
#pragma once

#include "exec/target.h"

// The twin of a target that takes CUDA. Each is made to point at a copy of the other. With no GPU it only
// compiles, unless the PTX `is_checked`: the interpreter runs it as it was written, and shows nothing of
// ptxas.
Target direct_ptx_target(Arena *arena, Target *cuda, bool is_checked);
// Why the target's ptxas may rightly refuse this PTX, going by its header; or NULL.
const char *direct_ptx_misfit(Arena *arena, const Target *target, const char *ptx);
// The PTX as CUDA source that NVRTC takes. NVRTC's own header takes the place of the PTX's. With
// `keeps_lines`, ptxas's messages count lines as the PTX does.
const char *direct_ptx_wrapped(Arena *arena, const char *ptx, bool keeps_lines);
