// Visits every node of a tree, parents first, in the order of the source.
#pragma once

#include "gen/ir/ir.h"

// Either callback may be NULL. The expression callback may replace the node through its slot; the walk goes
// on into the new one. Neither may add or remove statements.
typedef struct {
    void (*stmt)(void *context, Stmt *stmt);
    void (*expr)(void *context, Expr **slot);
    void *context;
} Walker;

void walk_expr(const Walker *walker, Expr **slot);
void walk_stmt(const Walker *walker, Stmt *stmt);
void walk_block(const Walker *walker, const Block *block);
// The helpers, then the entry. The initial values of constant memory are not visited.
void walk_kernel(const Walker *walker, const Kernel *kernel);

// Removes the statement from wherever it is. Returns false if the kernel does not hold it.
bool kernel_remove_stmt(Kernel *kernel, const Stmt *stmt);
