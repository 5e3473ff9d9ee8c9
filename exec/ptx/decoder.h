// Turns one instruction into steps. A family's decoder takes from the opcode the modifiers that it
// understands. If any is left over, or anything else is amiss, the instruction is unsupported: nothing is
// guessed.
#pragma once

#include "exec/ptx/program.h"

enum { MAX_MODIFIERS = 12, MAX_TYPES = 3 };

typedef struct {
    Arena *arena;
    Program *program;
    const PtxFunction *function;
    const int32_t *rows; // by register

    const PtxInstruction *instruction;
    Span modifiers[MAX_MODIFIERS];
    const Type *types[MAX_TYPES];
    unsigned modifier_count, type_count, types_taken;
    int32_t next_scratch;
    Step step; // the guard and the modifiers, which each emitted step starts from
    bool has_failed;
} Decoder;

typedef struct Opcode Opcode;
struct Opcode {
    const char *name;
    void (*decode)(Decoder *decoder, const Opcode *opcode);
    unsigned types;
    // For decoders that serve several opcodes.
    const Operation *operation;
    const char *sources; // see ptx_emit_plain
    unsigned variant;
};

// Each ends with a NULL name. Those of floats are tried first for an instruction with a float type.
extern const Opcode ptx_float_opcodes[], ptx_integer_opcodes[], ptx_bit_opcodes[], ptx_video_opcodes[],
    ptx_compare_opcodes[], ptx_move_opcodes[], ptx_memory_opcodes[], ptx_control_opcodes[],
    ptx_barrier_opcodes[], ptx_warp_opcodes[], ptx_matrix_opcodes[], ptx_async_opcodes[], ptx_probe_opcodes[];

void ptx_decode_instruction(Decoder *decoder, const PtxInstruction *instruction);

static inline void decoder_require(Decoder *decoder, bool condition) {
    decoder->has_failed |= !condition;
}

bool ptx_take(Decoder *decoder, const char *modifier);
// Takes one of the modifiers in a list such as "lo hi wide", and returns its place there; else -1.
int ptx_take_optional(Decoder *decoder, const char *choices);
// Likewise, but one must be there.
unsigned ptx_take_choice(Decoder *decoder, const char *choices);
// The opcode's next type, which must be in the set.
const Type *ptx_take_type(Decoder *decoder, unsigned set);
// The relations for which a comparison such as .le holds.
unsigned ptx_take_comparison(Decoder *decoder, const Type *type);
// PTX_SPACE_GENERIC if none is named.
PtxSpace ptx_take_space(Decoder *decoder);

// The operands, of which there must be `count`. Where there are not, it gives as many harmless ones.
const PtxOperand *ptx_operands(Decoder *decoder, size_t count);
Slot ptx_source(Decoder *decoder, const PtxOperand *operand, const Type *type);
Slot ptx_target(Decoder *decoder, const PtxOperand *operand);
Slot ptx_scratch(Decoder *decoder, unsigned bits);
// The two halves of d|p. Without a second half, it is discarded.
void ptx_target_pair(Decoder *decoder, const PtxOperand *operand, Slot targets[2]);

// Both add a copy of `decoder->step`, which may be filled in until the next is emitted.
Step *ptx_emit(Decoder *decoder, const Operation *operation, Slot target, const Slot *sources, size_t count);
Step *ptx_emit_effect(Decoder *decoder, Effect *effect);
#define EMIT(decoder, operation, target, ...)                                                                \
    ptx_emit(decoder, operation, target, (const Slot[]){__VA_ARGS__},                                        \
             sizeof((const Slot[]){__VA_ARGS__}) / sizeof(Slot))

// Emits `d = operation(sources)`. `sources` has a letter for each: t for the step's type, w for twice its
// width, u for u32 and p for a predicate. A packed type is worked on lane by lane.
void ptx_emit_plain(Decoder *decoder, const Operation *operation, const char *sources);
// For an opcode with one type and no other modifier.
void ptx_decode_plain(Decoder *decoder, const Opcode *opcode);
void ptx_decode_convert(Decoder *decoder, const Opcode *opcode);
// What follows bar.warp.
void ptx_decode_warp_barrier(Decoder *decoder);
// Takes the space too. The address becomes the step's first source.
void ptx_decode_address(Decoder *decoder, const PtxOperand *address);
// For an instruction that all 32 lanes must come to.
void ptx_emit_whole_warp(Decoder *decoder, Effect *effect);

static inline Slot constant_slot(uint64_t value) {
    return (Slot){value, ROW_CONSTANT, 64};
}

static inline Slot row_slot(int32_t row, unsigned bits) {
    return (Slot){0, row, bits};
}
