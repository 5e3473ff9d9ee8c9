#include "gen/ir/walk.h"

void walk_expr(const Walker *walker, Expr **slot) {
    if (!*slot || !walker->expr)
        return;
    walker->expr(walker->context, slot);
    LIST_EACH(arg, &(*slot)->args)
        walk_expr(walker, arg);
}

void walk_stmt(const Walker *walker, Stmt *stmt) {
    if (walker->stmt)
        walker->stmt(walker->context, stmt);
    walk_expr(walker, &stmt->target);
    walk_expr(walker, &stmt->value);
    LIST_EACH(arg, &stmt->args)
        walk_expr(walker, arg);
    walk_block(walker, &stmt->body);
    walk_block(walker, &stmt->other);
}

void walk_block(const Walker *walker, const Block *block) {
    LIST_EACH(stmt, block)
        walk_stmt(walker, *stmt);
}

void walk_kernel(const Walker *walker, const Kernel *kernel) {
    LIST_EACH(helper, &kernel->helpers)
        walk_block(walker, &(*helper)->body);
    walk_block(walker, &kernel->entry->body);
}

static bool block_remove(Block *block, const Stmt *stmt) {
    for (size_t i = 0; i < block->count; i++) {
        Stmt *each = block->items[i];
        if (each == stmt) {
            LIST_REMOVE(block, i, 1);
            return true;
        }
        if (block_remove(&each->body, stmt) || block_remove(&each->other, stmt))
            return true;
    }
    return false;
}

bool kernel_remove_stmt(Kernel *kernel, const Stmt *stmt) {
    LIST_EACH(helper, &kernel->helpers) {
        if (block_remove(&(*helper)->body, stmt))
            return true;
    }
    return block_remove(&kernel->entry->body, stmt);
}
