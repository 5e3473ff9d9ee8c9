// The table of the PTX instructions that are statements, since they wait for other threads or reach memory.
// As with operations, the checker, the evaluator, the generator, the printers and the reducer all read a row
// of tensor.def.
#pragma once

#include "gen/ir/ir.h"

typedef enum {
#define INSTRUCTION(id, ...) INSTRUCTION_##id,
#include "gen/ops/tensor.def"
#undef INSTRUCTION
    INSTRUCTION_COUNT
} InstructionId;

// What a row does. $r is the result, and $a to $d are the operands.
typedef enum {
    // A whole warp must be at these. Its lanes hold the fragments of matrices, as PTX ISA 9.7.14.5 lays out.
    ACTION_MULTIPLY,  // $a * $b + $c
    ACTION_LOAD,      // 8 by 8 matrices of halves; lane 8 * i + j points at row j of matrix i
    ACTION_STORE,     // likewise, from $b
    ACTION_TRANSPOSE, // one such matrix
    // Starts to fill what $a points at with piece $c of the input, counted from $b in pieces of that size.
    // Nothing may touch it until a wait covers the copy.
    ACTION_COPY,
    ACTION_COMMIT,     // closes a group of the thread's copies
    ACTION_WAIT_GROUP, // for all but the latest groups, as many as the mode says
    // On the mbarrier that $a points at. The whole group must be at each but the first.
    ACTION_INIT,   // a phase takes $b arrivals
    ACTION_ARRIVE, // once, or $b times
    ACTION_TRACK,  // the phase waits for the thread's copies too; with the mode, they count as an arrival
    ACTION_WAIT,   // for the end of the phase $b, a state or a parity
    ACTION_TEST,   // whether the phase of parity $b has ended
} Action;

// Type letters:
//   1 2 4  so many u32            i I  two and four i32         F  four f32         d D  one and two f64
//   p      a pointer to `bytes` bytes of integers in shared memory, which the text takes as a shared address
//   g      a pointer to a word of `in`
//   s      a u64 variable with an mbarrier's state, which only a wait may read
typedef struct {
    Spelling spelling; // its name, its text with modes, and its needs
    Action action;
    char result; // 0 for none
    const char *operands;
    uint8_t bytes;
    uint8_t bits, fraction_bits; // of a product's factors
    bool is_ignorable;           // a copy's $d says whether to take nothing, and not how many bytes to take
} Instruction;

// An integer if it has no fraction.
typedef struct {
    unsigned bits, fraction_bits;
    bool is_signed;
} Element;

const Instruction *instruction_info(InstructionId id);
Feature instruction_feature(const Instruction *instruction);
// NULL for a pointer, and for none.
const Type *instruction_letter_type(char letter);
// Of operand 0, 1 or 2 of a product.
Element product_element(const Stmt *stmt, unsigned operand);
bool product_saturates(const Stmt *stmt);
// Factors of floats must be whole numbers under the first. The sizes of a sum's terms must add up to less
// than the second, so that no chip rounds it.
enum { FACTOR_LIMIT = 2048 };
double product_sum_limit(const Stmt *stmt);
// The PTX. `registers` has the result's and then each operand's, with commas between a vector's.
const char *instruction_text(Arena *arena, const Stmt *stmt, const char *const *registers);

static inline const Instruction *stmt_instruction(const Stmt *stmt) {
    return instruction_info((InstructionId)stmt->instruction);
}
