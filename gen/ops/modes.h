// Modes: the modifiers and selectors that make one row stand for a family of instructions.
//
// An `m` operand is a constant whose hexadecimal digits, from the lowest, are the modes at places 0 to 7. In
// a spelling, `$[2:a|b|c]` becomes a, b or c as the mode at place 2 is 0, 1 or 2. The first is the plainest.
#pragma once

#include "gen/ops/ops.h"
#include "util/arena.h"

enum { MODE_PLACES = 8, MODE_BITS = 4 };

static inline unsigned mode_at(uint64_t modes, unsigned place) {
    return modes >> MODE_BITS * place & ((1u << MODE_BITS) - 1);
}

static inline uint64_t modes_with(uint64_t modes, unsigned place, unsigned mode) {
    return modes ^ (uint64_t)(mode_at(modes, place) ^ mode) << MODE_BITS * place;
}

// Whether its last operand is an `m`.
bool op_has_modes(OpId op);
// How many modes the spelling offers at the place; 1 if it has no choice there.
unsigned spelling_mode_count(const Spelling *spelling, unsigned place);
// Likewise. All of a row's spellings offer the same.
unsigned op_mode_count(OpId op, unsigned place);
bool op_accepts_modes(OpId op, uint64_t modes);
// The spelling's text with each choice made.
const char *spelling_with_modes(Arena *arena, const Spelling *spelling, uint64_t modes);
