// What the parts of the checker share.
//
// Nothing about a node is trusted before it has been checked, so operands are checked before their user, and
// records and callees must be found in the kernel's lists before they are looked into.
#pragma once

#include "gen/check.h"
#include "util/address_map.h"

typedef struct {
    uint32_t depth, fields; // with those of the records inside
    bool has_constructor;   // it, or a record inside
} RecordFacts;

typedef struct {
    const Var *var;
    const Function *owner; // NULL for a global
} VarFacts;

typedef struct {
    const Kernel *kernel;
    Error *error;
    Arena arena;
    const Stmt *culprit;

    RecordFacts *records;
    size_t record_count; // how many have been checked
    VarFacts *vars;      // by id
    size_t bytes[SPACE_CONSTANT + 1];
    bool has_dynamic;

    AddressMap nodes; // those met

    const Function *function;
    size_t helper_count; // how many the function may call
    LIST_OF(uint32_t) labels;
    LIST_OF(const Stmt *) open_gotos;
} Checker;

// Returns from the calling function unless the rule holds.
#define RULE(checker, condition, ...)                                                                        \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return FAIL((checker)->error, __VA_ARGS__);                                                      \
    } while (0)

static inline bool type_is(const Type *type, Scalar scalar) {
    return type == type_scalar(scalar);
}

// kernel.c
bool check_node(Checker *checker, const void *node);

// types.c
bool check_records(Checker *checker);
bool check_type(Checker *checker, const Type *type);
bool type_holds_constructor(const Checker *checker, const Type *type);

// expr.c
bool check_expr(Checker *checker, const Expr *expr, unsigned depth);

// instruction.c
bool check_instruction(Checker *checker, const Stmt *stmt);

// stmt.c
bool check_body(Checker *checker, const Function *function);
