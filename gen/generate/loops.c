// Loops. Each has a counter or other variables of its own that nothing else assigns, so each ends.
#include "gen/generate/generator.h"

// How often the innermost statement of a nest may run.
enum { MAX_ROUNDS = 64 };

bool has_room_for_loop(const Generator *g) {
    return g->scope.rounds * 3 <= MAX_ROUNDS && !avoids(g, FEATURE_LOOP);
}

static Stmt *stepped(Generator *g, Var *counter, OpId op, Expr *step) {
    Kernel *kernel = g->kernel;
    return stmt_assign(kernel, expr_var(kernel, counter),
                       expr_binary(kernel, op, expr_var(kernel, counter), step));
}

Stmt *add_for(Generator *g, Block *block, Var *counter, Expr *start, OpId test, Expr *bound, OpId op,
              Expr *step) {
    Kernel *kernel = g->kernel;
    Scalar scalar = counter->type->scalar;
    set_variable(g, block, counter, expr_convert(kernel, scalar, start));
    Stmt *loop = stmt_new(kernel, STMT_LOOP);
    loop->value = expr_binary(kernel, test, expr_var(kernel, counter), expr_convert(kernel, scalar, bound));
    block_add(kernel, &loop->other, stepped(g, counter, op, expr_convert(kernel, scalar, step)));
    block_add(kernel, block, loop);
    return loop;
}

Stmt *add_counted_loop(Generator *g, Block *block, uint32_t count, Var **counter) {
    Kernel *kernel = g->kernel;
    *counter = new_local(g, type_scalar(SCALAR_U32));
    return add_for(g, block, *counter, expr_u32(kernel, 0), OP_LT, expr_u32(kernel, count), OP_ADD,
                   expr_u32(kernel, 1));
}

// At most `most`: a constant, or known only at run time, to the group or to the thread. The body cannot
// change it.
static Expr *make_trip_count(Generator *g, Block *block, uint32_t most, bool uniform, bool *is_uniform) {
    Kernel *kernel = g->kernel;
    *is_uniform = uniform || chance(g, 50);
    if (*is_uniform && chance(g, 50))
        return expr_u32(kernel, between(g, 1, most));
    Expr *value = *is_uniform ? make_uniform(g, false) : make_expr(g, type_scalar(SCALAR_U32), below(g, 2));
    uint32_t mask = (1u << (31 - __builtin_clz(most))) - 1;
    value = expr_binary(kernel, OP_AND, value, expr_u32(kernel, mask));
    if (*is_uniform || chance(g, 25))
        value = expr_binary(kernel, OP_ADD, value, expr_u32(kernel, 1));
    Var *count = declare_local(g, block, value);
    return expr_var(kernel, count);
}

static Expr *number(Generator *g, const Var *counter, uint64_t value) {
    return expr_const(g->kernel, counter->type, value);
}

// for (i = t; i < n; i += the group's size), as a kernel walks an array.
static Stmt *add_strided_for(Generator *g, Block *block, Var *counter, uint32_t most) {
    Kernel *kernel = g->kernel;
    uint32_t threads = kernel_block_threads(kernel);
    Expr *bound = expr_binary(kernel, OP_REM, make_uniform(g, false), expr_u32(kernel, threads * (most - 1)));
    bound = expr_binary(kernel, OP_ADD, bound, expr_u32(kernel, between(g, 1, threads)));
    Expr *stride = threads == kernel->block[0] && chance(g, 50) ? expr_thread(kernel, THREAD_BLOCK_X)
                                                                : expr_u32(kernel, threads);
    return add_for(g, block, counter, expr_thread(kernel, THREAD_LOCAL), OP_LT, bound, OP_ADD, stride);
}

static Stmt *add_drawn_for(Generator *g, Block *block, Var *counter, Expr *trips) {
    Expr *one = number(g, counter, 1), *zero = number(g, counter, 0);
    if (trips->kind == EXPR_CONST)
        trips = number(g, counter, trips->bits);
    switch (below(g, 10)) {
    case 0:
    case 1: return add_for(g, block, counter, trips, chance(g, 50) ? OP_GT : OP_NE, zero, OP_SUB, one);
    case 2: return add_for(g, block, counter, zero, OP_NE, trips, OP_ADD, one);
    case 3:
        return add_for(g, block, counter, one, OP_LE, trips, OP_ADD, number(g, counter, between(g, 1, 3)));
    case 4: return add_for(g, block, counter, one, OP_LE, trips, OP_SHL, again(g, one));
    default: return add_for(g, block, counter, zero, OP_LT, trips, OP_ADD, one);
    }
}

// Steps first, so that `continue` cannot skip it. One more round than the `for` had must still end.
static void make_while(Generator *g, Stmt *loop) {
    if (loop->value->op == OP_NE || loop->value->op == OP_GT)
        return;
    loop->body = loop->other;
    loop->other = (Block){0};
    loop->tests_last = chance(g, 60);
}

