// The IR: one typed tree that prints in each dialect.
//
// Expressions have no side effects, and all their operands count as evaluated, both arms of a select too.
// Everything that has an effect is a statement. Types are exact: nothing converts by itself. A variable lives
// as long as its function's call, and starts unset. No node has two parents.
//
// The comments here are the rules that kernel_check enforces. Whether a kernel is also well defined on its
// inputs is the evaluator's question.
#pragma once

#include "gen/ops/modes.h"

enum { MAX_BLOCK_THREADS = 1024, MAX_THREADS = 4096, MAX_VARS = 4000, WARP_SIZE = 32 };

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;
typedef LIST_OF(Expr *) ExprList;
typedef LIST_OF(Stmt *) Block;

// How a variable is spelled. The meaning is the same, and a dialect that lacks a style prints it as plain.
typedef enum {
    VAR_PLAIN,
    VAR_BOOL,    // an i32 or an array of them, local or shared, that holds 0 or 1; its address is never taken
    VAR_DYNAMIC, // one shared array of a kernel: the launch gives its size
    VAR_LDG,     // `in`: its words are read through the read-only cache
    VAR_STYLE_COUNT
} VarStyle;

// Variables have no names: the printers and the text form name them by role and position.
typedef struct {
    uint32_t id; // unique in its kernel, and below var_ids
    const Type *type;
    Space space;
    bool is_volatile;  // shared, or a private scalar or array of scalars; its address is never taken
    bool is_restrict;  // a pointer parameter to private memory; or both `in` and `out`
    bool is_reference; // a pointer parameter that is never assigned: C++ prints it as a reference
    VarStyle style;
    Expr *initial; // constant memory only, and required there: constants in EXPR_BUILDs
} Var;
typedef LIST_OF(Var *) VarList;

typedef enum {
    THREAD_GLOBAL, // THREAD_GROUP * the threads of a group + THREAD_LOCAL
    THREAD_LOCAL,  // x + block[0] * (y + block[1] * z)
    THREAD_GROUP,  // likewise, in the grid
    THREAD_LOCAL_X,
    THREAD_LOCAL_Y,
    THREAD_LOCAL_Z,
    THREAD_GROUP_X,
    THREAD_GROUP_Y,
    THREAD_GROUP_Z,
    THREAD_BLOCK_X, // block[0], asked for at run time
    THREAD_QUERY_COUNT
} ThreadQuery;

typedef enum {
    EXPR_CONST,  // a scalar: `bits`
    EXPR_THREAD, // u32: the ThreadQuery `index`
    EXPR_OP,     // `op` on the args, lane by lane for vectors
    EXPR_BUILD, // a vector, struct or array from one arg a part; an array only inside a BUILD or as `initial`
    EXPR_SWIZZLE, // a vector of the `lanes` of the vector args[0]
    // A pointer to the place args[0]. It may move within the array that the place is an element of. The place
    // is not a lane, a span, an array, a pointer or volatile, and is not reached through a union member or a
    // view.
    EXPR_ADDRESS,
    EXPR_TEXTURE, // u32: word args[0] (i32) of the input, read through the texture unit; in the entry only

    // Places. They have a value, and can be stored to.
    EXPR_VAR,    // `var`
    EXPR_MEMBER, // field `index` of the record place args[0]
    EXPR_INDEX,  // element args[1] (any integer) of the array place args[0], or from the pointer args[0]
    EXPR_LANE,   // lane `index` of the vector args[0]; a place only if args[0] is one
    // The vector made of the scalar element args[0] (an EXPR_INDEX) and those after it: vload and vstore. It
    // takes the element's address, under the same rules as EXPR_ADDRESS, and has no lanes that are places.
    EXPR_SPAN,
    // The place args[0] through a pointer cast, as an array of numbers that is no larger. The place obeys the
    // rules of EXPR_ADDRESS, but may be an array, and has a portable layout. A view is only ever indexed.
    EXPR_VIEW,
} ExprKind;

