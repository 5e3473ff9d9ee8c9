// Which writes reach a read. A compiler writes most registers once, but a variable of the PTX dialect is one
// register throughout.
#pragma once

#include "exec/ptx/module.h"

typedef struct {
    const PtxFunction *function;
    PtxIndexList *before; // by instruction: those that may run just before it
    uint32_t *visits;     // by instruction: the last search that came to it
    uint32_t *searches;
} Flow;

Flow flow_of(Arena *arena, const PtxFunction *function);
// The instructions whose write of `reg` the reader may see, in order.
PtxIndexList flow_definitions(Arena *arena, const Flow *flow, const PtxInstruction *reader, uint32_t reg);
