// Atomics. Threads that meet at a word do one operation on it, and a result is kept only by a thread that has
// the word to itself, or in a tally.
#include "gen/generate/generator.h"

static OpId draw_op(Generator *g) {
    static const OpId ops[] = {OP_ADD, OP_ADD, OP_ADD, OP_SUB, OP_XOR, OP_AND, OP_OR, OP_MIN, OP_MAX};
    return PICK_FROM(g, ops);
}

// `out` starts as zeros, where some operations would do nothing.
static OpId lively_on_zero(OpId op) {
    return op == OP_AND || op == OP_MIN ? OP_ADD : op;
}

static bool suits_atomics(Generator *g, const Pool *pool, bool may_be_wide) {
    const Expr *slot = pool ? pool_own_slot(g, pool) : NULL;
    return slot && type_is_integer(slot->type) && place_is_addressable(slot) &&
           (scalar_bits(slot->type->scalar) == 32 || (may_be_wide && slot->type->scalar == SCALAR_U64));
}

static bool can_add_column(const Generator *g) {
    return in_entry(g) && !g->scope.is_dead;
}

static Stmt *fetch_new(Generator *g, FetchKind kind, OpId op, Expr *word, Expr *value) {
    Stmt *stmt = stmt_new(g->kernel, STMT_FETCH);
    bool lacks_op = op == OP_SUB && word->type->scalar == SCALAR_U64;
    stmt->fetch = kind == FETCH_OP && lacks_op ? FETCH_LOOP : kind;
    stmt->op = kind < FETCH_EXCHANGE ? op : 0;
    stmt->value = value;
    LIST_PUSH(g->kernel->arena, &stmt->args, expr_address(g->kernel, word, false));
    return stmt;
}

// In one of the forms that have no result, and so mix freely.
static Stmt *update_new(Generator *g, OpId op, Expr *word, bool by_subgroup) {
    Expr *value = make_expr(g, word->type, below(g, 3));
    if (uses(g, FEATURE_FETCH) && !by_subgroup && chance(g, 50)) {
        bool by_warp = uses(g, FEATURE_MASK) && g->recipe->capabilities & CAPABILITY_WARP_REDUCE &&
                       op != OP_SUB && chance(g, 70);
        return fetch_new(g, by_warp ? FETCH_BY_WARP : FETCH_LOOP, op, word, value);
    }
    Stmt *stmt = stmt_new(g->kernel, STMT_ATOMIC);
    *stmt = (Stmt){.kind = STMT_ATOMIC, .op = op, .target = word, .value = value, .by_subgroup = by_subgroup};
    return stmt;
}

bool make_atomic(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    Pool *pool = pick_pool(g);
    OpId op = draw_op(g);
    bool pool_suits = suits_atomics(g, pool, false);
    if (pool_suits && pool->mode != POOL_ATOMIC && can_synchronise(g)) {
        switch_pool_mode(g, block, pool, POOL_ATOMIC);
        pool->atomic = op;
    }
    if (pool_suits && pool->mode == POOL_ATOMIC) {
        op = pool->atomic;
        bool by_subgroup = uses(g, FEATURE_SUBGROUP) && g->scope.convergent &&
                           (op == OP_ADD || op == OP_MIN || op == OP_MAX);
        Expr *index =
            by_subgroup ? expr_u32(kernel, below(g, kernel_block_threads(kernel))) : any_slot_index(g);
        block_add(kernel, block, update_new(g, op, pool_slot(g, pool, index), by_subgroup));
        return true;
    }
    if (!can_add_column(g))
        return false;
    // A column of the output that all groups update and nothing reads.
    Expr *row = make_index(g, kernel_threads(kernel));
    Expr *word = expr_word(kernel, kernel->out, row, g->out_columns++);
    block_add(kernel, block, update_new(g, lively_on_zero(op), word, false));
    return true;
}

// An exchange commutes only with its exact like, so where threads meet its operands are constants.
static Stmt *draw_fetch(Generator *g, Expr *word, bool is_contended) {
    static const FetchKind kinds[] = {FETCH_OP,   FETCH_OP,       FETCH_OP,
                                      FETCH_LOOP, FETCH_EXCHANGE, FETCH_COMPARE};
    FetchKind kind = PICK_FROM(g, kinds);
    OpId op = kind == FETCH_LOOP && chance(g, 25) ? OP_MUL : draw_op(g);
    bool is_constant = (is_contended && kind >= FETCH_EXCHANGE) || chance(g, 25);
    Expr *value = is_constant ? make_constant(g, word->type) : make_expr(g, word->type, below(g, 3));
    Stmt *stmt = fetch_new(g, kind, place_space(word) == SPACE_GLOBAL ? lively_on_zero(op) : op, word, value);
    if (kind != FETCH_COMPARE)
        return stmt;
    // Some threads expect the right word, and some do not.
    Expr *expected = expr_const(g->kernel, word->type, 0);
    if (!is_contended)
        expected =
            spell_binary(g, OP_XOR, again(g, word), coerce(g, word->type->scalar, make_condition(g, 0)));
    LIST_PUSH(g->kernel->arena, &stmt->args, expected);
    return stmt;
}

