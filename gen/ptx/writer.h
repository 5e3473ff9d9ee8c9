// The printer of the PTX dialect: what its parts share.
//
// A variable is a register, or one for each scalar in it, unless it needs an address. Expressions are
// computed into temporaries, whose names start with %. An 8-bit value is held in 16 bits, extended by its
// sign. Nothing is drawn here: what is printed follows from the operations' spellings and the statements'
// styles.
#pragma once

#include "gen/ops/instructions.h"
#include "gen/print/printer.h"

enum { PREDICATE_BITS = 1, REGISTER_CLASSES = 5 };

typedef struct {
    const char *guard, *text; // the guard may be NULL; an empty text only marks where its statement ends
    const Stmt *stmt;
    const Expr *operation; // whose result the line gives
} Line;
typedef LIST_OF(Line) LineList;

// A register or an immediate.
typedef struct {
    const char *text;
    uint64_t bits; // of a constant
    bool is_constant, is_predicate;
} Operand;

// A scalar inside a value. A pointer counts as a u64, and a union as words.
typedef struct {
    uint32_t offset;
    Scalar scalar;
} Leaf;
typedef LIST_OF(Leaf) LeafList;

typedef struct {
    const char *base;  // the name of a variable, or a register that holds an address
    const char *space; // ".global", or "" for a generic address; NULL where the variable is in registers
    Space own_space;
    int64_t offset;
    size_t alignment;
    bool is_named;     // `base` is a variable's name
    bool is_short;     // `base` is a register of 32 bits
    bool is_scalar;    // the variable is one register, with no offset in its name
    bool is_param;     // in the space of a call's parameters
    bool is_predicate; // that register is a predicate
    bool is_uniform;   // all threads of a group have the same address
    bool is_volatile, is_input;
} Place;

typedef struct {
    bool is_used, is_in_memory, is_param;
    bool is_uniform; // all threads of a group that set it get one value
    uint32_t assignments;
} VarUse;

typedef struct {
    uint32_t next[REGISTER_CLASSES];
} Temporaries;

// The state of one function.
typedef struct {
    Printer *printer;
    Arena *arena;
    const Kernel *kernel;
    const Function *function;
    VarUse *vars; // by id

    LineList prologue, lines, distant; // in the order of the text
    StringList preset[3]; // the predicates, and the registers of 32 and of 64 bits, that the prologue has set
    Temporaries temporaries, declared;
    uint32_t labels;
    uint32_t needs; // Capability
    bool spills;

    const Stmt *stmt;
    const char *guard; // of the statements in hand, such as "!%p2"; or NULL
    bool speculates;   // only their effects take the guard
    const char *break_label, *continue_label;
} Writer;

#define TEXT(writer, ...) arena_format((writer)->arena, __VA_ARGS__)

static inline bool has_style(const Writer *writer, Style style) {
    return writer->stmt && writer->stmt->styles >> style & 1;
}

static inline Operand in_register(const char *name) {
    return (Operand){.text = name};
}

