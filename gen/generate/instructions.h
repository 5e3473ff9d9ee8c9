// What the makers of instructions share. A tile is a pool whose slots an instruction can point at.
#pragma once

#include "gen/generate/generator.h"
#include "gen/ops/tensor.h"

bool offers_instruction(const Generator *g, InstructionId id);
// With drawn modes.
Stmt *new_instruction(Generator *g, InstructionId id);
void add_operand(Generator *g, Stmt *stmt, Expr *operand);
// The size of its slots if it is a tile, else 0.
size_t tile_bytes(Generator *g, const Pool *pool);
// One with slots of that size, where a barrier may follow; or with 0, one whose own slot a thread may come to
// write. NULL if there is none.
Pool *pick_tile(Generator *g, size_t bytes);
