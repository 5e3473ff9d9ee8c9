// Helper functions. One is written where it is first called, for the arguments at hand, and may be called
// again.
#include "gen/generate/generator.h"

enum { MAX_CALL_DEPTH = 3, REUSE_ROUNDS = 8 };

static bool is_private_address(const Expr *place) {
    return place && place_is_addressable(place) && place_space(place) == SPACE_PRIVATE;
}

// NULL if the scope has nothing of the parameter's type.
static Expr *make_argument(Generator *g, const Type *type) {
    if (type_is_number(type))
        return chance(g, 12) ? make_constant(g, type) : make_expr(g, type, below(g, 2));
    if (type_is_record(type))
        return pick_place_of_type(g, type, false);
    Expr *place = pick_place_of_type(g, type->element, !type->is_const);
    for (size_t i = 0; !is_private_address(place) && i < g->scope.targets.count; i++) {
        if (g->scope.targets.items[i]->type == type->element)
            place = expr_var(g->kernel, g->scope.targets.items[i]);
    }
    return is_private_address(place) ? expr_address(g->kernel, place, type->is_const) : NULL;
}

static const Type *draw_parameter_type(Generator *g) {
    Kernel *kernel = g->kernel;
    const Type *type = type_scalar(pick_scalar(g));
    if (kernel->records.count && chance(g, 65))
        type = PICK(g, &kernel->records);
    else if (uses(g, FEATURE_VECTOR) && chance(g, 35))
        type = pick_vector(g);
    bool by_pointer = (uses(g, FEATURE_POINTER) || uses(g, FEATURE_STRUCT)) && !avoids(g, FEATURE_POINTER);
    if (!by_pointer || !chance(g, type_is_record(type) ? 60 : 35))
        return type;
    return type_pointer(kernel->arena, type, SPACE_PRIVATE, chance(g, 20));
}

// Whether `restrict` on this argument would hold, as far as the variables' names tell.
static bool is_unaliased(const ExprList *args, size_t arg) {
    const Var *root = place_root(args->items[arg]);
    for (size_t i = 0; i < args->count; i++) {
        const Var *other = args->items[i]->kind == EXPR_ADDRESS ? place_root(args->items[i]) : NULL;
        if (i != arg && other &&
            (other == root || other->type->kind == TYPE_POINTER || root->type->kind == TYPE_POINTER))
            return false;
    }
    return true;
}

static void draw_parameters(Generator *g, Function *helper, Stmt *call) {
    Kernel *kernel = g->kernel;
    // The last is always a scalar, so that the body has something to compute with.
    for (uint32_t left = between(g, 1, 4); left > 0; left--) {
        const Type *type = left == 1 ? type_scalar(pick_integer(g)) : draw_parameter_type(g);
        Expr *argument = make_argument(g, type);
        if (!argument)
            continue;
        LIST_PUSH(kernel->arena, &call->args, argument);
        var_new(kernel, &helper->params, type, SPACE_PRIVATE);
    }
    for (size_t i = 0; i < helper->params.count; i++) {
        Var *param = helper->params.items[i];
        if (param->type->kind != TYPE_POINTER)
            continue;
        param->is_reference = uses(g, FEATURE_CXX) && chance(g, 60);
        param->is_restrict =
            !param->is_reference && uses(g, FEATURE_RESTRICT) && is_unaliased(&call->args, i);
    }
}

// The callee's scope. With `cooperates` it takes over the caller's pools, and may hold barriers.
static Scope callee_scope(Generator *g, Function *helper, Stmt *call, bool cooperates) {
    Kernel *kernel = g->kernel;
    const Scope *caller = &g->scope;
    Scope scope = {.function = helper,
                   .palette = caller->palette,
                   .rounds = MAX_OF(caller->rounds, 2),
                   .convergent = cooperates,
                   .can_return = !cooperates};
    LIST_EACH(param, &helper->params) {
        bool is_scalar = (*param)->type->kind == TYPE_SCALAR;
        LIST_PUSH(kernel->arena, is_scalar ? &scope.values : &scope.objects, *param);
    }
    LIST_EACH(global, &kernel->globals) {
        if ((*global)->space == SPACE_CONSTANT)
            LIST_PUSH(kernel->arena, &scope.objects, *global);
    }
    for (size_t i = 0; cooperates && i < caller->pool_count; i++) {
        Pool pool = caller->pools[i];
        Expr *first = pool_slot(g, &pool, expr_u32(kernel, 0));
        if (pool.var == kernel->out || first->type->kind == TYPE_ARRAY || !place_is_addressable(first) ||
            avoids(g, FEATURE_POINTER))
            continue;
        Expr *address = expr_address(kernel, first, false);
        LIST_PUSH(kernel->arena, &call->args, address);
        pool.var = var_new(kernel, &helper->params, address->type, SPACE_PRIVATE);
        scope.pools[scope.pool_count++] = pool;
    }
    share_async(g, call, &scope);
    if (cooperates) {
        LIST_PUSH(kernel->arena, &call->args, make_uniform(g, false));
        LIST_PUSH(kernel->arena, &scope.uniforms,
                  var_new(kernel, &helper->params, type_scalar(SCALAR_U32), SPACE_PRIVATE));
    }
    return scope;
}

// The first record that the helper is given, in any way.
static const Type *given_record(const Function *helper) {
    LIST_EACH(param, &helper->params) {
        const Type *type = (*param)->type->kind == TYPE_POINTER ? (*param)->type->element : (*param)->type;
        if (type_is_record(type))
            return type;
    }
    return NULL;
}

