// Kernels for tests, written as IR text. A text that does not parse fails the test.
#pragma once

#include "gen/text/text.h"

// What goes before the definitions of a small kernel: four threads, and two words of `in` and `out` each.
#define SMALL_LAUNCH "lanesmith-ir 1 block 4 in[4][2] {1 2 3 4 5 6 7 8} out[4][2]\n"

Kernel *ir_text_kernel(Arena *arena, const char *text);
// The contents of a file of the source tree.
const char *ir_text_load(Arena *arena, const char *path);
const char *ir_text_of(Arena *arena, const Kernel *kernel);
// Fails the test unless `text` holds `part`.
void assert_holds(const char *text, const char *part);
// Lines count from 1.
const char *line_of(Arena *arena, const char *text, uint32_t line);
