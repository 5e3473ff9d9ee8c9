// A launch's buffers, laid out in one block with a guard zone before and after each. A store that misses its
// buffer narrowly then gets a verdict, and does not damage what a later kernel will use.
#pragma once

#include "exec/protocol.h"

enum { GUARD_SIZE = 4096 };

typedef struct {
    uint8_t *bytes; // aligned to GUARD_SIZE, as is each buffer
    size_t size;
    size_t *offsets; // for each argument that is a buffer or a texture
} LaunchMemory;

LaunchMemory launch_memory_create(Arena *arena, const Launch *launch);
// After the run: puts the output in the reply, or a kernel crash if a guard has changed.
void launch_memory_collect(const LaunchMemory *memory, const Launch *launch, Reply *reply);
