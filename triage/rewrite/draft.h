// A copy of a kernel that is being edited, and the rewrites that both the reducer and the cures make.
//
// Nodes are named by their numbers in the original. Several edits can be made to one draft if they go from
// the highest number down, so that children change before their parents. An edit may leave the draft broken
// or undefined: the checker and the evaluator have the last word.
#pragma once

#include "gen/ir/build.h"
#include "triage/rewrite/survey.h"

typedef struct {
    uint64_t identity;
    uint32_t *words; // one for each thread
} NewColumn;

typedef struct {
    Kernel *kernel;
    Survey survey;       // of the copy, before any edit
    const Trace *traces; // of the original, or NULL
    LIST_OF(NewColumn) new_columns;
    uint32_t labels; // above every label in use
} Draft;

Draft draft_open(Arena *arena, const Kernel *original, const Trace *traces);
// Adds the new input columns. Call it after the last edit.
void draft_close(Draft *draft);

static inline Node *draft_node(const Draft *draft, size_t node) {
    return &draft->survey.nodes.items[node];
}

// ---- Values (draft.c) ----

// An expression for the entry that reads `values`, laid out as in a Trace, from new input columns. Calls with
// the same values and the same `identity` share their columns.
Expr *draft_input(Draft *draft, const Type *type, const uint64_t *values, uint64_t identity);
// The value as another type, by the plainest means: integers convert, floats keep their bits, a vector gives
// its first lane and a scalar fills every lane. NULL unless both types are numbers, or they are equal.
Expr *expr_coerce(Kernel *kernel, Expr *value, const Type *type);
// Lane, element or field `part` of a value, and a place if the value can be stored to.
Expr *expr_piece(Kernel *kernel, Expr *whole, uint32_t part);

// ---- Statements (flow.c) ----

// Puts `with` in the place of a statement. Does nothing if an earlier edit took the statement away.
void draft_replace(Draft *draft, size_t node, Block with);
void draft_insert(Draft *draft, size_t node, Stmt *stmt, bool after);
// A loop becomes `times` copies of its body; a switch, with `times` 1, becomes its body.
void draft_unroll(Draft *draft, size_t node, size_t times);
// How often a loop's body ran each time that the loop did, rounded up.
size_t loop_trips(const Survey *survey, const Trace *traces, size_t node);
// A call becomes the body of its callee.
void draft_inline(Draft *draft, size_t node);
// An assignment of a whole struct or vector becomes one for each scalar in it.
void draft_split_copy(Draft *draft, size_t node);

// ---- Instructions (instructions.c) ----

// It becomes a plain statement on its operands, or nothing. An mbarrier's wait and its arrivals become a
// barrier.
void draft_bypass_instruction(Draft *draft, size_t node);
// Whether the other row does the like with the same result, so that only its operands need fitting.
bool instruction_can_become(const Stmt *stmt, unsigned other);
void draft_change_instruction(Draft *draft, size_t node, unsigned other);
