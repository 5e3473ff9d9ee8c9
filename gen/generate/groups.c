// Reductions, scans, broadcasts and votes over a whole group, where it is known to arrive together.
#include "gen/generate/generator.h"

bool make_group_algorithm(Generator *g, Block *block) {
    static const GroupAlgorithm algorithms[] = {GROUP_REDUCE,
                                                GROUP_REDUCE,
                                                GROUP_INCLUSIVE_SCAN,
                                                GROUP_INCLUSIVE_SCAN,
                                                GROUP_EXCLUSIVE_SCAN,
                                                GROUP_EXCLUSIVE_SCAN,
                                                GROUP_BROADCAST,
                                                GROUP_BROADCAST,
                                                GROUP_ANY,
                                                GROUP_ALL,
                                                GROUP_NONE};
    static const OpId ops[] = {OP_ADD, OP_ADD, OP_MUL, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR};
    if (!g->scope.convergent)
        return false;
    Kernel *kernel = g->kernel;
    Stmt *stmt = stmt_new(kernel, STMT_BARRIER);
    stmt->algorithm = PICK_FROM(g, algorithms);
    Scalar scalar = pick_integer(g);
    if (stmt->algorithm < GROUP_BROADCAST) {
        stmt->op = PICK_FROM(g, ops);
        if (stmt->op == OP_ADD || stmt->op == OP_MUL)
            scalar = scalar_integer(MAX_OF(scalar_bits(scalar), stmt->op == OP_MUL ? 32u : 8u), false);
    } else if (stmt->algorithm == GROUP_BROADCAST) {
        stmt->bits = below(g, kernel_block_threads(kernel));
    }
    stmt->value = stmt->algorithm < GROUP_ANY ? make_expr(g, type_scalar(scalar), below(g, 3))
                                              : make_condition(g, below(g, 2));
    Var *result = new_local(g, stmt->value->type);
    stmt->target = expr_var(kernel, result);
    add_tunable(g, block, stmt, TUNE_VALUE);
    if (stmt->algorithm != GROUP_INCLUSIVE_SCAN && stmt->algorithm != GROUP_EXCLUSIVE_SCAN)
        LIST_PUSH(kernel->arena, &g->scope.uniforms, result);
    keep(g, block, expr_var(kernel, result));
    return true;
}
