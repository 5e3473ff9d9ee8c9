// Asynchronous copies into pools, and the phases of an mbarrier. A pool that nothing may touch is taken out
// of the scope, and ordinary statements go on meanwhile.
#include "gen/generate/instructions.h"

static Stmt *add_instruction(Generator *g, Block *block, InstructionId id) {
    Stmt *stmt = new_instruction(g, id);
    block_add(g->kernel, block, stmt);
    return stmt;
}

typedef struct {
    Pool pool;
    size_t position; // in the scope
} Hidden;

static Hidden hide_pool(Scope *scope, Pool *pool) {
    Hidden hidden = {*pool, (size_t)(pool - scope->pools)};
    *pool = scope->pools[--scope->pool_count];
    return hidden;
}

// In the reverse order of hiding, it leaves the pools as they were.
static Pool *show_pool(Scope *scope, const Hidden *hidden) {
    size_t position = MIN_OF(hidden->position, scope->pool_count);
    scope->pools[scope->pool_count++] = scope->pools[position];
    scope->pools[position] = hidden->pool;
    return &scope->pools[position];
}

// Statements that no thread jumps out of.
static void add_other_work(Generator *g, Block *block) {
    Scope outer = enter_block(g, true);
    g->scope.can_break = g->scope.can_continue = g->scope.can_return = false;
    g->scope.label = NO_LABEL;
    if (g->budget > 0)
        make_statements(g, block, below(g, 3));
    leave_block(g, block, &outer);
}

// ---- Copies ----

static Expr *input_pointer(Generator *g) {
    Kernel *kernel = g->kernel;
    if (!in_entry(g))
        return expr_var(kernel, g->scope.input);
    return expr_address(kernel, expr_word(kernel, kernel->in, expr_u32(kernel, 0), 0), true);
}

static bool can_copy(Generator *g) {
    return uses(g, FEATURE_ASYNC) && (in_entry(g) || g->scope.input);
}

// The piece may stray; repair wraps it only if it does.
static void start_copy(Generator *g, Block *block, Pool *pool) {
    Kernel *kernel = g->kernel;
    switch_pool_mode(g, block, pool, POOL_OWN);
    uint32_t bytes = (uint32_t)tile_bytes(g, pool), form = chance(g, 50) ? 0 : between(g, 1, 2);
    Stmt *copy =
        new_instruction(g, INSTRUCTION_COPY_4 + bytes / 8 * (INSTRUCTION_COPY_8 - INSTRUCTION_COPY_4) + form);
    add_operand(g, copy, expr_address(kernel, pool_own_slot(g, pool), false));
    add_operand(g, copy, input_pointer(g));
    Expr *piece = chance(g, 50) ? make_uniform(g, false)
                                : expr_convert(kernel, SCALAR_U32, make_index(g, kernel_threads(kernel)));
    if (chance(g, 70))
        piece = expr_binary(kernel, OP_ADD, expr_thread(kernel, THREAD_GLOBAL), piece);
    add_operand(g, copy, piece);
    const Type *word = type_scalar(SCALAR_U32);
    if (stmt_instruction(copy)->is_ignorable) {
        add_operand(g, copy, expr_convert(kernel, SCALAR_U32, make_condition(g, 0)));
    } else if (form) {
        uint32_t mask = chance(g, 60) ? bytes - 1 : bytes;
        add_operand(g, copy,
                    chance(g, 25) ? expr_u32(kernel, below(g, bytes))
                                  : expr_binary(kernel, OP_AND, make_expr(g, word, below(g, 2)),
                                                expr_u32(kernel, mask)));
    }
    block_add(kernel, block, copy);
    g->budget--;
}

static void use_pool(Generator *g, Block *block, Pool *pool) {
    if (can_synchronise(g) && chance(g, 60))
        switch_pool_mode(g, block, pool, POOL_READ);
    keep(g, block, pick_scalar_within(g, pool_readable_slot(g, pool)));
}