// Everything that the body may have changed in its own variables reaches the result.
static void add_result(Generator *g, Function *helper, Var *own_record) {
    Kernel *kernel = g->kernel;
    Block *body = &helper->body;
    Var *sum = g->scope.targets.items[0];
    Expr *value = expr_var(kernel, sum);
    for (size_t i = 1; i < g->scope.targets.count; i++)
        value = blend(g, value, expr_var(kernel, g->scope.targets.items[i]));
    Stmt *exit = stmt_new(kernel, STMT_RETURN);
    if (own_record && helper->result == own_record->type) {
        Expr *field = pick_scalar_within(g, expr_var(kernel, own_record));
        block_add(kernel, body, stmt_assign(kernel, field, blend(g, again(g, field), value)));
        exit->value = expr_var(kernel, own_record);
    } else {
        set_variable(g, body, sum, value);
        LIST_EACH(object, &g->scope.objects) {
            if ((*object)->space == SPACE_PRIVATE && (*object)->type->kind != TYPE_POINTER && chance(g, 60))
                fold_into(g, body, sum, expr_var(kernel, *object));
        }
        exit->value = coerce(g, helper->result->scalar, expr_var(kernel, sum));
    }
    block_add(kernel, body, exit);
}

static void write_body(Generator *g, Function *helper) {
    Kernel *kernel = g->kernel;
    Scope at_entry = g->scope;
    for (uint32_t i = 0, count = between(g, 1, 2); i < count; i++) {
        const Type *type = type_scalar(i == 0 ? pick_integer(g) : pick_scalar(g));
        Expr *start = make_expr(g, type, below(g, 2));
        Var *local = new_local(g, type);
        set_variable(g, &helper->body, local, start);
        add_target(g, local);
    }
    const Type *record = given_record(helper);
    Expr *original = record && chance(g, 70) ? pick_place_of_type(g, record, false) : NULL;
    Var *own_record = original ? new_local(g, record) : NULL;
    if (own_record) {
        set_variable(g, &helper->body, own_record, original);
        LIST_PUSH(kernel->arena, &g->scope.objects, own_record);
    }
    helper->result = own_record && chance(g, 40) ? record : g->scope.targets.items[0]->type;
    make_statements(g, &helper->body, between(g, 1, 6));
    restore_pool_modes(g, &helper->body, &at_entry);
    add_result(g, helper, own_record);
}

static FunctionStyle draw_style(Generator *g) {
    static const FunctionStyle styles[] = {FUNCTION_PLAIN, FUNCTION_PLAIN, FUNCTION_NOINLINE,
                                           FUNCTION_NOINLINE, FUNCTION_FORCE_INLINE};
    if (uses(g, FEATURE_CXX) && chance(g, 65))
        return (FunctionStyle)between(g, FUNCTION_TEMPLATE, FUNCTION_OPERATOR);
    return PICK_FROM(g, styles);
}

static void write_helper(Generator *g, Stmt *call) {
    Function *helper = call->callee = ARENA_NEW(g->kernel->arena, Function);
    helper->style = draw_style(g);
    draw_parameters(g, helper, call);
    bool cooperates =
        g->scope.convergent && (uses(g, FEATURE_BARRIER) || uses(g, FEATURE_WARP)) && chance(g, 50);
    Scope scope = callee_scope(g, helper, call, cooperates);
    Scope caller = g->scope;
    g->scope = scope;
    forget_favourites(g);
    g->call_depth++;
    write_body(g, helper);
    g->call_depth--;
    g->scope = caller;
    forget_favourites(g);
    LIST_PUSH(g->kernel->arena, &g->kernel->helpers, helper);
    if (!cooperates)
        LIST_PUSH(g->kernel->arena, &g->reusable, helper);
}

static bool reuse_helper(Generator *g, Stmt *call) {
    if (!g->reusable.count || g->scope.rounds > REUSE_ROUNDS)
        return false;
    call->callee = PICK(g, &g->reusable);
    LIST_EACH(param, &call->callee->params) {
        Expr *argument = make_argument(g, (*param)->type);
        if (!argument)
            return false;
        LIST_PUSH(g->kernel->arena, &call->args, argument);
    }
    for (size_t i = 0; i < call->args.count; i++) {
        if (call->callee->params.items[i]->is_restrict && !is_unaliased(&call->args, i))
            return false;
    }
    return true;
}

static void add_call(Generator *g, Block *block, Stmt *call) {
    Kernel *kernel = g->kernel;
    const Type *type = call->callee->result;
    Expr *home = type_is_record(type) ? pick_place_of_type(g, type, true) : NULL;
    // Straight into a variable that may be an argument too, or else by way of a new one.
    bool direct = home && home->kind == EXPR_VAR && home->var->space == SPACE_PRIVATE;
    call->target = direct ? home : expr_var(kernel, new_local(g, type));
    block_add(kernel, block, call);
    Expr *result = again(g, call->target);
    if (!home)
        keep(g, block, pick_scalar_within(g, result));
    else if (!direct)
        block_add(kernel, block, stmt_assign(kernel, home, result));
}

bool make_call(Generator *g, Block *block) {
    Stmt *call = stmt_new(g->kernel, STMT_CALL);
    // Within a helper, reuse would let the work grow exponentially.
    if (!in_entry(g) || !chance(g, 45) || !reuse_helper(g, call)) {
        if (g->scope.is_dead || g->budget < 3 || g->call_depth >= MAX_CALL_DEPTH)
            return false;
        call->args.count = 0;
        write_helper(g, call);
    }
    add_call(g, block, call);
    return true;
}