// lines.c
// An instruction, with no semicolon. It takes the guard in hand, unless it has its own.
void asm_emit(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
// A label, a directive or a brace, as it is.
void asm_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
const char *asm_label(Writer *writer);
const char *asm_temporary(Writer *writer, unsigned bits);
// `into` if that is not NULL, and else a temporary.
const char *asm_destination(Writer *writer, const char *into, unsigned bits);
// With STYLE_REUSING, the temporaries that were taken since `mark` are taken again.
void asm_release(Writer *writer, Temporaries mark);
void asm_declare_temporaries(Writer *writer);
Operand asm_constant(Writer *writer, Scalar scalar, uint64_t bits);
void asm_move(Writer *writer, Scalar scalar, const char *to, Operand from);
// A register with the operand's value.
const char *asm_held(Writer *writer, Scalar scalar, Operand operand);
// With STYLE_WIDENED, a register of twice the bits whose low half is the operand.
const char *asm_widened(Writer *writer, Scalar scalar, Operand operand);

// variables.c
LeafList asm_leaves(Writer *writer, const Type *type);
VarUse *asm_survey(Arena *arena, const Kernel *kernel);
// Whether all threads of a group get one value, wherever they compute it.
bool asm_is_uniform(const VarUse *vars, const Kernel *kernel, const Expr *expr);
bool asm_is_predicate(const Writer *writer, const Expr *expr);
const char *asm_space(Space space);
Place asm_variable(Writer *writer, const Var *var);
const char *asm_register_at(Writer *writer, const Place *place, uint32_t offset);
// A declaration of memory for the type, with no semicolon.
const char *asm_storage(Writer *writer, const char *space, const char *name, const Type *type);
// The variables that the function uses, and its preset registers.
void asm_declare(Writer *writer);

// preset.c: registers that the function's first lines set, if it uses them.
const char *asm_thread(Writer *writer, ThreadQuery query);
const char *asm_buffer(Writer *writer, const Var *buffer);
const char *asm_own_row(Writer *writer, const Var *buffer);
const char *asm_texture(Writer *writer);
// A predicate that holds, though the assembler cannot know. With STYLE_UNIFORM it can see that threads agree.
const char *asm_always(Writer *writer);
// A predicate that holds in every other thread.
const char *asm_alternate(Writer *writer);

// places.c
Place asm_locate(Writer *writer, const Expr *expr);
// What the pointer points at, with its whole address in one register.
Place asm_pointee(Writer *writer, const Expr *pointer);
// A pointer's value: a generic address, or one in its own space.
Operand asm_pointer(Writer *writer, const Expr *pointer, bool as_generic);
// Gives the place the kind of address that this statement uses.
void asm_reach(Writer *writer, Place *place);
// An operand in brackets.
const char *asm_address(Writer *writer, const Place *place, uint32_t offset);

// memory.c
// To a register of `bits`, which may be wider than the scalar.
Operand asm_load_scalar(Writer *writer, Place place, Scalar scalar, unsigned bits, const char *into);
// These have an operand for each of the type's leaves.
Operand *asm_load(Writer *writer, Place place, const Type *type);
void asm_store(Writer *writer, Place place, const Type *type, const Operand *values);
// Stores it to local memory, and loads it again.
Operand asm_spilled(Writer *writer, Scalar scalar, Operand value, const char *into);

// values.c
// The result may be left in `into`, a register or NULL.
Operand asm_scalar(Writer *writer, const Expr *expr, const char *into);
Operand *asm_values(Writer *writer, const Expr *expr);
// A predicate that holds where the integer is not zero: a temporary, or a variable.
const char *asm_condition(Writer *writer, const Expr *expr);
// For ld, st and cvt, which cut a wider register themselves: the value before a plain narrowing.
const Expr *asm_uncut(const Writer *writer, const Expr *expr);

// templates.c
// Whether it is a cvt whose registers may be wider than its types.
bool asm_is_plain_conversion(const char *instruction);
// With `as_predicate`, the result may be one.
Operand asm_operation(Writer *writer, const Expr *operation, const char *into, bool as_predicate);
Operand *asm_vector_operation(Writer *writer, const Expr *operation);

// fusions.c: operations that take their operands' instructions into their own. The text is NULL if this is
// none.
Operand asm_fused(Writer *writer, const Expr *operation, const char *into, bool as_predicate);

// assign.c
// `values` has an operand for each leaf of the target.
void asm_put(Writer *writer, const Expr *target, const Operand *values);
// The target's register if it is one, and else NULL.
const char *asm_register_of(Writer *writer, const Expr *target);
void asm_assign(Writer *writer, const Stmt *stmt);

// atomics.c
// Such as "min.s32" or "xor.b64".
const char *asm_fold(Writer *writer, OpId op, Scalar scalar);
void asm_atomic(Writer *writer, const Stmt *stmt);
void asm_fetch(Writer *writer, const Stmt *stmt);

// threads.c
void asm_barrier(Writer *writer, const Stmt *stmt);
void asm_warp(Writer *writer, const Stmt *stmt);

// tensor.c
void asm_instruction(Writer *writer, const Stmt *stmt);

// calls.c
// The function's head, and the lines that take its parameters.
const char *asm_helper_head(Writer *writer);
// Whether the helper takes the parameter in a register.
bool asm_takes_register(const Writer *writer, const Function *helper, const Var *param);
// Whether all its parameters and its result are registers, so that it may be called under a guard.
bool asm_has_only_registers(const Writer *writer, const Function *helper);
void asm_call(Writer *writer, const Stmt *stmt);
void asm_return(Writer *writer, const Stmt *stmt);

// control.c
void asm_block(Writer *writer, const Block *block);

// module.c
void asm_print(Printer *printer);
