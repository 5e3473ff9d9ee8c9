// The vendor's other programs, for reports. Each comes as a copy of a target, so that its jobs have the
// pool's limits; or as NULL, if the target has no such program or it is not installed.
#pragma once

#include "exec/target.h"

// Its jobs only compile, and their code is the disassembled machine code.
const Target *toolkit_disassembler(Arena *arena, const Target *target);
// Its jobs are compiled by the offline compiler, and run as the target's are.
const Target *toolkit_offline(Arena *arena, const Target *target);
// That compiler's name and version, from the log of such a job; or "".
const char *toolkit_offline_version(Arena *arena, const char *log);
// A kernel k(in, out) that stores the three numbers of the LLVM version that compiled it, or zeros.
const char *toolkit_llvm_probe(const Target *target);
