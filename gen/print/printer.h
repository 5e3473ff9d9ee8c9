// What the parts of the printer and the dialects share.
//
// Functions are printed first, into `text`. They note the types and the support functions that they use, and
// file.c then puts just those in front. Expressions are built bottom up, as Code.
#pragma once

#include "gen/print/names.h"
#include "gen/print/print.h"

// From the tightest to the loosest.
typedef enum {
    BINDS_POSTFIX,
    BINDS_UNARY,
    BINDS_MULTIPLY,
    BINDS_ADD,
    BINDS_SHIFT,
    BINDS_COMPARE,
    BINDS_AND,
    BINDS_XOR,
    BINDS_OR,
    BINDS_LOGIC_AND,
    BINDS_LOGIC_OR,
    BINDS_CONDITIONAL,
    BINDS_NOTHING, // as a context: between commas or brackets
} Binding;

// A C expression. Converting it to `type` gives the IR's value, but C may have computed it in another type.
struct Code {
    const char *text;
    Binding binding;
    const Type *type, *c_type;
    bool is_wrapped; // it has the IR's value already, in `type` or in `type` as promoted
    bool is_narrow;  // C++ may leave it as a bool or a small integer, where C has an int
    bool is_literal; // an integer literal of the value `bits`
    uint64_t bits;
};

// A one-line function that the source needs.
typedef struct {
    const char *name, *result, *rest; // `rest` is the parameter list and the body
} Support;

// How a helper comes out, once its style is known to fit.
typedef struct {
    FunctionStyle style;
    const Type *owner;      // the struct that it is a member of, or NULL
    const char *symbol;     // of a member operator
    const Function *caller; // of a lambda
    bool takes_item;        // the dialect's item_param
} HelperForm;

typedef struct {
    bool is_used;
    const Stmt *at;     // the assignment that declares it; NULL for the top of its function
    bool is_loop_local; // `at` is the first clause of a `for`
    bool is_argument;   // a constant that the dialect's print_entry declares
} Declaration;

// The indices of a place, where they have to be computed ahead of it.
typedef LIST_OF(Code) CodeList;

// An atomic with a result, and the text of its operands.
struct Fetch {
    FetchKind kind;
    OpId op;
    const Type *type; // of the pointer
    const char *pointer, *value, *expected;
};

// An assignment that waits to be printed in the place of the expression `at`, or before it and a comma.
typedef struct {
    const Stmt *assignment;
    const Expr *at;
    Embedding embedding;
} Joint;

struct Printer {
    Arena *arena; // scratch
    Arena *result_arena;
    const Kernel *kernel;
    Language language;
    const Dialect *dialect;
    bool is_cxx;
    Printed *printed;

    const char **names;        // by variable id
    Declaration *declarations; // by variable id
    HelperForm *forms;         // by position

    Buffer text;
    uint32_t lines;
    const char *functions; // while the prelude is printed: all that follows it
    int indent;
    const Var *self; // the parameter that is `this` in the function being printed
    Joint joint;
    CodeList *hoisted; // if set, the indices of a place go here, and are printed as at0, at1...

    uint32_t lanes_used[SCALAR_COUNT]; // bit n: the type of n lanes
    LIST_OF(Support) support;
    ScalarSet results_used[OP_COUNT];
    size_t dynamic_shared; // bytes
    bool may_fuse, uses_texture, uses_subgroups;
};

#define FORMAT(printer, ...) arena_format((printer)->arena, __VA_ARGS__)

// text.c
void printer_line(Printer *printer, const char *format, ...) PRINTF_LIKE(2, 3);
const char *printer_join(Printer *printer, const StringList *items, const char *separator);
// Adds a support function unless it is there already. Its name is `stem`, numbered if that is taken.
size_t printer_support(Printer *printer, const char *stem, const char *result, const char *rest);
// Likewise, and returns a call of it.
const char *printer_call(Printer *printer, const char *stem, const char *result, const char *rest,
                         const char *arguments);