struct Expr {
    ExprKind kind;
    const Type *type;
    ExprList args;
    uint64_t bits; // in the form of scalar_wrap
    Var *var;
    uint32_t index;
    uint8_t lanes[MAX_LANES];
    OpId op;
    uint8_t spelling; // the one preferred, among the op's; see expr_spelling
    bool guarded;     // the op is printed so that it is defined on every operand
};

typedef enum {
    WARP_SHUFFLE, // `value` (a scalar of 32 or 64 bits) of lane args[0] (u32) in a segment of `width` lanes
    WARP_SHUFFLE_UP,   // of the lane args[0] below; args[0] is under 32 in all four
    WARP_SHUFFLE_DOWN, // of the lane args[0] above
    WARP_SHUFFLE_XOR,  // of the lane whose number differs by the bits args[0]
    WARP_BALLOT,       // u32: the lanes where `value` (i32) is not zero
    WARP_ANY,          // i32
    WARP_ALL,          // i32
    WARP_MATCH,        // u32: the lanes whose `value` (i32, u32, i64 or u64) equals this one's
    WARP_REDUCE,       // `op` (add, min or max on i32; those, and, or, xor on u32) over `value`
    WARP_KIND_COUNT
} WarpKind;

// What a STMT_FETCH makes of the word that it finds.
typedef enum {
    FETCH_OP,       // the word `op` `value`, as in STMT_ATOMIC
    FETCH_LOOP,     // the same, or their product, by a compare-and-swap loop
    FETCH_BY_WARP,  // the same on 32 bits, but for sub and with no target: the active lanes combine theirs
                    // first
    FETCH_EXCHANGE, // `value`
    FETCH_COMPARE,  // `value` if the word equals args[1], else the word
    FETCH_KIND_COUNT
} FetchKind;

// How an assignment is printed as a part of the next statement. One that does not fit there stands alone.
typedef enum {
    EMBED_NONE,
    EMBED_COMMA,  // y = (x = a, x + b)
    EMBED_NESTED, // y = (x = a) + b
    EMBED_COUNT
} Embedding;

// What a group makes of its threads' values, which are integers, in the order of THREAD_LOCAL. The `op` of
// the first three is min, max, and, or or xor; or add on an unsigned type, or mul on u32 or u64.
typedef enum {
    GROUP_VOTE, // see STMT_BARRIER
    GROUP_REDUCE,
    GROUP_INCLUSIVE_SCAN,
    GROUP_EXCLUSIVE_SCAN, // the first thread gets the op's identity
    GROUP_BROADCAST,      // the value of thread `bits`, modulo the group's size
    GROUP_ANY,            // these three take and give an i32
    GROUP_ALL,
    GROUP_NONE,
    GROUP_ALGORITHM_COUNT
} GroupAlgorithm;

