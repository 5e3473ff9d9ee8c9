// Makes one source of several generated kernel files, so that they can share a compile.
#pragma once

#include "util/arena.h"
#include "util/language.h"

// The variable of a runner's environment that names the kernel to run.
#define ENTRY_VARIABLE "LANESMITH_ENTRY"

// What the kernel `k` of that source is called once it is joined.
const char *joined_entry(Arena *arena, size_t index);
const char *join_sources(Arena *arena, Language language, const char *const *sources, size_t count);
