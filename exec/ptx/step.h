// Decoded code. Each instruction becomes a few steps, and a step runs for many lanes of a warp at once, so
// its cost of dispatch is shared among them.
//
// A register is a row of 64-bit cells, one for each lane. The bits of a cell above the register's width are
// garbage: whoever reads a cell cuts it to the width that it needs.
#pragma once

#include "exec/ptx/module.h"
#include "exec/ptx/types.h"

enum { WARP_SIZE = 32, MAX_SOURCES = 4 };

// The first rows of every frame. The function's registers follow.
enum {
    ROW_CONSTANT = -1, // no row
    ROW_FRAME,         // the local address of the frame's variables
    ROW_CARRY,
    ROW_DISCARD,
    ROW_SCRATCH, // for values that pass between the steps of one instruction
    ROW_REGISTERS = ROW_SCRATCH + 8
};

typedef uint64_t Row[WARP_SIZE];
typedef uint32_t Lanes;

#define LANES_EACH(lane, lanes)                                                                              \
    for (Lanes lane##s_left = (lanes), lane;                                                                 \
         lane##s_left && (lane = (Lanes)__builtin_ctz(lane##s_left), true);                                  \
         lane##s_left &= lane##s_left - 1)

// Where an operand is.
typedef struct {
    uint64_t constant;
    int32_t row;
    uint32_t bits; // that the step reads; 0 for an operand that it lacks
} Slot;

typedef struct Step Step;
typedef struct Machine Machine;
typedef struct Product Product; // matrix.c

// How uninitialised bits pass from the sources to the result.
typedef enum {
    TAINT_ALL,     // any makes the whole result uninitialised
    TAINT_BITWISE, // to the same bit
    TAINT_AND,     // likewise, unless the other operand settles that bit
    TAINT_OR,
    TAINT_UPWARD,   // to the same bit and those above it
    TAINT_MOVE_ONE, // the operation only moves bits of its first source, so it moves their state too
    TAINT_MOVE_TWO, // or of its first two
} TaintRule;

// A result that depends only on the sources.
typedef struct {
    uint64_t (*compute)(const Step *step, uint64_t a, uint64_t b, uint64_t c, uint64_t d);
    void (*run)(Row *rows, const Step *step, Lanes lanes);
    TaintRule taint;
} Operation;

// Anything else: it may touch memory, or move the lanes.
typedef void Effect(Machine *machine, const Step *step, Lanes lanes);

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

// A comparison is the set of relations for which it holds.
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

typedef struct {
    uint8_t at, bits; // in the source, or for packed forms in the pair of sources
} Field;

typedef struct {
    uint8_t operation, then, relations, scale;
    bool is_signed[3]; // a, b and the destination
    bool negates_product, negates_addend, adds_one;
    uint8_t lane_mask;
    Field a[4], b[4], destination;
} VideoForm;

struct Step {
    const Operation *operation; // one of these two
    Effect *effect;
    bool is_control; // the effect decides where the lanes go next
    bool is_guard_negated;
    bool saturates, flushes, has_relu, wraps;
    uint8_t variant; // the operation's own choice among its forms
    uint8_t rounding;
    Slot guard, target, sources[MAX_SOURCES];
    const Type *type, *source_type;
    const PtxInstruction *instruction;
    union {
        struct {
            PtxSpace space;
            bool is_strong; // volatile or atomic, so not a party to races with its like
            bool is_volatile, transposes;
            uint32_t count;
            uint64_t offset;
            const Slot *elements;
            union {
                const Operation *update; // of an atomic
                const Product *product;
            };
            Effect *for_whole_warp; // runs once all the lanes have come
        } memory;
        const PtxLabel *label; // what is jumped to, or a list of them
        struct {
            const PtxFunction *callee; // NULL where sources[0] points at it
            const PtxOperand *arguments, *results;
        } call;
        struct {
            Slot second_target;
            const Operation *combine;
        } warp;
        const Operation *per_lane; // of a packed type
        const VideoForm *video;
    };
};

// Lets a loop over lanes read a row or a constant with no branch.
typedef struct {
    const uint64_t *cells;
    unsigned lane_mask;
} Column;

static inline __attribute__((always_inline)) Column slot_column(Row *rows, const Slot *slot) {
    return slot->row == ROW_CONSTANT ? (Column){&slot->constant, 0}
                                     : (Column){rows[slot->row], WARP_SIZE - 1};
}

#define MAYBE_UNUSED __attribute__((unused))

// Defines the Operation `name`. The body that follows gives the result from `step`, `a`, `b`, `c` and `d`.
#define DEFINE_OPERATION(linkage, name, rule)                                                                \
    static inline __attribute__((always_inline))                                                             \
    uint64_t name##_value(const Step *, uint64_t, uint64_t, uint64_t, uint64_t);                             \
    static uint64_t name##_compute(const Step *step, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {       \
        return name##_value(step, a, b, c, d);                                                               \
    }                                                                                                        \
    static void name##_run(Row *rows, const Step *step, Lanes lanes) {                                       \
        Column a = slot_column(rows, &step->sources[0]), b = slot_column(rows, &step->sources[1]);           \
        Column c = slot_column(rows, &step->sources[2]), d = slot_column(rows, &step->sources[3]);           \
        uint64_t *target = rows[step->target.row];                                                           \
        LANES_EACH(lane, lanes)                                                                              \
            target[lane] = name##_value(step, a.cells[lane & a.lane_mask], b.cells[lane & b.lane_mask],      \
                                        c.cells[lane & c.lane_mask], d.cells[lane & d.lane_mask]);           \
    }                                                                                                        \
    linkage const Operation name = {name##_compute, name##_run, rule};                                       \
    static inline uint64_t name##_value(MAYBE_UNUSED const Step *step, MAYBE_UNUSED uint64_t a,              \
                                        MAYBE_UNUSED uint64_t b, MAYBE_UNUSED uint64_t c,                    \
                                        MAYBE_UNUSED uint64_t d)
#define OPERATION(name, rule) DEFINE_OPERATION(static, name, rule)
#define SHARED_OPERATION(name, rule) DEFINE_OPERATION(, name, rule)

// The operations that more than one family of instructions is built from.
extern const Operation ptx_move, ptx_add, ptx_minimum, ptx_maximum, ptx_and, ptx_or, ptx_xor, ptx_shift_right,
    ptx_float_add, ptx_each_lane;

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static inline Wide clamp_to_width(Wide value, unsigned bits, bool is_signed) {
    Wide high = ((Wide)1 << (bits - is_signed)) - 1;
    Wide low = is_signed ? -high - 1 : 0;
    return value < low ? low : MIN_OF(value, high);
}

// The number that the low bits of `value` stand for; `bits` is at most 32.
static inline int64_t number_in(uint64_t value, unsigned bits, bool is_signed) {
    int64_t sign = is_signed ? INT64_C(1) << (bits - 1) : 0;
    return ((int64_t)(value & LOW_BITS(bits)) ^ sign) - sign;
}

// Unsigned order on these is the type's order.
static inline uint64_t type_rank(const Type *type, uint64_t value) {
    return (value & type->mask) ^ type->sign;
}

static inline Wide type_number(const Type *type, uint64_t value) {
    return (Wide)type_rank(type, value) - (Wide)type->sign;
}