typedef enum {
    // `target` = `value`, of the same type, never an array. The target is a place, or a swizzle of distinct
    // lanes of a vector place. It is not in `in`, in constant memory, or behind a const pointer.
    STMT_ASSIGN,
    STMT_IF, // `body` where `value` (any integer) is not zero, else `other`
    // While `value` (any integer) is not zero: `body`, then `other`, which holds only assignments and is
    // where `continue` goes. With `tests_last` it is a do-while, and `other` is empty.
    STMT_LOOP,
    STMT_SWITCH, // on `value` (i32 or u32), as in C: `body` starts with a STMT_CASE, and falls through
    STMT_CASE,   // directly in a switch's body: `bits` (of the switch's type, distinct), or `is_default`
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, // with `value` if the function has a result
    STMT_GOTO,   // forward, to a later STMT_LABEL of this function; into loops and branches too, in some
                 // dialects
    STMT_LABEL,  // `label` is unique in its function
    // `target` = `callee`(`args`), or no target. The target is a private variable. The callee comes earlier
    // in the kernel's list, so nothing recurses.
    STMT_CALL,
    // Orders shared memory, and global memory too with `fences_global`. With a `value` (i32) it is a vote of
    // the group: `target` (a private i32) = the `op` (add, and or or) of whether each value is not zero.
    // With a `value` and another `algorithm` it is that one, which waits for the group but orders no memory.
    STMT_BARRIER,
    // `target` = `target` `op` `value`, atomically and wrapping, in shared or global memory. The op is add,
    // sub, and, or, xor, min or max, on i32 or u32; or, with HAS_WIDE_ATOMICS, any but sub on u64. The target
    // obeys the rules of EXPR_ADDRESS. With `by_subgroup` (add, min or max), each sub-group reduces its
    // values and one member does the atomic, so the whole group must be here with one target.
    STMT_ATOMIC,
    // `target` (a private variable) = the operation `warp` across the warp. The group has at most 32 threads
    // or a multiple of 32. One more arg (u32) is the mask of the lanes that take part with this one; without
    // it, all of a warp's threads do.
    STMT_WARP,
    // Waits for the lanes of the mask `value` (u32). With none, it waits for all of the warp's threads and
    // orders their accesses to memory.
    STMT_WARP_SYNC,
    // An atomic, `fetch`, on the word that args[0] points at, with the types and spaces of STMT_ATOMIC. If
    // `target` is a private variable, it gets the old word. If it is a place in the word's space, it is a
    // tally: the old and the new word are xored into it atomically. Along a chain of atomics all but the
    // first
    // and the last word cancel, so a tally uses every result, and yet does not depend on their order.
    STMT_FETCH,
    // No thread may run these two. A loop with a constant condition is the other path that never returns.
    STMT_TRAP,  // with a `value` (any integer) it is an assertion, which traps only where that is zero
    STMT_PRINT, // printf of `args` (integers)
    // Row `instruction` of gen/ops/tensor.def on `args`, with the modes `bits`. If the row has a result,
    // it goes to `target`, a private variable.
    STMT_INSTRUCTION,
} StmtKind;

typedef enum {
#define STYLE(id, ...) STYLE_##id,
#include "gen/ir/styles.def"
#undef STYLE
    STYLE_COUNT
} Style;

enum { UNROLL_FULL = 255 };

struct Stmt {
    StmtKind kind;
    Expr *target, *value;
    ExprList args;
    Block body, other;
    Function *callee;
    uint64_t bits;
    uint32_t label;
    uint32_t styles; // bit n stands for Style n
    OpId op;
    WarpKind warp;
    FetchKind fetch;
    GroupAlgorithm algorithm;
    Embedding embedding;
    uint8_t instruction;
    uint8_t width;  // shuffles: a power of two from 2 to 32
    uint8_t unroll; // loop: 0 for no pragma, a factor, or UNROLL_FULL
    bool tests_last, is_default, fences_global, by_subgroup;
    bool by_memcpy; // assignment of a record from a place that does not overlap the target: C++ calls memcpy
};

// How a helper is spelled. The meaning is the same, and a style that does not fit is printed as plain.
typedef enum {
    FUNCTION_PLAIN,
    FUNCTION_NOINLINE,
    FUNCTION_FORCE_INLINE,
    FUNCTION_TEMPLATE, // C++: a template over its first parameter's type
    FUNCTION_LAMBDA,   // C++: a lambda in its caller
    FUNCTION_MEMBER,   // C++: a member of the struct that its first parameter points at
    FUNCTION_OPERATOR, // C++: a member operator of that struct, or else a functor's operator()
    FUNCTION_STYLE_COUNT
} FunctionStyle;

// A helper sees its parameters, its locals and constant memory. The entry sees its locals and all the
// globals.
struct Function {
    const Type *result; // a number or a record; NULL for none
    VarList params;     // numbers, records and pointers
    VarList locals;
    Block body;
    FunctionStyle style;
};

