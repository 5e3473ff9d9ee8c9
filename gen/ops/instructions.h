// The PTX instructions of a spelling that is made of them.
#pragma once

#include "gen/ir/ir.h"

static inline unsigned register_bits(Scalar scalar) {
    return MAX_OF(scalar_bits(scalar), 16);
}

// Such as "s8", and the type of the register that holds it, "s16".
const char *asm_type(Scalar scalar);
const char *asm_register_type(Scalar scalar);
// With its modes and types filled in, and with no semicolons or scopes. Declarations count as instructions.
StringList spelling_instructions(Arena *arena, const Expr *operation, const Spelling *spelling);
