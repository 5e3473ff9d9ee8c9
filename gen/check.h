// The checker: whether a tree obeys the rules of gen/ir/. What it accepts can be evaluated, written as text,
// and printed to source that compiles in each of kernel_traits().languages, of which there is at least one.
#pragma once

#include "gen/ir/ir.h"

enum {
    MAX_STMT_DEPTH = 48,
    MAX_EXPR_DEPTH = 60, // each level can open four brackets, and clang stops at 256
    MAX_TYPE_DEPTH = 8,
    MAX_NODES = 400000, // statements and expressions together
    MAX_RECORDS = 256,
    MAX_FIELDS = 64,
    MAX_HELPERS = 256,
    MAX_PARAMS = 32,
    MAX_BUFFER_WORDS = 1 << 20,   // of `in`, and of `out`
    MAX_PRIVATE_BYTES = 64 << 10, // the variables of all functions together, for one thread
    MAX_SHARED_BYTES = 32 << 10,  // the least that OpenCL promises
    MAX_CONSTANT_BYTES = 32 << 10,
};

// It takes any tree whose non-NULL pointers can be followed. The error names the rule and the function.
bool kernel_check(const Kernel *kernel, Error *error);
// The same. `culprit` becomes the statement at fault, or NULL if the fault is in a declaration.
bool kernel_check_located(const Kernel *kernel, const Stmt **culprit, Error *error);
