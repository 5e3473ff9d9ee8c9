// Warp shuffles, votes and reductions, where the whole group or the lanes of a mask are known to arrive
// together.
#include "gen/generate/generator.h"

static void draw_shuffle(Generator *g, Stmt *stmt) {
    Kernel *kernel = g->kernel;
    Scalar scalar = pick_scalar(g);
    stmt->value = make_expr(g, type_scalar(scalar_bits(scalar) < 32 ? SCALAR_I32 : scalar), below(g, 3));
    stmt->width = (uint8_t)(chance(g, 65) ? WARP_SIZE : 2u << below(g, 4));
    Expr *operand = expr_u32(kernel, chance(g, 60) ? 1u << below(g, 5) : below(g, WARP_SIZE));
    if (chance(g, stmt->warp == WARP_SHUFFLE ? 60 : 20))
        operand = expr_binary(kernel, OP_AND, make_expr(g, operand->type, below(g, 2)),
                              expr_u32(kernel, WARP_SIZE - 1));
    LIST_PUSH(kernel->arena, &stmt->args, g->scope.mask ? confine_to_mask(g, stmt, operand) : operand);
}

static void draw_reduction(Generator *g, Stmt *stmt) {
    static const OpId ops[] = {OP_ADD, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR};
    uint32_t choice = below(g, COUNT_OF(ops));
    stmt->op = ops[choice];
    Scalar scalar = choice < 3 && chance(g, 50) ? SCALAR_I32 : SCALAR_U32;
    stmt->value = make_expr(g, type_scalar(scalar), below(g, 3));
}

bool make_warp_operation(Generator *g, Block *block) {
    if (!g->scope.convergent && !g->scope.mask)
        return false;
    Kernel *kernel = g->kernel;
    Stmt *stmt = stmt_new(kernel, STMT_WARP);
    uint32_t offers = g->recipe->capabilities;
    stmt->warp = (WarpKind)below(g, !(offers & CAPABILITY_WARP_MATCH)    ? WARP_MATCH
                                    : !(offers & CAPABILITY_WARP_REDUCE) ? WARP_REDUCE
                                                                         : WARP_KIND_COUNT);
    const Type *result =
        type_scalar(stmt->warp == WARP_ANY || stmt->warp == WARP_ALL ? SCALAR_I32 : SCALAR_U32);
    if (stmt->warp <= WARP_SHUFFLE_XOR) {
        draw_shuffle(g, stmt);
        result = stmt->value->type;
    } else if (stmt->warp == WARP_REDUCE) {
        draw_reduction(g, stmt);
        result = stmt->value->type;
    } else if (stmt->warp == WARP_MATCH) {
        const Type *type = type_scalar(SCALAR_I32 + below(g, uses(g, FEATURE_INT64) ? 4 : 2));
        stmt->value = make_expr(g, type, below(g, 3));
    } else {
        stmt->value = make_condition(g, below(g, 2));
    }
    if (g->scope.mask)
        LIST_PUSH(kernel->arena, &stmt->args, again(g, g->scope.mask));
    Var *var = new_local(g, result);
    stmt->target = expr_var(kernel, var);
    add_tunable(g, block, stmt, TUNE_VALUE);
    g->favourites[0] = var;
    Expr *use = make_expr(g, result, below(g, 2));
    keep(g, block, chance(g, 50) ? expr_var(kernel, var) : blend(g, use, expr_var(kernel, var)));
    return true;
}
