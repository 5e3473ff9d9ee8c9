// Warps that split into sets of lanes, each of which goes on to work together under its mask.
#include "gen/generate/generator.h"

static const Type *word(void) {
    return type_scalar(SCALAR_U32);
}

static Expr *with_u32(Generator *g, OpId op, Expr *a, uint32_t constant) {
    return expr_binary(g->kernel, op, a, expr_u32(g->kernel, constant));
}

static Expr *own_lane(Generator *g) {
    return with_u32(g, OP_AND, expr_thread(g->kernel, THREAD_LOCAL), WARP_SIZE - 1);
}

static Expr *bit_of(Generator *g, Expr *mask, Expr *lane) {
    return with_u32(g, OP_AND, expr_binary(g->kernel, OP_SHR, mask, lane), 1);
}

static Expr *present_lanes(Generator *g) {
    uint32_t size = MIN_OF(kernel_block_threads(g->kernel), WARP_SIZE);
    return g->scope.mask ? again(g, g->scope.mask) : expr_u32(g->kernel, (uint32_t)((1ULL << size) - 1));
}

Expr *confine_to_mask(Generator *g, Stmt *shuffle, Expr *operand) {
    Kernel *kernel = g->kernel;
    if (g->scope.tile) {
        shuffle->width = MIN_OF(shuffle->width, g->scope.tile);
        return with_u32(g, OP_AND, operand, g->scope.tile - 1u);
    }
    shuffle->width = WARP_SIZE;
    Expr *mask = present_lanes(g), *lane = own_lane(g), *is_there;
    if (shuffle->warp == WARP_SHUFFLE && chance(g, 50) && allows(g, OP_CLZ))
        return expr_binary(kernel, OP_SUB, expr_u32(kernel, WARP_SIZE - 1), expr_unary(kernel, OP_CLZ, mask));
    if (shuffle->warp == WARP_SHUFFLE)
        is_there = bit_of(g, mask, again(g, operand));
    else if (shuffle->warp == WARP_SHUFFLE_XOR)
        is_there = bit_of(g, mask, expr_binary(kernel, OP_XOR, lane, again(g, operand)));
    else
        is_there = bit_of(
            g,
            expr_binary(kernel, shuffle->warp == WARP_SHUFFLE_UP ? OP_SHL : OP_SHR, mask, again(g, operand)),
            lane);
    Expr *itself = shuffle->warp == WARP_SHUFFLE ? own_lane(g) : expr_u32(kernel, 0);
    return expr_op(kernel, OP_SELECT, word(), (Expr *[]){with_u32(g, OP_NE, is_there, 0), operand, itself});
}

// No lane leaves the block early, and enter_block drops the mask wherever they might part.
static void fill_masked(Generator *g, Block *block, Expr *mask, uint8_t tile) {
    Scope outer = enter_block(g, false), *scope = &g->scope;
    scope->mask = mask;
    scope->tile = tile;
    scope->can_break = scope->can_continue = scope->can_return = false;
    for (uint32_t left = between(g, 1, 2); left > 0; left--) {
        if (chance(g, 50) && g->budget > 0)
            make_statements(g, block, between(g, 1, 2));
        make_warp_operation(g, block);
        g->budget--;
    }
    leave_block(g, block, &outer);
}

static Expr *add_mask_by(Generator *g, Block *block, WarpKind kind, Expr *value) {
    Stmt *stmt = stmt_new(g->kernel, STMT_WARP);
    stmt->warp = kind;
    stmt->value = value;
    stmt->target = expr_var(g->kernel, new_local(g, word()));
    if (g->scope.mask)
        LIST_PUSH(g->kernel->arena, &stmt->args, present_lanes(g));
    block_add(g->kernel, block, stmt);
    return stmt->target;
}

// The lanes of `mask` go into a branch, and sometimes the others into its second arm.
static void split_by_branch(Generator *g, Block *block, Expr *condition, Expr *mask) {
    Stmt *branch = add_if(g, block, condition);
    fill_masked(g, &branch->body, mask, 0);
    if (chance(g, 40))
        fill_masked(g, &branch->other, expr_binary(g->kernel, OP_XOR, present_lanes(g), again(g, mask)), 0);
}

static void split_by_ballot(Generator *g, Block *block) {
    Var *takes = new_local(g, type_scalar(SCALAR_I32));
    add_assignment(g, block, expr_var(g->kernel, takes), make_condition(g, below(g, 2)));
    Expr *mask = add_mask_by(g, block, WARP_BALLOT, expr_var(g->kernel, takes));
    split_by_branch(g, block, expr_var(g->kernel, takes), mask);
}

static void split_by_constant(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    uint32_t count = between(g, 1, WARP_SIZE - 1), lanes = chance(g, 60) ? 0 : pcg_next(&g->random);
    Expr *mask = expr_u32(kernel, lanes ? lanes : (1u << count) - 1);
    split_by_branch(g, block,
                    lanes ? bit_of(g, again(g, mask), own_lane(g)) : with_u32(g, OP_LT, own_lane(g), count),
                    mask);
}

static void split_into_tiles(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    uint8_t tile = (uint8_t)(2u << below(g, 4));
    Expr *first = with_u32(g, OP_AND, expr_thread(kernel, THREAD_LOCAL), WARP_SIZE - tile);
    Var *mask =
        declare_local(g, block, expr_binary(kernel, OP_SHL, expr_u32(kernel, (1u << tile) - 1), first));
    fill_masked(g, block, expr_var(kernel, mask), tile);
}

static void split_by_match(Generator *g, Block *block) {
    Expr *key = make_expr(g, word(), below(g, 2));
    key = with_u32(g, OP_AND, key, (2u << below(g, 3)) - 1);
    fill_masked(g, block, add_mask_by(g, block, WARP_MATCH, key), 0);
}

bool make_masked_region(Generator *g, Block *block) {
    static void (*const splits[])(Generator *, Block *) = {split_by_ballot, split_by_match, split_by_ballot,
                                                           split_by_constant, split_into_tiles};
    if ((!g->scope.convergent && !g->scope.mask) || g->scope.depth > g->policy.nesting ||
        avoids(g, FEATURE_BRANCH))
        return false;
    // The last two know nothing of the present mask.
    splits[below(g, COUNT_OF(splits) - (g->scope.mask ? 2 : 0))](g, block);
    return true;
}

static void add_warp_sync(Generator *g, Block *block) {
    Stmt *sync = stmt_new(g->kernel, STMT_WARP_SYNC);
    sync->value = g->scope.mask ? present_lanes(g) : NULL;
    block_add(g->kernel, block, sync);
}

// Between two of a whole warp's barriers, its lanes may read each other's slots.
bool make_warp_sync(Generator *g, Block *block) {
    if (!g->scope.convergent && !g->scope.mask)
        return false;
    Pool *pool = g->scope.convergent ? pick_pool(g) : NULL;
    if (pool && pool->mode == POOL_OWN) {
        Expr *own = pick_scalar_within(g, pool_own_slot(g, pool));
        add_assignment(g, block, own, make_value_for(g, own, between(g, 1, 2)));
        add_warp_sync(g, block);
        uint32_t distance = below(g, MIN_OF(kernel_block_threads(g->kernel), WARP_SIZE));
        Expr *index = with_u32(g, OP_XOR, expr_thread(g->kernel, THREAD_LOCAL), distance);
        keep(g, block, pick_scalar_within(g, pool_slot(g, pool, index)));
    }
    add_warp_sync(g, block);
    return true;
}
