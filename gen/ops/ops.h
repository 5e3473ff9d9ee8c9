// The operation table. An operation is one row of a .def file beside this header: its name, type rule,
// meaning and spellings. The checker, the evaluator, the generator, the printers and the reducer all read the
// row.
//
// A meaning is total. Where the plain spelling is undefined it still gives a result, that of the guarded
// spelling, and reports a fault. Guarding an operation therefore changes no result that was defined, with one
// exception: a guarded bit-cast turns every NaN into the standard one.
#pragma once

#include "gen/dialect/dialect.h"
#include "util/launch.h"

typedef enum {
#define OP(id, ...) OP_##id,
#include "gen/ops/all.def"
#undef OP
    OP_COUNT
} OpId;

typedef enum {
#define FEATURE(id, ...) FEATURE_##id,
#include "gen/features.def"
#undef FEATURE
    NAMED_FEATURE_COUNT
} Feature;

typedef enum {
#define FAULT(id, description) FAULT_##id,
#include "gen/ops/faults.def"
#undef FAULT
    FAULT_COUNT
} Fault;

const char *fault_description(Fault fault);

typedef uint32_t ScalarSet; // bit n stands for Scalar n

enum { MAX_OPERANDS = 4 };

// The NaNs that stand for "some NaN that arithmetic made", whose bits nothing may look at.
#define COMPUTED_NAN_F32 0x7fe5a3c1u
#define COMPUTED_NAN_F64 0x7ffd5a3c1e96b487u

// One lane's operands, in the form of scalar_wrap.
typedef struct {
    uint64_t a, b, c, d;
    Scalar type, result; // T, and the result's type
    bool in_vector;      // lanes are not promoted to int
    bool guarded;
    Fault fault;    // set by the meaning
    uint64_t modes; // set by op_apply
} Operands;

// The caller wraps what it returns to the result's type.
typedef uint64_t Meaning(Operands *operands);

// A spelling's text is a template:
//   $a $b $c $d   the operands          $N  the bits of T        $M  $N - 1
//   $MIN $MAX     T's range, as C       $P  T in PTX: s32, f64   $Q  the result in PTX
//   $RMIN $RMAX   the result's range    $B  b16, b32 or b64      $Z  $B of the result
//   $[0:x|y]      a choice (modes.h)    $F  "f" if T is f32, else nothing
// and the types below by their letter: $T $R $U $S $W $D. In a vector spelling, those are vectors. A cast
// that stands right before an operand, as in ($W)$a, is dropped where the operand has that type already.
typedef enum {
    FORM_OPERATOR, // an expression of C operators. An operand may come as its promoted type
    FORM_CALL,     // a call. Each operand comes as exactly its type, for the sake of overloads
    FORM_HELPER,   // the body of a function that takes the operands and returns the result
    FORM_ASM,      // the text of an asm statement in such a function: %0 is the result, %1 on the operands
    // The same as lines of an assembly language, where an 8-bit value takes 16 bits, $U, $S and $D are its
    // types, and %u2 is operand 2 as a u32.
    FORM_INSTRUCTIONS,
} SpellingForm;

typedef enum {
    SPELLING_PLAIN = 1 << 0,   // for unguarded operations only: it is undefined where the meaning faults
    SPELLING_GUARDED = 1 << 1, // for guarded operations only
    SPELLING_VECTORS = 1 << 2, // with HAS_VECTORS it takes whole vectors, as well as scalars
    SPELLING_NO_SCALARS = 1 << 3,
} SpellingFlag;

typedef struct {
    const char *name; // for the text form; spellings that differ only in where they apply may share one
    SpellingForm form;
    LanguageSet languages;
    ScalarSet types;  // of T
    const char *text; // an immediate operand is written into the text of a helper or asm, and is no parameter
    uint32_t flags;   // SpellingFlag
    char yields;      // operator or call: the letter of its C type, to be converted to the result; 0 for R
    ScalarSet results; // 0 for any
    uint32_t needs;    // Capability: what it takes beyond OpenCL C 1.1, or sm_35 and CUDA 11.2
} Spelling;

typedef enum {
    OP_COMMUTES = 1 << 0,      // its first two operands
    OP_LIFTS = 1 << 1,         // it works on vectors, lane by lane
    OP_MAY_FAULT = 1 << 2,     // so it may be guarded
    OP_MAY_FUSE = 1 << 3,      // on floats, a compiler may contract it with its user unless told not to
    OP_TAKES_COUNT = 1 << 4,   // its last operand is a bit count or position
    OP_NOT_GENERATED = 1 << 5, // a tool of triage
    OP_SUMS_LANES = 1 << 6,    // a packed operation that adds up its lanes' results, taken as unsigned
    OP_LANE_SHIFT = 8          // from this bit on: for a packed operation, 1 + the Scalar of its lanes
} OpFlag;

// Type letters. T is any type of the row's set. The others follow from it:
//   U, S  the unsigned and signed integers of T's width      D  the integer of twice T's width and its sign
//   W     u32, or u64 if T has 64 bits                       P  T as C promotes it
//   i, u  i32 and u32, scalars even where T is a vector      k  a u32 constant under 256
//   h, f  u16 and f32, likewise                              m  a u32 constant of modes (modes.h)
//   l, d  i64 and f64, likewise
// Two results are the node's own choice, with T's lanes: A, any other type of the set; B, any other of T's
// width.
typedef struct {
    const char *name;
    char result;
    const char *operands;
    ScalarSet types;
    uint32_t flags; // OpFlag
    Feature family;
    Meaning *meaning;
    const Spelling *spellings;
    size_t spelling_count;
} OpInfo;

const OpInfo *op_info(OpId op);
size_t op_arity(OpId op);
// Whether the operand is written into the spelling's text, and so must be a constant.
bool op_is_immediate(OpId op, size_t operand);
// NULL for A and B, and where no such type exists.
const Type *op_letter_type(char letter, const Type *t);
// Whether the op exists with this T and this result.
bool op_accepts(OpId op, const Type *t, const Type *result);
// What its arithmetic needs of a target in any spelling; 0 unless it computes with floats.
uint32_t op_needs(OpId op, const Type *t, const Type *result);
// Whether it takes the vector whole, and not lane by lane.
bool spelling_is_native(const Spelling *spelling, Language language, const Type *t);
// Among the spellings that fit, the first with the name of number `preferred`, or else the first of all.
const Spelling *op_spelling(OpId op, size_t preferred, Language language, const Type *t, const Type *result,
                            bool guarded);
// Whether the spelling is the first with its name, which is the one that the text form reads back.
bool op_spelling_leads(OpId op, size_t spelling);
// One lane's result, wrapped.
uint64_t op_apply(OpId op, Operands *operands);
