// The IR's text form, which docs/ir.md describes. Reading what was written gives the same kernel, but for the
// ids of its variables, and writing that gives the same text.
#pragma once

#include "gen/ir/ir.h"
#include "util/buffer.h"

enum { IR_TEXT_VERSION = 1, IR_TEXT_MAX_BYTES = 16 << 20 };

// The kernel must be checked.
void ir_write(Buffer *text, const Kernel *kernel);
// Returns a kernel that passes kernel_check, or NULL. Errors start with "PATH:LINE: " where a line is at
// fault; `path` is only for them.
Kernel *ir_parse(Arena *arena, const char *path, const char *bytes, size_t length, Error *error);
