// The line of a compiler's log that says why it died or refused, without what differs between two kernels,
// two machines or two versions.
#pragma once

#include "util/arena.h"

// "" if the log holds no such line.
const char *message_of_log(Arena *arena, const char *log);
// The line that says where the compiler crashed, or "". It holds for one build of one compiler only.
const char *crash_site_of_log(Arena *arena, const char *log);
// The pass after which LLVM's machine verifier found bad code, or "".
const char *verified_pass_of_log(Arena *arena, const char *log);