// From a guess, until the word was as expected. Alone at the word, a thread needs at most two rounds, so the
// new word may be any function of the old.
static void add_swap_loop(Generator *g, Block *block, Expr *word, Var *old) {
    Kernel *kernel = g->kernel;
    set_variable(g, block, old, make_expr(g, old->type, 0));
    Stmt *loop = stmt_new(kernel, STMT_LOOP);
    loop->tests_last = true;
    block_add(kernel, block, loop);
    Var *assumed = declare_local(g, &loop->body, expr_var(kernel, old));
    Expr *value = blend(g, expr_var(kernel, assumed), make_expr(g, old->type, between(g, 1, 2)));
    Stmt *swap = fetch_new(g, FETCH_COMPARE, 0, word, value);
    LIST_PUSH(kernel->arena, &swap->args, expr_var(kernel, assumed));
    swap->target = expr_var(kernel, old);
    block_add(kernel, &loop->body, swap);
    loop->value = expr_binary(kernel, OP_NE, expr_var(kernel, old), expr_var(kernel, assumed));
}

static void add_own_fetch(Generator *g, Block *block, Expr *word) {
    Var *old = new_local(g, word->type);
    if (chance(g, 25) && !avoids(g, FEATURE_UNCOUNTED) && !avoids(g, FEATURE_LOOP)) {
        add_swap_loop(g, block, word, old);
    } else {
        Stmt *stmt = draw_fetch(g, word, false);
        stmt->target = expr_var(g->kernel, old);
        block_add(g->kernel, block, stmt);
    }
    keep(g, block, expr_var(g->kernel, old));
}

// Often at one word for all, where a compiler may do one atomic for a warp and work the results out itself.
static Expr *draw_meeting_place(Generator *g, uint32_t count) {
    Kernel *kernel = g->kernel;
    if (chance(g, 50))
        return expr_u32(kernel, below(g, count));
    Expr *index = make_expr(g, type_scalar(SCALAR_U32), 0);
    return expr_binary(kernel, OP_REM, index, expr_u32(kernel, between(g, 1, MIN_OF(count, 8))));
}

static void add_tallied_fetch(Generator *g, Block *block, Expr *word, Expr *tally) {
    if (!avoids(g, FEATURE_BRANCH) && chance(g, 40))
        block = &add_divergent_if(g, block)->body;
    Stmt *stmt = draw_fetch(g, word, true);
    stmt->target = tally;
    block_add(g->kernel, block, stmt);
}

// The pool's lower half holds the words, and its upper half their tallies.
static void add_contest(Generator *g, Block *block, Pool *pool) {
    Kernel *kernel = g->kernel;
    uint32_t half = kernel_block_threads(kernel) / 2;
    add_barrier(g, block);
    pool->mode = POOL_ATOMIC;
    Expr *index = draw_meeting_place(g, half);
    Expr *tally = pool_slot(g, pool, expr_binary(kernel, OP_ADD, again(g, index), expr_u32(kernel, half)));
    add_tallied_fetch(g, block, pool_slot(g, pool, index), tally);
    switch_pool_mode(g, block, pool, chance(g, 50) ? POOL_OWN : POOL_READ);
}

bool make_fetch(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    Pool *pool = pick_pool(g);
    bool is_contended = chance(g, 45);
    bool pool_suits = suits_atomics(g, pool, recipe_has(g->recipe, HAS_WIDE_ATOMICS)) && chance(g, 75);
    if (pool_suits && is_contended && can_synchronise(g) && kernel_block_threads(kernel) > 1) {
        add_contest(g, block, pool);
    } else if (pool_suits && (pool->mode == POOL_OWN || can_synchronise(g))) {
        switch_pool_mode(g, block, pool, POOL_OWN);
        add_own_fetch(g, block, pool_own_slot(g, pool));
    } else if (!can_add_column(g)) {
        return false;
    } else if (is_contended) {
        Expr *row = draw_meeting_place(g, kernel_threads(kernel));
        Expr *tally = expr_word(kernel, kernel->out, again(g, row), g->out_columns++);
        add_tallied_fetch(g, block, expr_word(kernel, kernel->out, row, g->out_columns++), tally);
    } else {
        Expr *word = expr_word(kernel, kernel->out, expr_thread(kernel, THREAD_GLOBAL), g->out_columns++);
        add_assignment(g, block, again(g, word), make_expr(g, word->type, 0));
        add_own_fetch(g, block, word);
    }
    return true;
}