// types.c
// Of a number or a record.
const char *type_text(Printer *printer, const Type *type);
// As the IR's text form spells a number type, such as u32x4.
const char *type_tag(Printer *printer, const Type *type);
// What comes before the `*` of a pointer.
const char *pointee_text(Printer *printer, const char *element, Space space, bool is_const);
// `base` stands for the type that is left when arrays and the pointer are taken off; NULL for its own name.
const char *declarator_text(Printer *printer, const Type *type, const char *base, const char *name);
const char *alignment_text(Printer *printer, size_t alignment);
const char *lane_text(const Type *vector, uint32_t lane);
const Type *type_innermost(const Type *type);
// The typedefs and vector structs that were used.
void types_define(Printer *printer);

// records.c
bool record_is_template(const Printer *printer, const Type *record);
bool record_has_subscript(const Printer *printer, const Type *record);
bool record_has_constructor(const Printer *printer, const Type *record);
void records_define(Printer *printer);

// code.c
Code code_of(const char *text, Binding binding, const Type *type);
Code code_literal(Printer *printer, const Type *type, uint64_t bits);
// An integer literal with no suffix, where it fits an int; else the same code.
Code code_bare(Printer *printer, Code code);
// The IR's value in its type or in that type as promoted.
Code code_wrapped(Printer *printer, Code code);
// The IR's value in exactly its type.
Code code_exact(Printer *printer, Code code);
Code code_convert(Printer *printer, Code code, const Type *to);
// A list of the lanes. `convert` is applied to those that are no literals.
const char *lanes_text(Printer *printer, const Code *lanes, uint32_t count, Code (*convert)(Printer *, Code));
Code code_lane(Printer *printer, Code vector, uint32_t lane);
// The text, in parentheses if an operator that binds as `context` needs them or reads better with them.
const char *code_within(Printer *printer, Code code, Binding context, bool is_left);

// spelling.c
Code operation_code(Printer *printer, const Expr *operation);
// Such as "=r"(x), for the mode "=".
const char *asm_operand(Printer *printer, const char *mode, Code code);
// The `+` of `a + b` if the operation is printed as just that, and C has `+=`; else NULL.
const char *operation_compound_symbol(Printer *printer, const Expr *operation);

// expr.c
Code expr_code(Printer *printer, const Expr *expr);
// For a context that converts to the expression's type by itself.
const char *expr_assigned(Printer *printer, const Expr *expr);
const char *expr_initialiser(Printer *printer, const Expr *expr);
Code address_code(Printer *printer, const Expr *place);
// What a pointer points at.
Code pointee_code(Printer *printer, const Expr *pointer);
// The store of `value` to a span or a swizzle.
const char *vector_store_text(Printer *printer, const Expr *target, const char *value);

// threads.c
const char *thread_name(const Printer *printer, ThreadQuery query);
// Whether the function itself needs the rest of its group: at a barrier, or in a collective operation.
bool function_cooperates(const Function *function);
bool function_asks_thread(const Function *function);
void threads_declare(Printer *printer, const Function *function);

// scopes.c
// Fills in the declarations of the function's locals.
void scopes_plan(Printer *printer, const Function *function);
// Whether statement `at` of the block sets a variable that the loop right after it steps.
bool block_starts_loop(const Block *block, size_t at);

// stmt.c
const char *assignment_text(Printer *printer, const Stmt *stmt);
void block_print(Printer *printer, const Block *block);

// embed.c
// Empty if the statement is to stand alone.
Joint joint_of(const Printer *printer, const Stmt *assignment, const Stmt *next);
// Takes the printer's joint.
Code joint_code(Printer *printer);

// fetch.c
// A call, which gives the old word unless it has a tally.
const char *fetch_text(Printer *printer, const Stmt *stmt);

// instruction.c
const char *instruction_call(Printer *printer, const Stmt *stmt);

// function.c
void functions_plan(Printer *printer);
// The declarations of the record's member functions.
void members_declare(Printer *printer, const Type *record);
const char *call_text(Printer *printer, const Stmt *call);
const char *var_declaration(Printer *printer, const Var *var);
void function_body_print(Printer *printer, const Function *function, const Var *self);
void functions_print(Printer *printer);