// One or two pools are filled in turn: each is used and filled again while the other's copy is under way.
bool make_pipeline(Generator *g, Block *block) {
    Scope *scope = &g->scope;
    Hidden stages[2];
    size_t count = 0;
    for (Pool *pool; count < COUNT_OF(stages) && can_copy(g) && (pool = pick_tile(g, 0)); count++) {
        start_copy(g, block, pool);
        add_instruction(g, block, INSTRUCTION_COMMIT);
        stages[count] = hide_pool(scope, pool);
    }
    if (count == 0)
        return false;
    Scope outer = *scope;
    bool loops = uses(g, FEATURE_LOOP) && has_room_for_loop(g) && chance(g, 45),
         refills = loops || chance(g, 25);
    Block *body = loops ? &enter_loop(g, block, scope->convergent, &outer)->body : block;
    for (size_t i = 0; refills && i < count; i++) {
        add_instruction(g, body, INSTRUCTION_WAIT_GROUP)->bits = count - 1;
        Pool *pool = &scope->pools[scope->pool_count++];
        *pool = stages[i].pool;
        use_pool(g, body, pool);
        add_other_work(g, body);
        start_copy(g, body, pool);
        add_instruction(g, body, INSTRUCTION_COMMIT);
        scope->pool_count--;
    }
    if (loops)
        leave_block(g, body, &outer);
    add_other_work(g, block);
    // An empty group is a group too.
    uint32_t empty = chance(g, 80) ? 0 : between(g, 1, 3);
    for (uint32_t i = 0; i < empty; i++)
        add_instruction(g, block, INSTRUCTION_COMMIT);
    add_instruction(g, block, empty || chance(g, 50) ? INSTRUCTION_WAIT_GROUP : INSTRUCTION_WAIT_ALL)->bits =
        empty;
    while (count-- > 0)
        use_pool(g, block, show_pool(scope, &stages[count]));
    return true;
}

// ---- The mbarrier ----

static Expr *mbarrier_pointer(Generator *g) {
    Expr *named = expr_var(g->kernel, g->scope.mbarrier);
    return named->type->kind == TYPE_POINTER ? named : expr_address(g->kernel, named, false);
}

static Stmt *add_on_mbarrier(Generator *g, Block *block, InstructionId id, Expr *operand) {
    Stmt *stmt = add_instruction(g, block, id);
    const Type *result = instruction_letter_type(instruction_info(id)->result);
    add_operand(g, stmt, mbarrier_pointer(g));
    if (operand)
        add_operand(g, stmt, operand);
    stmt->target = result ? expr_var(g->kernel, new_local(g, result)) : NULL;
    return stmt;
}

void declare_mbarrier(Generator *g, Block *block) {
    Kernel *kernel = g->kernel;
    uint32_t threads = kernel_block_threads(kernel);
    g->scope.mbarrier = var_new(kernel, &kernel->globals, type_scalar(SCALAR_U64), SPACE_SHARED);
    g->arrives_twice = chance(g, 30);
    Expr *leads = expr_binary(kernel, OP_EQ, expr_thread(kernel, THREAD_LOCAL),
                              expr_u32(kernel, chance(g, 80) ? 0 : below(g, threads)));
    Expr *count = threads == kernel->block[0] && chance(g, 50) ? expr_thread(kernel, THREAD_BLOCK_X)
                                                               : expr_u32(kernel, threads);
    add_on_mbarrier(g, &add_if(g, block, leads)->body, INSTRUCTION_INIT,
                    g->arrives_twice ? expr_binary(kernel, OP_ADD, count, again(g, count)) : count);
    add_barrier(g, block);
    if (chance(g, 50))
        g->scope.parity = declare_local(g, block, expr_u32(kernel, 0));
}

