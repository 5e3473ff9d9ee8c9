// Paths that these inputs never take, and that print, trap or never end: how a kernel reports an error.
#include "gen/generate/generator.h"

// A test of a value against a constant, which tuning then picks so that all threads go one way.
static Expr *make_check(Generator *g, bool holds) {
    static const OpId tests[][2] = {{OP_EQ, OP_NE}, {OP_GT, OP_LE}, {OP_LT, OP_GE}};
    const Type *type = type_scalar(pick_integer(g));
    Expr *value = make_expr(g, type, below(g, 2));
    // Tuning sees only the first round, and a later one would often pass its bound.
    size_t test = g->scope.rounds > 1 && chance(g, 70) ? 0 : below(g, COUNT_OF(tests));
    return expr_binary(g->kernel, tests[test][holds], value, make_constant(g, type));
}

static void add_print(Generator *g, Block *block) {
    Stmt *print = stmt_new(g->kernel, STMT_PRINT);
    for (uint32_t left = below(g, 4); left > 0; left--) {
        const Type *type = type_scalar(pick_integer(g));
        LIST_PUSH(g->kernel->arena, &print->args, make_expr(g, type, below(g, 2)));
    }
    block_add(g->kernel, block, print);
}

static void add_last_words(Generator *g, Block *block, bool must_print) {
    if (chance(g, 30) && g->scope.depth <= g->policy.nesting)
        make_statements(g, block, between(g, 1, 2));
    if (uses(g, FEATURE_PRINTF) && (must_print || chance(g, 50)))
        add_print(g, block);
}

// Its condition is a constant, so C11 lets no compiler assume that it ends (6.8.5). C++ does, but only of a
// loop that a thread enters.
static void add_endless_loop(Generator *g, Block *block) {
    Stmt *loop = stmt_new(g->kernel, STMT_LOOP);
    loop->value = expr_u32(g->kernel, 1);
    block_add(g->kernel, block, loop);
    Scope outer = enter_block(g, false);
    g->scope.can_break = g->scope.can_continue = g->scope.can_return = false;
    g->scope.label = NO_LABEL;
    add_last_words(g, &loop->body, false);
    leave_block(g, &loop->body, &outer);
}

static void add_check(Generator *g, Block *block) {
    bool traps = uses(g, FEATURE_TRAP) && (!uses(g, FEATURE_ENDLESS) || chance(g, 50));
    bool asserts = traps && chance(g, 50);
    Stmt *check = stmt_new(g->kernel, asserts ? STMT_TRAP : STMT_IF);
    check->value = make_check(g, asserts);
    add_tunable(g, block, check, asserts ? TUNE_ALWAYS : TUNE_NEVER);
    if (asserts)
        return;
    Scope outer = enter_block(g, false);
    g->scope.is_dead = true;
    add_last_words(g, &check->body, !traps && !uses(g, FEATURE_ENDLESS));
    if (traps)
        block_add(g->kernel, &check->body, stmt_new(g->kernel, STMT_TRAP));
    else if (uses(g, FEATURE_ENDLESS))
        add_endless_loop(g, &check->body);
    leave_block(g, &check->body, &outer);
}

// A check is often left to some of the threads, or goes over many values.
static void add_nested_check(Generator *g, Block *block, unsigned levels) {
    if (!levels) {
        add_check(g, block);
        return;
    }
    Scope outer;
    Stmt *around;
    if (has_room_for_loop(g) && chance(g, 50)) {
        around = enter_loop(g, block, false, &outer);
    } else {
        around = add_divergent_if(g, block);
        outer = enter_block(g, false);
    }
    add_nested_check(g, &around->body, levels - 1);
    leave_block(g, &around->body, &outer);
}

bool make_untaken_path(Generator *g, Block *block) {
    if (g->scope.is_dead)
        return false;
    add_nested_check(g, block, g->scope.depth < g->policy.nesting ? below(g, 3) : 0);
    return true;
}
