// Memory that threads share, and the barriers between its uses.
//
// A pool has one mode from one barrier to the next, and every access follows it, so nothing races. A block
// that holds barriers ends with the modes that it began with, which makes it safe to skip or to repeat.
#include "gen/generate/generator.h"

// Two pools share a group's memory, each with room for a view's last cell and for padding.
enum { POOL_SLACK = 128 };

static Expr *own_index(Generator *g) {
    return expr_thread(g->kernel, THREAD_LOCAL);
}

Expr *pool_slot(Generator *g, const Pool *pool, Expr *index) {
    Kernel *kernel = g->kernel;
    Expr *array = expr_var(kernel, pool->var);
    if (pool->var != kernel->out)
        return expr_index(kernel, pool->view ? expr_wrap(kernel, EXPR_VIEW, pool->view, array) : array,
                          index);
    if (index->kind == EXPR_THREAD && index->index == THREAD_LOCAL) {
        index = expr_thread(kernel, THREAD_GLOBAL);
    } else if (kernel_threads(kernel) > kernel_block_threads(kernel)) {
        Expr *first = expr_binary(kernel, OP_MUL, expr_thread(kernel, THREAD_GROUP),
                                  expr_u32(kernel, kernel_block_threads(kernel)));
        index = expr_binary(kernel, OP_ADD, first, index);
    }
    return expr_word(kernel, kernel->out, index, pool->column);
}

Expr *any_slot_index(Generator *g) {
    Kernel *kernel = g->kernel;
    uint32_t threads = kernel_block_threads(kernel);
    Expr *index;
    switch (below(g, 6)) {
    case 0: return expr_u32(kernel, below(g, threads));
    case 1: return expr_binary(kernel, OP_SUB, expr_u32(kernel, threads - 1), own_index(g));
    case 2: index = expr_binary(kernel, OP_XOR, own_index(g), expr_u32(kernel, below(g, threads))); break;
    case 3: index = expr_convert(kernel, SCALAR_U32, make_index(g, threads)); break;
    default: index = expr_binary(kernel, OP_ADD, own_index(g), expr_u32(kernel, between(g, 1, threads)));
    }
    return expr_binary(kernel, OP_REM, index, expr_u32(kernel, threads));
}

Expr *pool_readable_slot(Generator *g, const Pool *pool) {
    return pool->mode == POOL_ATOMIC
               ? NULL
               : pool_slot(g, pool, pool->mode == POOL_OWN ? own_index(g) : any_slot_index(g));
}

Expr *pool_own_slot(Generator *g, const Pool *pool) {
    return pool_slot(g, pool, own_index(g));
}

static const Type *draw_slot_type(Generator *g) {
    if (uses(g, FEATURE_UNION) && chance(g, uses(g, FEATURE_PUN) ? 65 : 30))
        return make_union(g);
    if (uses(g, FEATURE_STRUCT) && chance(g, 30))
        return make_struct(g, false);
    if (uses(g, FEATURE_VECTOR) && chance(g, 40))
        return pick_vector(g);
    if (uses(g, FEATURE_ARRAY) && chance(g, 30)) {
        const Type *element = type_scalar(pick_scalar(g));
        return type_array(g->kernel->arena, element, between(g, 2, 4));
    }
    return type_scalar(chance(g, 50) ? pick_scalar(g) : SCALAR_U32);
}

static Pool declare_shared_pool(Generator *g, bool for_atomics) {
    Kernel *kernel = g->kernel;
    uint32_t threads = kernel_block_threads(kernel);
    const Type *slot = for_atomics ? type_scalar(SCALAR_I32 + below(g, 2)) : draw_slot_type(g);
    if (for_atomics && uses(g, FEATURE_FETCH) && uses(g, FEATURE_INT64) &&
        recipe_has(g->recipe, HAS_WIDE_ATOMICS) && chance(g, 40))
        slot = type_scalar(SCALAR_U64);
    if (type_size(slot) * threads > MIN_OF(g->recipe->shared, AMPLE_SHARED) / 2 - POOL_SLACK)
        slot = type_scalar(SCALAR_U32);
    Pool pool = {0};
    const Type *declared = type_array(kernel->arena, slot, threads);
    if (!for_atomics && uses(g, FEATURE_PUN) && uses(g, FEATURE_VECTOR) && recipe_has(g->recipe, HAS_VIEWS) &&
        type_is_number(slot) && slot->count != 3 && slot->scalar != SCALAR_U8 && chance(g, 60)) {
        const Type *cell = type_vector(uses(g, FEATURE_INT64) ? SCALAR_U64 : SCALAR_U32, 4);
        pool.view = declared;
        declared = type_array(kernel->arena, cell, (uint32_t)(type_size(declared) / type_size(cell)) + 1);
    }
    pool.var = var_new(kernel, &kernel->globals, declared, SPACE_SHARED);
    pool.var->is_volatile =
        !for_atomics && !pool.view && slot->kind == TYPE_SCALAR && uses(g, FEATURE_VOLATILE) && chance(g, 50);
    return pool;
}