// Returns the variable with the phase's state, or NULL if the copies were the only arrival.
static Expr *add_arrivals(Generator *g, Block *block, bool has_copied) {
    bool copies_arrive = has_copied && (g->arrives_twice || g->scope.parity) && chance(g, 60);
    uint32_t left = 1u + g->arrives_twice - copies_arrive;
    Expr *state = NULL;
    if (has_copied)
        add_on_mbarrier(g, block, INSTRUCTION_TRACK, NULL)->bits = copies_arrive;
    if (left && offers_instruction(g, INSTRUCTION_ARRIVE_MANY) && chance(g, 15 * left * left))
        return add_on_mbarrier(g, block, INSTRUCTION_ARRIVE_MANY, expr_u32(g->kernel, left))->target;
    for (; left > 0; left--)
        state = add_on_mbarrier(g, block, INSTRUCTION_ARRIVE, NULL)->target;
    return state;
}

static void add_wait(Generator *g, Block *block, const Expr *state) {
    Kernel *kernel = g->kernel;
    Var *parity = g->scope.parity;
    bool by_parity = parity && (!state || chance(g, 80));
    InstructionId id = by_parity ? INSTRUCTION_WAIT_PARITY : INSTRUCTION_WAIT;
    id += offers_instruction(g, id + 1) && chance(g, 60);
    add_on_mbarrier(g, block, id, by_parity ? expr_var(kernel, parity) : again(g, state));
    if (!parity)
        return;
    set_variable(g, block, parity,
                 expr_binary(kernel, OP_XOR, expr_var(kernel, parity), expr_u32(kernel, 1)));
    if (chance(g, 15)) {
        Expr *either = expr_binary(kernel, OP_AND, make_expr(g, parity->type, 0), expr_u32(kernel, 1));
        keep(g, block, again(g, add_on_mbarrier(g, block, INSTRUCTION_TEST, either)->target));
    }
}

// A phase does a barrier's work for one pool: it is written before and read after, or the other way round.
bool make_phase(Generator *g, Block *block) {
    Scope *scope = &g->scope;
    Var *mbarrier = scope->mbarrier;
    Pool *tile = mbarrier && can_copy(g) && chance(g, 60) ? pick_tile(g, 0) : NULL;
    Pool *pool = tile ? tile : pick_pool(g);
    if (!mbarrier || !can_synchronise(g) || !pool || pool->var == g->kernel->out)
        return false;
    if (tile) {
        start_copy(g, block, tile);
    } else if (pool->mode == POOL_OWN) {
        Expr *place = pick_scalar_within(g, pool_own_slot(g, pool));
        add_assignment(g, block, place, make_value_for(g, place, between(g, 1, 2)));
    }
    const Expr *state = add_arrivals(g, block, tile);
    Hidden hidden = hide_pool(scope, pool);
    scope->mbarrier = NULL;
    add_other_work(g, block);
    scope->mbarrier = mbarrier;
    add_wait(g, block, state);
    pool = show_pool(scope, &hidden);
    pool->mode = pool->mode == POOL_READ ? POOL_OWN : POOL_READ;
    Expr *place = pick_scalar_within(g, pool_readable_slot(g, pool));
    if (pool->mode == POOL_READ)
        keep(g, block, place);
    else
        add_assignment(g, block, place, make_value_for(g, place, 1));
    g->budget--;
    return true;
}

// ---- Helpers ----

static Var *pass_pointer(Generator *g, Stmt *call, Expr *pointer) {
    add_operand(g, call, pointer);
    return var_new(g->kernel, &call->callee->params, pointer->type, SPACE_PRIVATE);
}

// A parity is a variable of the entry, which a helper's phases would leave behind.
void share_async(Generator *g, Stmt *call, Scope *callee) {
    if (callee->pool_count && can_copy(g))
        callee->input = pass_pointer(g, call, input_pointer(g));
    if (callee->pool_count && g->scope.mbarrier && !g->scope.parity)
        callee->mbarrier = pass_pointer(g, call, mbarrier_pointer(g));
}