// How a language with host code spells the kernel. The meaning is the same, and a style that does not fit is
// left out. With none, it is a lambda over an nd_range, which captures accessors.
typedef enum {
    KERNEL_FUNCTOR = 1 << 0,  // a named function object
    KERNEL_USM = 1 << 1,      // `in` and `out` are device pointers
    KERNEL_BUNDLE = 1 << 2,   // its arguments come in one struct
    KERNEL_TABLES = 1 << 3,   // constants that no helper reads are arguments
    KERNEL_RANGE = 1 << 4,    // the runtime chooses the groups, if the kernel has no use for them
    KERNEL_MARRAY = 1 << 5,   // vectors are marrays, if nothing looks at their bytes
    KERNEL_SCANS = 1 << 6,    // a sub-group finds its total by a scan
    KERNEL_SHUFFLES = 1 << 7, // or by shifts; with both, by an exclusive scan and a shuffle

    // In assembly, what the entry promises of its group.
    KERNEL_SIZED = 1 << 8,   // this size
    KERNEL_BOUNDED = 1 << 9, // no greater size

    // A free function with no host code. It is not the generator's choice, but what some targets need.
    KERNEL_FREE = 1 << 10,
} KernelStyle;
enum { HOST_STYLE_COUNT = 8, KERNEL_STYLE_COUNT = 11 };

typedef struct {
    Arena *arena; // holds all of the kernel
    uint32_t block[3], grid[3];
    LIST_OF(Type *) records; // each after those it contains
    // Global u32[rows][columns], printed as flat pointers. The generator gives each thread a row of each.
    // `in` is read-only, and `out` starts as zeros. They and their rows are only ever indexed.
    Var *in, *out;
    uint32_t *input;             // the words of `in`
    VarList globals;             // in shared and constant memory
    LIST_OF(Function *) helpers; // each after those it calls
    Function *entry;             // no parameters, no result
    uint32_t var_ids;
    uint32_t style; // KernelStyle
} Kernel;

// Gives `in` this shape. Words keep their row and column, and new ones are zero.
void kernel_resize_input(Kernel *kernel, uint32_t rows, uint32_t columns);
void kernel_resize_output(Kernel *kernel, uint32_t rows, uint32_t columns);
// A deep copy. Variables keep their ids, and lists their order.
Kernel *kernel_clone(Arena *arena, const Kernel *kernel);

uint32_t kernel_block_threads(const Kernel *kernel);
uint32_t kernel_threads(const Kernel *kernel);
size_t kernel_shared_bytes(const Kernel *kernel);
// Positions in the kernel's lists. They are the length of the list for what is not in it.
size_t record_position(const Kernel *kernel, const Type *record);
size_t helper_position(const Kernel *kernel, const Function *helper);

// The shape of `in` or `out`.
static inline uint32_t var_rows(const Var *var) {
    return var->type->count;
}

static inline uint32_t var_columns(const Var *var) {
    return var->type->element->count;
}

static inline bool stmt_is_algorithm(const Stmt *stmt) {
    return stmt->kind == STMT_BARRIER && stmt->value && stmt->algorithm != GROUP_VOTE;
}

// Of a STMT_WARP or a STMT_WARP_SYNC; NULL if the whole warp takes part.
Expr *stmt_warp_mask(const Stmt *stmt);
// Whether it is a loop with a constant condition and no jump in it, which no thread could leave.
bool stmt_is_endless(const Stmt *stmt);

bool expr_is_place(const Expr *expr);
// The variable that a place lies in, or the pointer variable that leads to it; NULL if there is neither.
Var *place_root(const Expr *place);
// Whether the path to it goes through a pointer.
bool place_is_indirect(const Expr *place);
Space place_space(const Expr *place);
// Whether the place is read-only: in `in`, in constant memory, or behind a const pointer.
bool place_is_const(const Kernel *kernel, const Expr *place);
// Whether the path to the place is free of lanes, spans, views, union members, and volatile and bool
// variables.
bool place_is_addressable(const Expr *place);
// The type that the letter T stands for in this operation's signature.
const Type *expr_operand_type(const Expr *operation);
bool expr_arg_is_modes(const Expr *expr, size_t arg);
// Its `m` operand, or 0 if it has none.
uint64_t expr_modes(const Expr *operation);
// The spelling that a printer uses for this operation, or NULL if the language has none. For a vector it is a
// native one if there is one, and else the scalar spelling to apply to each lane.
const Spelling *expr_spelling(const Expr *operation, Language language);
// The same tree, over the same variables.
bool expr_equal(const Expr *a, const Expr *b);
