// A kernel's statements and expressions as one numbered list, parents first and in the order of the source.
// A clone has the same numbers, so what is learnt on a kernel can be applied to a copy of it.
#pragma once

#include "gen/eval/eval.h"
#include "util/address_map.h"

#define NO_NODE SIZE_MAX

typedef struct {
    Function *function;
    Block *block; // holds `stmt`
    Stmt *stmt;   // the node itself, or the statement that the expression belongs to
    Expr *expr;   // as surveyed; NULL for a statement
    Expr **slot;  // where the expression hangs
    size_t parent;
    size_t end;       // one past its last descendant
    bool is_value;    // read for its value: not a target, and not a step on the way to a place
    bool is_plumbing; // a step on the way to a plain word of `in` or `out`, or an operation's modes
} Node;

static inline const void *node_address(const Node *node) {
    return node->expr ? (const void *)node->expr : node->stmt;
}

typedef struct {
    const Kernel *kernel;
    LIST_OF(Node) nodes;
    AddressMap numbers; // by node_address
} Survey;

Survey survey_kernel(Arena *arena, const Kernel *kernel);
// The number of a Stmt or an Expr, or NO_NODE.
size_t survey_find(const Survey *survey, const void *node);
bool survey_reads_texture(const Survey *survey);

// What a node did when the kernel ran.
typedef struct {
    uint64_t runs;        // times that at least one thread reached it
    uint64_t thread_runs; // the same, summed over threads
    // For a number that was computed: each thread's last value, as values[lane * threads + thread]. Threads
    // that never came have the first value of the first that did.
    uint64_t *values;
    bool varies; // some thread saw two different values
} Trace;

// One for each node. The kernel must be well defined.
Trace *survey_trace(Arena *arena, const Survey *survey);

// Whether `expr` is buffer[row][column] with a constant column, which is then given unless `column` is NULL.
bool expr_is_word_of(const Expr *expr, const Var *buffer, uint32_t *column);
// Whether it is such a word of `in` or `out`, in a constant row or the thread's own.
bool expr_is_plain_word(const Kernel *kernel, const Expr *expr);
