// Branches, switches, jumps, and regions that never run.
#include "gen/generate/generator.h"

#include "util/hash.h"

Scope enter_block(Generator *g, bool convergent) {
    Scope outer = g->scope;
    g->scope.depth++;
    g->scope.mask = NULL;
    g->scope.convergent = outer.convergent && convergent;
    return outer;
}

void leave_block(Generator *g, Block *block, const Scope *outer) {
    restore_pool_modes(g, block, outer);
    uint64_t unread = g->scope.unread;
    g->scope = *outer;
    g->scope.unread |= unread;
    forget_favourites(g);
}

static bool can_nest(const Generator *g) {
    return g->scope.depth < g->policy.nesting && g->budget > 0;
}

static void fill_block(Generator *g, Block *block, bool convergent, uint32_t most) {
    Scope outer = enter_block(g, convergent);
    make_statements(g, block, between(g, 1, most));
    leave_block(g, block, &outer);
}

Stmt *add_if(Generator *g, Block *block, Expr *condition) {
    Stmt *stmt = stmt_new(g->kernel, STMT_IF);
    stmt->value = condition;
    block_add(g->kernel, block, stmt);
    return stmt;
}

// As in `if (t < n)`: a guard on the thread's position, with a bound that the compiler may not know.
static Expr *make_thread_guard(Generator *g) {
    static const OpId comparisons[] = {OP_LT, OP_LT, OP_GE, OP_EQ, OP_NE};
    Kernel *kernel = g->kernel;
    uint32_t threads = kernel_block_threads(kernel);
    Expr *bound = chance(g, 50)
                      ? expr_u32(kernel, below(g, threads))
                      : expr_binary(kernel, OP_REM, make_uniform(g, false), expr_u32(kernel, threads));
    return expr_binary(kernel, PICK_FROM(g, comparisons), expr_thread(kernel, THREAD_LOCAL), bound);
}

Stmt *add_divergent_if(Generator *g, Block *block) {
    Stmt *stmt = stmt_new(g->kernel, STMT_IF);
    stmt->value =
        chance(g, uses(g, FEATURE_BARRIER) ? 30 : 8) ? make_thread_guard(g) : make_condition(g, below(g, 3));
    add_tunable(g, block, stmt, TUNE_VALUE);
    return stmt;
}

static bool wants_uniform_control(Generator *g) {
    return g->scope.convergent && chance(g, uses(g, FEATURE_BARRIER) || uses(g, FEATURE_WARP) ? 35 : 8);
}

bool make_if(Generator *g, Block *block) {
    if (!can_nest(g))
        return false;
    bool uniform = wants_uniform_control(g);
    Stmt *stmt = uniform ? stmt_new(g->kernel, STMT_IF) : add_divergent_if(g, block);
    if (uniform) {
        stmt->value = make_uniform(g, true);
        add_tunable(g, block, stmt, TUNE_USUALLY);
    }
    fill_block(g, &stmt->body, uniform, 4);
    if (chance(g, uniform ? 20 : 45))
        fill_block(g, &stmt->other, uniform, 3);
    return true;
}

bool make_switch(Generator *g, Block *block) {
    if (!can_nest(g))
        return false;
    Kernel *kernel = g->kernel;
    const Type *type = type_scalar(chance(g, 50) ? SCALAR_U32 : SCALAR_I32);
    uint32_t range = 4u << below(g, 3), cases = between(g, 2, MIN_OF(range, 7));
    uint64_t base = chance(g, 70) ? 0 : edge_value(&g->random, type->scalar), taken = 0;
    Stmt *stmt = stmt_new(kernel, STMT_SWITCH);
    stmt->value =
        expr_binary(kernel, OP_AND, make_expr(g, type, below(g, 2)), expr_const(kernel, type, range - 1));
    if (base)
        stmt->value = expr_binary(kernel, OP_ADD, stmt->value, expr_const(kernel, type, base));
    block_add(kernel, block, stmt);
    uint32_t default_at = below(g, cases + 2);
    for (uint32_t i = 0; i < cases; i++) {
        Stmt *label = stmt_new(kernel, STMT_CASE);
        uint32_t value = below(g, range);
        while (taken >> value & 1)
            value = (value + 1) % range;
        taken |= 1ULL << value;
        label->is_default = i == default_at;
        label->bits = label->is_default ? 0 : scalar_wrap(type->scalar, base + value);
        block_add(kernel, &stmt->body, label);
        if (i + 1 < cases && chance(g, 15))
            continue;
        Scope outer = enter_block(g, false);
        g->scope.can_break = true;
        make_statements(g, &stmt->body, between(g, 1, 2));
        leave_block(g, &stmt->body, &outer);
        if (chance(g, 70))
            block_add(kernel, &stmt->body, stmt_new(kernel, STMT_BREAK));
    }
    return true;
}

static void add_conditional_exit(Generator *g, Block *block, Stmt *exit, bool rarely) {
    Stmt *guard = add_divergent_if(g, block);
    // Tuning finds a constant that a few threads hold.
    if (rarely) {
        const Type *type = type_scalar(pick_integer(g));
        Expr *value = make_expr(g, type, below(g, 2));
        guard->value = spell_binary(g, OP_EQ, value, make_constant(g, value->type));
    }
    if (can_nest(g) && chance(g, 35))
        fill_block(g, &guard->body, false, 1);
    block_add(g->kernel, &guard->body, exit);
}

