// Words for what is in a kernel, coarse enough to be the same in a reduced kernel and in the large ones that
// meet the same bug. Keys and cures are made of them.
#pragma once

#include "gen/features.h"
#include "triage/rewrite/survey.h"

// Constructs, the most telling first. Those from FACT_VOTE to FACT_BARRIER hold only in a kernel with a
// barrier.
typedef enum {
    FACT_ENDLESS,
    FACT_TRAP,
    FACT_PRINTF,
    FACT_INSTRUCTION,
    FACT_VOTE,
    FACT_RETURN_WITH_BARRIER,
    FACT_GOTO_WITH_BARRIER,
    FACT_BARRIER_IN_LOOP,
    FACT_BARRIER_IN_BRANCH,
    FACT_BARRIER_IN_HELPER,
    FACT_LOOP_WITH_BARRIER,
    FACT_BRANCH_WITH_BARRIER,
    FACT_BARRIER,
    FACT_MASK,
    FACT_WARP,
    FACT_ATOMIC,
    FACT_TEXTURE,
    FACT_PUN,
    FACT_STRUCT_COPY,
    FACT_CALL,
    FACT_SHARED,
    FACT_CONSTANT,
    FACT_VOLATILE,
    FACT_SPAN,
    FACT_BOOL,
    FACT_GOTO,
    FACT_SWITCH,
    FACT_LOOP,
    FACT_ARRAY,
    FACT_VECTOR,
    FACT_BRANCH,
    FACT_COUNT
} Fact;

typedef uint32_t FactSet; // bit n stands for Fact n

typedef struct {
    const char *name, *phrase;
    Feature feature;
} FactInfo;

const FactInfo *fact_info(Fact fact);
FactSet facts_of_node(const Survey *survey, size_t node, bool kernel_has_barrier);
FactSet facts_of(const Survey *survey);
// The one or two that a bucket's key names.
FactSet facts_that_matter(const Survey *survey);

// An operation and its width, as "neg.16" or "fma.f32". A conversion is "sext.16", "zext.8" (from so many
// bits) or "trunc.8" (to so many). NULL for any other expression, and for a cast that changes no bits.
const char *shape_of_operation(Arena *arena, const Expr *expr);
// Whether the operation is one that a reduced kernel holds for want of any other: an addition or a
// conversion.
bool operation_is_filler(const Expr *expr);
// What makes the value, seen through variables: operations, "const", "input", "load.shared" and so on.
StringList shapes_of_producers(Arena *arena, const Survey *survey, const Expr *value);
// What takes the node's value: an operation, "index.shared", "store.private", "loop" and so on. NULL if it
// only goes to a variable or to the output.
const char *shape_of_consumer(Arena *arena, const Survey *survey, size_t node);
// "loop", "if", "return" and so on, with ".barrier" for a statement around one.
const char *shape_of_statement(Arena *arena, const Survey *survey, size_t node);
