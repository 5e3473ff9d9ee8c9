// Chooses among the kinds of statement, and writes the plain ones.
#include "gen/generate/generator.h"

void add_tunable(Generator *g, Block *block, Stmt *stmt, TuneGoal goal) {
    block_add(g->kernel, block, stmt);
    LIST_PUSH(g->kernel->arena, &g->tunables, (Tunable){stmt, goal});
}

void add_assignment(Generator *g, Block *block, Expr *target, Expr *value) {
    add_tunable(g, block, stmt_assign(g->kernel, target, value), TUNE_VALUE);
}

// Results can go straight to the output where they are computed at most once.
static bool can_observe(const Generator *g) {
    return in_entry(g) && g->scope.rounds == 1 && !g->scope.is_dead;
}

static void assign_target(Generator *g, Block *block, size_t target, Expr *value) {
    Scope *scope = &g->scope;
    Var *var = scope->targets.items[target];
    // Inside a loop, the last round would hide the others.
    if (scope->unread >> target & 1 || (scope->rounds > 1 && chance(g, g->policy.carries)))
        value = blend(g, expr_var(g->kernel, var), value);
    add_assignment(g, block, expr_var(g->kernel, var), coerce(g, var->type->scalar, value));
    scope->unread |= 1ULL << target;
}

void keep(Generator *g, Block *block, Expr *value) {
    const VarList *targets = &g->scope.targets;
    if (can_observe(g) && chance(g, g->policy.observed)) {
        output_scalar(g, block, value);
        return;
    }
    size_t target = below(g, targets->count);
    for (int tries = 0;
         tries < 3 && scalar_bits(targets->items[target]->type->scalar) < scalar_bits(value->type->scalar);
         tries++)
        target = below(g, targets->count);
    assign_target(g, block, target, value);
}

static bool make_assignment(Generator *g, Block *block) {
    if (can_observe(g) && chance(g, g->policy.observed)) {
        output_scalar(g, block, make_value(g, type_scalar(pick_scalar(g))));
        return true;
    }
    size_t target = below(g, g->scope.targets.count);
    if (g->scope.unread >> target & 1)
        target = below(g, g->scope.targets.count);
    // A recurrence, or an update that a branch makes conditional.
    if (g->scope.depth > 0 && chance(g, 50))
        g->favourites[0] = g->favourites[1] = g->scope.targets.items[target];
    assign_target(g, block, target, make_value(g, g->scope.targets.items[target]->type));
    return true;
}

// A new variable that the next few statements use, so that a value has several users.
static bool make_temporary(Generator *g, Block *block) {
    if (g->scope.label != NO_LABEL || g->budget < 2)
        return false;
    const Type *type = type_scalar(pick_scalar(g));
    Expr *value = make_expr(g, type, between(g, 1, 2));
    Var *var = new_local(g, type);
    add_assignment(g, block, expr_var(g->kernel, var), value);
    for (uint32_t users = between(g, 1, 3); users > 0; users--, g->budget--) {
        g->favourites[0] = g->favourites[1] = var;
        const Type *wanted = type_scalar(pick_scalar(g));
        Expr *use = make_expr(g, wanted, between(g, 1, 2));
        keep(g, block, users == 1 ? blend(g, use, expr_var(g->kernel, var)) : use);
    }
    forget_favourites(g);
    return true;
}

// A statement that belongs to two features has a row for each.
static const struct {
    StmtMaker *make;
    Feature feature;
    uint32_t weight;
} makers[] = {
    {make_store, FEATURE_STRUCT, 4},
    {make_store, FEATURE_ARRAY, 6},
    {make_store, FEATURE_UNION, 3},
    {make_store, FEATURE_POINTER, 3},
    {make_store, FEATURE_SHARED, 4},
    {make_store, FEATURE_GLOBAL, 3},
    {make_vector_statement, FEATURE_VECTOR, 14},
    {make_record_copy, FEATURE_STRUCT, 4},
    {make_record_copy, FEATURE_UNION, 2},
    {make_search_loop, FEATURE_STRUCT, 3},
    {make_lane_updates, FEATURE_PUN, 5},
    {make_lane_updates, FEATURE_VECTOR, 2},
    {make_byte_access, FEATURE_PUN, 2},
    {make_pointer_move, FEATURE_POINTER, 3},
    {make_if, FEATURE_BRANCH, 7},
    {make_switch, FEATURE_SWITCH, 3},
    {make_loop, FEATURE_LOOP, 5},
    {make_carried_loop, FEATURE_WIDEN, 2},
    {make_jump, FEATURE_JUMP, 8},
    {make_return, FEATURE_RETURN, 2},
    {make_goto, FEATURE_GOTO, 4},
    {make_dead_region, FEATURE_DEAD, 4},
    {make_dead_region, FEATURE_RETURN, 1},
    {make_call, FEATURE_CALL, 5},
    {make_barrier, FEATURE_BARRIER, 5},
    {make_exchange, FEATURE_BARRIER, 4},
    {make_reduction, FEATURE_BARRIER, 1},
    {make_atomic, FEATURE_ATOMIC, 6},
    {make_warp_operation, FEATURE_WARP, 7},
    {make_untaken_path, FEATURE_ENDLESS, 4},
    {make_untaken_path, FEATURE_TRAP, 4},
    {make_untaken_path, FEATURE_PRINTF, 2},
    {make_fetch, FEATURE_FETCH, 6},
    {make_masked_region, FEATURE_MASK, 5},
    {make_warp_sync, FEATURE_MASK, 2},
    {make_vote, FEATURE_VOTE, 5},
    {make_group_algorithm, FEATURE_GROUP, 9},
    {make_uncounted_loop, FEATURE_UNCOUNTED, 4},
    {make_flag_update, FEATURE_BOOL, 8},
    {make_product, FEATURE_MATRIX, 6},
    {make_matrix_move, FEATURE_MATRIX, 3},
    {make_pipeline, FEATURE_ASYNC, 5},
    {make_phase, FEATURE_MBARRIER, 10},
};

enum { ASSIGNMENT_WEIGHT = 55, TEMPORARY_WEIGHT = 8 };

static void make_statement(Generator *g, Block *block) {
    uint32_t weights[COUNT_OF(makers) + 2] = {[COUNT_OF(makers)] = TEMPORARY_WEIGHT, ASSIGNMENT_WEIGHT};
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        weights[i] = makers[i].weight * g->policy.emphasis[makers[i].feature];
    g->budget--;
    for (;;) {
        forget_favourites(g);
        size_t choice = pcg_weighted(&g->random, weights, COUNT_OF(weights));
        StmtMaker *make = choice < COUNT_OF(makers)    ? makers[choice].make
                          : choice == COUNT_OF(makers) ? make_temporary
                                                       : make_assignment;
        if (make(g, block))
            return;
        weights[choice] = 0;
    }
}

void make_statements(Generator *g, Block *block, uint32_t count) {
    // A nested block gets one statement even when the budget is spent.
    for (uint32_t made = 0; made < count && (made == 0 || g->budget > 0); made++) {
        if (g->scope.depth > 0 || !chance(g, g->policy.regions)) {
            make_statement(g, block);
            continue;
        }
        palette_narrow(&g->random, &g->scope.palette);
        for (uint32_t length = between(g, 2, 6); length > 0 && g->budget > 0; length--)
            make_statement(g, block);
        g->scope.palette = g->policy.palette;
    }
    forget_favourites(g);
}