bool make_jump(Generator *g, Block *block) {
    bool continues = g->scope.can_continue && (!g->scope.can_break || chance(g, 45));
    if (!continues && !g->scope.can_break)
        return false;
    add_conditional_exit(g, block, stmt_new(g->kernel, continues ? STMT_CONTINUE : STMT_BREAK), false);
    return true;
}

static Stmt *return_statement(Generator *g) {
    const Type *result = g->scope.function->result;
    Stmt *stmt = stmt_new(g->kernel, STMT_RETURN);
    if (result)
        stmt->value = type_is_number(result) ? make_expr(g, result, 1) : pick_place_of_type(g, result, false);
    return result && !stmt->value ? NULL : stmt;
}

bool make_return(Generator *g, Block *block) {
    Stmt *stmt = g->scope.can_return ? return_statement(g) : NULL;
    // A thread that leaves the entry skips its outputs, so few should.
    if (stmt)
        add_conditional_exit(g, block, stmt, in_entry(g));
    return stmt;
}

static Stmt *labelled(Generator *g, StmtKind kind, uint32_t label) {
    Stmt *stmt = stmt_new(g->kernel, kind);
    stmt->label = label;
    return stmt;
}

// A loop or a branch with the label somewhere inside. `before` gets what must run ahead of any jump.
static void add_block_around_label(Generator *g, Block *block, Block *before, uint32_t label) {
    Scope outer;
    Stmt *stmt;
    if (has_room_for_loop(g) && chance(g, 65)) {
        stmt = enter_loop(g, before, false, &outer);
        before->count--;
        block_add(g->kernel, block, stmt);
    } else {
        stmt = add_divergent_if(g, block);
        outer = enter_block(g, false);
    }
    make_statements(g, &stmt->body, between(g, 1, 2));
    block_add(g->kernel, &stmt->body, labelled(g, STMT_LABEL, label));
    make_statements(g, &stmt->body, between(g, 1, 2));
    leave_block(g, &stmt->body, &outer);
}

bool make_goto(Generator *g, Block *block) {
    if (g->scope.label != NO_LABEL) {
        add_conditional_exit(g, block, labelled(g, STMT_GOTO, g->scope.label), false);
        return true;
    }
    if (!can_nest(g) || g->scope.is_dead)
        return false;
    uint32_t label = ++g->labels;
    Block region = {0};
    Scope outer = enter_block(g, false);
    add_conditional_exit(g, &region, labelled(g, STMT_GOTO, label), false);
    g->scope.label = label;
    make_statements(g, &region, between(g, 1, 3));
    g->scope.label = NO_LABEL;
    if (recipe_has(g->recipe, HAS_JUMPS_INTO_BLOCKS) && chance(g, 55))
        add_block_around_label(g, &region, block, label);
    else
        block_add(g->kernel, &region, labelled(g, STMT_LABEL, label));
    leave_block(g, &region, &outer);
    LIST_EACH(stmt, &region)
        block_add(g->kernel, block, *stmt);
    return true;
}

// False for every thread, which only the inputs show.
static Expr *make_false_condition(Generator *g) {
    Kernel *kernel = g->kernel;
    Expr *limit = expr_u32(kernel, between(g, SMALL_INPUT_LIMIT, 3 * SMALL_INPUT_LIMIT));
    Expr *row = chance(g, 50) ? expr_thread(kernel, THREAD_GLOBAL) : expr_u32(kernel, 0);
    Expr *small = expr_word(kernel, kernel->in, row, g->small_column);
    if (chance(g, 65))
        return expr_binary(kernel, chance(g, 70) ? OP_GT : OP_EQ, small, limit);
    small = expr_word(kernel, kernel->in, expr_u32(kernel, 0), g->small_column);
    Expr *bound = expr_binary(kernel, OP_ADD, small, expr_u32(kernel, kernel_block_threads(kernel)));
    return expr_binary(kernel, OP_GE, expr_thread(kernel, THREAD_LOCAL), bound);
}

static void fill_dead_region(Generator *g, Block *block) {
    Scope *scope = &g->scope;
    scope->depth++;
    scope->mask = NULL;
    scope->is_dead = scope->can_return = true;
    // What no thread reaches cannot diverge.
    scope->convergent = chance(g, 25);
    bool returns = uses(g, FEATURE_RETURN) && (!uses(g, FEATURE_DEAD) || chance(g, 50));
    g->budget = 4;
    if (!returns || (uses(g, FEATURE_DEAD) && chance(g, 50)))
        make_statements(g, block, between(g, 1, 4));
    if (returns)
        block_add(g->kernel, block, stmt_new(g->kernel, STMT_RETURN));
}

// The region has its own random stream and leaves no trace in the generator, so that a recipe's variants
// differ in nothing else.
bool make_dead_region(Generator *g, Block *block) {
    if (!in_entry(g) || g->scope.is_dead || g->scope.depth > g->policy.nesting)
        return false;
    Stmt *stmt = add_if(g, block, make_false_condition(g));
    uint64_t seed = pcg_next64(&g->random);
    Generator inner = *g;
    inner.random = pcg_seed(seed, hash_mix(g->recipe->variant));
    fill_dead_region(&inner, &stmt->body);
    return true;
}