Stmt *enter_loop(Generator *g, Block *block, bool convergent, Scope *outer) {
    static const uint8_t unrolls[] = {1, 1, 2, 3, 4, UNROLL_FULL};
    static const uint32_t limits[] = {3, 4, 4, 5, 8, 8, 17};
    uint32_t most = PICK_FROM(g, limits);
    most = MIN_OF(most, MAX_ROUNDS / g->scope.rounds);
    bool is_uniform = false, strided = !convergent && chance(g, uses(g, FEATURE_BARRIER) ? 25 : 5);
    Scalar scalar = chance(g, 70) || strided ? SCALAR_I32 + below(g, 2) : pick_integer(g);
    Var *counter = new_local(g, type_scalar(scalar));
    Stmt *loop =
        strided ? add_strided_for(g, block, counter, most)
                : add_drawn_for(g, block, counter, make_trip_count(g, block, most, convergent, &is_uniform));
    if (chance(g, 20))
        make_while(g, loop);
    if (!convergent && chance(g, 12))
        loop->value = expr_binary(g->kernel, OP_LOGIC_AND, loop->value, make_condition(g, 0));
    if (uses(g, FEATURE_UNROLL) && chance(g, 65))
        loop->unroll = PICK_FROM(g, unrolls);
    *outer = enter_block(g, convergent);
    Scope *scope = &g->scope;
    scope->rounds *= most;
    scope->can_break = scope->can_continue = !scope->convergent;
    // Twice, since it is what makes one round differ from the next.
    LIST_PUSH(g->kernel->arena, &scope->values, counter);
    LIST_PUSH(g->kernel->arena, &scope->values, counter);
    if (convergent)
        LIST_PUSH(g->kernel->arena, &scope->uniforms, counter);
    return loop;
}

static bool can_loop(const Generator *g) {
    return g->scope.depth < g->policy.nesting && g->budget > 0 && has_room_for_loop(g);
}

bool make_loop(Generator *g, Block *block) {
    if (!can_loop(g))
        return false;
    bool convergent =
        g->scope.convergent && (uses(g, FEATURE_BARRIER) || uses(g, FEATURE_WARP)) && chance(g, 55);
    Scope outer;
    Stmt *loop = enter_loop(g, block, convergent, &outer);
    make_statements(g, &loop->body, between(g, 1, convergent ? 6 : 4));
    // The whole group leaves together, with the pools as the code after the loop expects them.
    if (convergent && uses(g, FEATURE_JUMP) && chance(g, 30)) {
        restore_pool_modes(g, &loop->body, &outer);
        Stmt *guard = add_if(g, &loop->body, make_uniform(g, true));
        block_add(g->kernel, &guard->body, stmt_new(g->kernel, chance(g, 60) ? STMT_BREAK : STMT_CONTINUE));
        make_statements(g, &loop->body, between(g, 1, 2));
    }
    leave_block(g, &loop->body, &outer);
    return true;
}

// One step of a recurrence: the carried value, through one or two operations with small constants or other
// values.
static Expr *make_recurrence(Generator *g, Var *carried) {
    static const OpId ops[] = {OP_MUL, OP_MUL, OP_ADD, OP_ADD, OP_SUB, OP_SHR, OP_SHL, OP_XOR, OP_DIV};
    Expr *value = expr_var(g->kernel, carried);
    for (uint32_t steps = between(g, 1, 2); steps > 0; steps--) {
        OpId op = PICK_FROM(g, ops);
        bool small = op == OP_SHR || op == OP_SHL || op == OP_DIV || chance(g, 60);
        Expr *operand = small ? number(g, carried, between(g, 1, 7)) : make_expr(g, carried->type, 0);
        value = spell_binary(g, allows(g, op) ? op : OP_XOR, value, operand);
    }
    return value;
}

// A value starts as an extension of a narrower one, and goes round a loop that its own bits steer and end.
bool make_carried_loop(Generator *g, Block *block) {
    if (!can_loop(g) || g->scope.label != NO_LABEL)
        return false;
    Kernel *kernel = g->kernel;
    Scalar narrow = pick_integer(g), wide = pick_integer(g);
    if (scalar_bits(wide) <= scalar_bits(narrow))
        wide = scalar_integer(uses(g, FEATURE_INT64) ? 64 : 32, scalar_is_signed(wide));
    Var *carried = new_local(g, type_scalar(wide));
    Expr *start = coerce(g, wide, make_expr(g, type_scalar(narrow), below(g, 2)));
    set_variable(g, block, carried, start);
    Scope outer;
    Stmt *loop = enter_loop(g, block, false, &outer);
    OpId test = chance(g, 50) ? OP_NE : OP_GT;
    Expr *goes_on = spell_with_constant(g, test, expr_var(kernel, carried), below(g, 2));
    loop->value = expr_binary(kernel, OP_LOGIC_AND, loop->value, goes_on);
    Block *body = &loop->body;
    if (!avoids(g, FEATURE_BRANCH) && chance(g, 60)) {
        Stmt *branch =
            add_if(g, body, spell_with_constant(g, OP_AND, expr_var(kernel, carried), 1u << below(g, 3)));
        set_variable(g, &branch->other, carried, make_recurrence(g, carried));
        body = &branch->body;
    }
    set_variable(g, body, carried, make_recurrence(g, carried));
    LIST_PUSH(kernel->arena, &g->scope.values, carried);
    if (chance(g, 40))
        make_statements(g, &loop->body, 1);
    leave_block(g, &loop->body, &outer);
    keep(g, block, expr_var(kernel, carried));
    g->budget -= 2;
    return true;
}

