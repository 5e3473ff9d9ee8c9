// Names for PTX instructions and the links between them, coarse enough to be the same in each kernel that
// shows a bug.
#pragma once

#include "exec/ptx/module.h"

// One instruction's result, read by another. Plain moves between them are seen through.
typedef struct {
    const PtxFunction *function;
    const PtxInstruction *from, *to;
    uint32_t reg; // that `to` reads
} Link;
typedef LIST_OF(Link) LinkList;

// Whether the opcode is `name`, with or without suffixes.
bool opcode_is(const PtxInstruction *instruction, const char *name);
bool opcode_is_access(const PtxInstruction *instruction);
bool operand_is_literal(const PtxOperand *operand);
// The literal that is the register's only value, or NULL.
const PtxOperand *constant_in_register(const PtxFunction *function, uint32_t reg);

// An opcode without what two cases of one bug differ in: "sub.u32 0, x" is "neg.s32", min and max are one,
// and every widening of a signed half is "sext.s16".
const char *instruction_class(Arena *arena, const PtxFunction *function, const PtxInstruction *instruction);
const char *producer_class(Arena *arena, const Link *link);
const char *reader_class(Arena *arena, const Link *link);
// The classes of its two ends, as "neg.s16>sext.s16".
const char *link_name(Arena *arena, const Link *link);
// The same without signs, rounding and the types of results, as "neg.i16>sext.i16".
const char *link_family(Arena *arena, const Link *link);
const char *classes_family(Arena *arena, const char *producer, const char *reader);