static Pool declare_tile(Generator *g) {
    Kernel *kernel = g->kernel;
    const Type *type = type_array(kernel->arena, draw_tile_slot(g), kernel_block_threads(kernel));
    return (Pool){.var = var_new(kernel, &kernel->globals, type, SPACE_SHARED)};
}

void declare_pools(Generator *g, Block *block) {
    uint32_t shared = !uses(g, FEATURE_SHARED) ? 0 : between(g, 1, 2);
    for (uint32_t i = 0; i < shared + uses(g, FEATURE_GLOBAL); i++) {
        bool is_tile =
            i < shared && (uses(g, FEATURE_MATRIX) || uses(g, FEATURE_ASYNC)) && (i == 0 || chance(g, 60));
        Pool pool = is_tile      ? declare_tile(g)
                    : i < shared ? declare_shared_pool(g, i + 1 == shared && uses(g, FEATURE_ATOMIC))
                                 : (Pool){.var = g->kernel->out, .column = g->out_columns++};
        initialise(g, block, pool_own_slot(g, &pool));
        g->scope.pools[g->scope.pool_count++] = pool;
    }
}

Stmt *add_barrier(Generator *g, Block *block) {
    Stmt *barrier = stmt_new(g->kernel, STMT_BARRIER);
    barrier->fences_global = uses(g, FEATURE_GLOBAL);
    block_add(g->kernel, block, barrier);
    return barrier;
}

bool can_synchronise(const Generator *g) {
    return g->scope.convergent && uses(g, FEATURE_BARRIER);
}

void switch_pool_mode(Generator *g, Block *block, Pool *pool, PoolMode mode) {
    if (pool->mode != mode)
        add_barrier(g, block);
    pool->mode = mode;
}

void restore_pool_modes(Generator *g, Block *block, const Scope *outer) {
    bool differ = false;
    for (size_t i = 0; i < outer->pool_count; i++) {
        Pool *pool = &g->scope.pools[i];
        differ |= pool->mode != outer->pools[i].mode ||
                  (pool->mode == POOL_ATOMIC && pool->atomic != outer->pools[i].atomic);
        *pool = outer->pools[i];
    }
    if (differ)
        add_barrier(g, block);
}

void output_pools(Generator *g, Block *block) {
    for (size_t i = 0; i < g->scope.pool_count; i++) {
        Pool *pool = &g->scope.pools[i];
        if (pool->mode == POOL_ATOMIC || (can_synchronise(g) && chance(g, 50)))
            switch_pool_mode(g, block, pool, POOL_READ);
        // The slot's index must not change between one part and the next.
        Expr *index = own_index(g);
        if (pool->mode == POOL_READ && chance(g, 50))
            index = expr_binary(g->kernel, OP_SUB, expr_u32(g->kernel, kernel_block_threads(g->kernel) - 1),
                                index);
        if (pool->var != g->kernel->out)
            output_object(g, block, pool_slot(g, pool, index));
    }
    g->scope.pool_count = 0;
}

bool make_barrier(Generator *g, Block *block) {
    if (!can_synchronise(g))
        return false;
    add_barrier(g, block);
    for (size_t i = 0; i < g->scope.pool_count; i++)
        g->scope.pools[i].mode = chance(g, 50) ? POOL_OWN : POOL_READ;
    return true;
}

// The result is the same across the group, so barriers may depend on it.
bool make_vote(Generator *g, Block *block) {
    static const OpId ops[] = {OP_ADD, OP_AND, OP_OR};
    if (!can_synchronise(g))
        return false;
    Expr *vote = chance(g, 80) ? make_condition(g, below(g, 2)) : make_expr(g, type_scalar(SCALAR_I32), 1);
    Var *outcome = new_local(g, vote->type);
    Stmt *barrier = add_barrier(g, block);
    barrier->op = PICK_FROM(g, ops);
    barrier->value = vote;
    barrier->target = expr_var(g->kernel, outcome);
    LIST_PUSH(g->kernel->arena, &g->tunables, (Tunable){barrier, TUNE_VALUE});
    LIST_PUSH(g->kernel->arena, &g->scope.uniforms, outcome);
    keep(g, block, expr_var(g->kernel, outcome));
    return true;
}

Pool *pick_pool(Generator *g) {
    return g->scope.pool_count ? &g->scope.pools[below(g, g->scope.pool_count)] : NULL;
}