// The variables of a loop that its data end, each under 2 to the power `bits` at first.
typedef struct {
    Var *a, *b;
    uint32_t bits;
} LoopData;

// Each adds the steps that bring a loop nearer its end, and returns the condition to go on. It takes at most
// about as many rounds as there are bits.
typedef Expr *Progress(Generator *g, Block *body, const LoopData *data);

static Expr *on_var(Generator *g, OpId op, Var *var, uint64_t constant) {
    return spell_with_constant(g, op, expr_var(g->kernel, var), constant);
}

// Until no bit is left.
static Expr *wear_down(Generator *g, Block *body, const LoopData *data) {
    Expr *less = chance(g, 40)
                     ? spell_binary(g, OP_AND, expr_var(g->kernel, data->a), on_var(g, OP_SUB, data->a, 1))
                 : allows(g, OP_DIV) && chance(g, 40) ? on_var(g, OP_DIV, data->a, between(g, 2, 10))
                                                      : on_var(g, OP_SHR, data->a, between(g, 1, 3));
    set_variable(g, body, data->a, less);
    return chance(g, 50) ? expr_var(g->kernel, data->a) : on_var(g, OP_GT, data->a, below(g, 4));
}

// Euclid's.
static Expr *take_remainders(Generator *g, Block *body, const LoopData *data) {
    Kernel *kernel = g->kernel;
    if (!allows(g, OP_REM))
        return wear_down(g, body, data);
    Var *rest =
        declare_local(g, body, spell_binary(g, OP_REM, expr_var(kernel, data->a), expr_var(kernel, data->b)));
    set_variable(g, body, data->a, expr_var(kernel, data->b));
    set_variable(g, body, data->b, expr_var(kernel, rest));
    return on_var(g, OP_NE, data->b, 0);
}

// A binary search ends whatever it asks.
static Expr *bisect(Generator *g, Block *body, const LoopData *data) {
    Kernel *kernel = g->kernel;
    if (avoids(g, FEATURE_BRANCH))
        return wear_down(g, body, data);
    Expr *sum = spell_binary(g, OP_ADD, expr_var(kernel, data->a), expr_var(kernel, data->b));
    Var *middle = declare_local(g, body, spell_with_constant(g, OP_SHR, sum, 1));
    g->favourites[0] = g->favourites[1] = middle;
    Stmt *branch = add_divergent_if(g, body);
    set_variable(g, &branch->body, data->a, on_var(g, OP_ADD, middle, 1));
    set_variable(g, &branch->other, data->b, expr_var(kernel, middle));
    return spell_binary(g, OP_LT, expr_var(kernel, data->a), expr_var(kernel, data->b));
}

// With such a factor and an odd increment, the low bits take every value in turn (Hull and Dobell).
static Expr *retry(Generator *g, Block *body, const LoopData *data) {
    Expr *product = on_var(g, OP_MUL, data->a, 4 * between(g, 1, 1000) + 1);
    set_variable(g, body, data->a, spell_with_constant(g, OP_ADD, product, 2 * below(g, 1000) + 1));
    return on_var(g, OP_AND, data->a, (1u << (31 - __builtin_clz(data->bits))) - 1);
}

bool make_uncounted_loop(Generator *g, Block *block) {
    static Progress *const kinds[] = {wear_down, wear_down, take_remainders, bisect, retry};
    if (!can_loop(g) || g->scope.label != NO_LABEL)
        return false;
    Kernel *kernel = g->kernel;
    const Type *type = type_scalar(uses(g, FEATURE_INT64) && chance(g, 30) ? SCALAR_U64 : SCALAR_U32);
    LoopData data = {.bits = 4u << below(g, 3)};
    data.bits = MIN_OF(data.bits, MAX_ROUNDS / g->scope.rounds);
    Var **vars[] = {&data.a, &data.b};
    for (size_t i = 0; i < COUNT_OF(vars); i++) {
        Expr *start = make_expr(g, type, below(g, 2));
        *vars[i] = declare_local(g, block, spell_with_constant(g, OP_AND, start, (1u << data.bits) - 1));
    }
    Stmt *loop = stmt_new(kernel, STMT_LOOP);
    block_add(kernel, block, loop);
    Scope outer = enter_block(g, false), *scope = &g->scope;
    scope->rounds *= data.bits;
    scope->can_break = true;
    scope->can_continue = false;
    LIST_PUSH(kernel->arena, &scope->values, data.a);
    LIST_PUSH(kernel->arena, &scope->values, data.b);
    make_statements(g, &loop->body, between(g, 1, 3));
    loop->value = PICK_FROM(g, kinds)(g, &loop->body, &data);
    leave_block(g, &loop->body, &outer);
    keep(g, block, expr_var(kernel, data.a));
    return true;
}