// Write, barrier, read a neighbour; and often barrier, overwrite, with the value read alive across it.
bool make_exchange(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    Pool *pool = pick_pool(g);
    if (!pool || !can_synchronise(g))
        return false;
    if (pool->mode != POOL_READ || chance(g, 50)) {
        switch_pool_mode(g, block, pool, POOL_OWN);
        Expr *place = pick_scalar_within(g, pool_own_slot(g, pool));
        add_assignment(g, block, place, make_value_for(g, place, between(g, 1, 2)));
    }
    switch_pool_mode(g, block, pool, POOL_READ);
    Expr *foreign = pool_readable_slot(g, pool);
    bool whole = foreign->type->kind != TYPE_ARRAY && chance(g, 50);
    foreign = whole ? foreign : pick_scalar_within(g, foreign);
    Var *kept = declare_local(g, block, foreign);
    if (chance(g, 60)) {
        switch_pool_mode(g, block, pool, POOL_OWN);
        Expr *own = whole ? pool_own_slot(g, pool) : pick_scalar_within(g, pool_own_slot(g, pool));
        block_add(
            kernel, block,
            stmt_assign(kernel, own,
                        whole ? expr_var(kernel, kept) : blend(g, again(g, own), expr_var(kernel, kept))));
        if (chance(g, 50))
            return true;
    }
    keep(g, block, pick_scalar_within(g, expr_var(kernel, kept)));
    g->budget--;
    return true;
}

typedef struct {
    Pool *pool;
    OpId op;
    Var *distance;
    Expr *size;
} Reduction;

static Expr *partner(Generator *g, const Reduction *reduction, OpId direction) {
    return expr_binary(g->kernel, direction, own_index(g), expr_var(g->kernel, reduction->distance));
}

static void add_combination(Generator *g, Block *block, const Reduction *reduction, Expr *other) {
    Expr *combined = spell_binary(g, reduction->op, pool_own_slot(g, reduction->pool), other);
    block_add(g->kernel, block, stmt_assign(g->kernel, pool_own_slot(g, reduction->pool), combined));
}

// Every thread takes in the slot `distance` below its own.
static void add_scan_round(Generator *g, Block *body, const Reduction *reduction) {
    Kernel *kernel = g->kernel;
    Expr *below_own = pool_slot(g, reduction->pool, partner(g, reduction, OP_SUB));
    Var *other = new_local(g, below_own->type);
    set_variable(g, body, other, expr_const(kernel, other->type, 0));
    Stmt *guard =
        add_if(g, body, expr_binary(kernel, OP_GE, own_index(g), expr_var(kernel, reduction->distance)));
    set_variable(g, &guard->body, other, below_own);
    add_barrier(g, body);
    add_combination(g, body, reduction, expr_var(kernel, other));
}

// Some threads take in the slot `distance` above their own, whose owner rests.
static void add_tree_round(Generator *g, Block *body, const Reduction *reduction, bool ascending) {
    Kernel *kernel = g->kernel;
    Expr *works = expr_binary(kernel, OP_LT, own_index(g), expr_var(kernel, reduction->distance));
    if (ascending) {
        Expr *period =
            expr_binary(kernel, OP_MUL, expr_u32(kernel, 2), expr_var(kernel, reduction->distance));
        Expr *leads = expr_binary(kernel, OP_EQ, expr_binary(kernel, OP_REM, own_index(g), period),
                                  expr_u32(kernel, 0));
        Expr *has_partner =
            expr_binary(kernel, OP_LT, partner(g, reduction, OP_ADD), again(g, reduction->size));
        works = expr_binary(kernel, OP_LOGIC_AND, leads, has_partner);
    }
    add_combination(g, &add_if(g, body, works)->body, reduction,
                    pool_slot(g, reduction->pool, partner(g, reduction, OP_ADD)));
}

bool make_reduction(Generator *g, Block *block) {
    static const OpId ops[] = {OP_ADD, OP_ADD, OP_XOR, OP_MIN, OP_MAX, OP_SUB};
    Kernel *kernel = g->kernel;
    Pool *pool = pick_pool(g);
    if (!pool || !can_synchronise(g) || !has_room_for_loop(g) ||
        !type_is_integer(pool_own_slot(g, pool)->type))
        return false;
    Reduction reduction = {pool, PICK_FROM(g, ops), new_local(g, type_scalar(SCALAR_U32)), NULL};
    reduction.op = allows(g, reduction.op) ? reduction.op : OP_XOR;
    uint32_t threads = kernel_block_threads(kernel);
    reduction.size = threads == kernel->block[0] && chance(g, 50) ? expr_thread(kernel, THREAD_BLOCK_X)
                                                                  : expr_u32(kernel, threads);
    switch_pool_mode(g, block, pool, POOL_OWN);
    Expr *own = pool_own_slot(g, pool);
    add_assignment(g, block, own, make_expr(g, own->type, below(g, 2)));
    switch_pool_mode(g, block, pool, POOL_READ);

    bool ascending = chance(g, 60);
    Expr *one = expr_u32(kernel, 1), *size = again(g, reduction.size);
    Stmt *loop = ascending
                     ? add_for(g, block, reduction.distance, one, OP_LT, size, OP_SHL, expr_u32(kernel, 1))
                     : add_for(g, block, reduction.distance, expr_binary(kernel, OP_SHR, size, one), OP_GT,
                               expr_u32(kernel, 0), OP_SHR, expr_u32(kernel, 1));
    if (chance(g, 35))
        add_scan_round(g, &loop->body, &reduction);
    else
        add_tree_round(g, &loop->body, &reduction, ascending);
    add_barrier(g, &loop->body);
    keep(g, block, pool_readable_slot(g, pool));
    g->budget -= 3;
    return true;
}
