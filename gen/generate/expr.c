// Draws expressions, top down, from the operation table.
#include "gen/generate/generator.h"

static bool can_spell(const Generator *g, OpId op, size_t spelling, const Type *t, const Type *result,
                      bool guarded) {
    return recipe_can_spell(g->recipe, &g->policy, op, spelling, t, result, guarded);
}

static uint8_t draw_spelling(Generator *g, const Expr *expr) {
    if (recipe_has(g->recipe, HAS_ONLY_ASM))
        return 0; // until draw_styles
    const OpInfo *info = op_info(expr->op);
    const Type *t = expr_operand_type(expr);
    // Conversions are everywhere, and would hide everything else from the optimiser.
    uint32_t percent = expr->op == OP_CONVERT ? g->policy.assembly / 3 : g->policy.assembly;
    bool wants_asm = uses(g, FEATURE_ASM) && chance(g, percent);
    if (!wants_asm && chance(g, 70))
        return 0;
    uint8_t chosen = 0;
    uint32_t total = 0;
    for (size_t i = 0; i < info->spelling_count; i++) {
        const Spelling *spelling = &info->spellings[i];
        if ((spelling->form == FORM_ASM) != wants_asm || spelling->form == FORM_INSTRUCTIONS ||
            !op_spelling_leads(expr->op, i) ||
            (wants_asm && op_spelling(expr->op, i, (Language)__builtin_ctz(g->recipe->languages), t,
                                      expr->type, expr->guarded)
                                  ->form != FORM_ASM) ||
            !can_spell(g, expr->op, i, t, expr->type, expr->guarded))
            continue;
        uint32_t weight = total ? 1 : wants_asm ? 2 : 4;
        total += weight;
        if (below(g, total) < weight)
            chosen = (uint8_t)i;
    }
    return chosen;
}

Expr *spell(Generator *g, OpId op, const Type *result, Expr *const *args) {
    Expr *expr = expr_op(g->kernel, op, result, args);
    const Type *t = expr_operand_type(expr);
    if (!can_spell(g, op, 0, t, result, false))
        return NULL;
    if (op_info(op)->flags & OP_MAY_FAULT && !scalar_is_float(t->scalar) && chance(g, g->policy.guards))
        expr->guarded = can_spell(g, op, 0, t, result, true);
    expr->spelling = draw_spelling(g, expr);
    return expr;
}

Expr *spell_binary(Generator *g, OpId op, Expr *a, Expr *b) {
    Expr *expr = spell(g, op, op_letter_type(op_info(op)->result, a->type), (Expr *[]){a, b});
    REQUIRE(expr);
    return expr;
}

Expr *spell_with_constant(Generator *g, OpId op, Expr *a, uint64_t constant) {
    return spell_binary(g, op, a, expr_const(g->kernel, a->type, constant));
}

static Expr *retype(Generator *g, OpId op, Scalar to, Expr *value) {
    if (value->type->scalar == to)
        return value;
    Expr *expr = spell(g, op, type_vector(to, value->type->count), &value);
    REQUIRE(expr);
    return expr;
}

Expr *coerce(Generator *g, Scalar to, Expr *value) {
    Scalar from = value->type->scalar;
    if (from == to || (!scalar_is_float(from) && !scalar_is_float(to)))
        return retype(g, OP_CONVERT, to, value);
    // Where only doubles are exact, a float may still come from a matrix product.
    if (uses(g, FEATURE_FLOAT) && !chance(g, uses(g, FEATURE_BITCAST) ? 50 : 10) &&
        can_spell(g, OP_CONVERT, 0, value->type, type_vector(to, value->type->count), false))
        return retype(g, OP_CONVERT, to, value);
    bool is_signed = chance(g, 50);
    if (scalar_is_float(from))
        value = retype(g, OP_BITCAST, scalar_integer(scalar_bits(from), is_signed), value);
    if (!scalar_is_float(to))
        return retype(g, OP_CONVERT, to, value);
    if (scalar_bits(value->type->scalar) != scalar_bits(to))
        value = retype(g, OP_CONVERT, scalar_integer(scalar_bits(to), is_signed), value);
    return retype(g, OP_BITCAST, to, value);
}

Expr *blend(Generator *g, Expr *kept, Expr *added) {
    static const OpId lossless[] = {OP_XOR, OP_XOR, OP_ADD, OP_SUB};
    Scalar scalar = kept->type->scalar;
    if (scalar_is_float(scalar))
        return expr_bitcast(g->kernel, scalar, blend(g, expr_as_integer(g->kernel, kept), added));
    added = expr_as_integer(g->kernel, added);
    OpId op = PICK_FROM(g, lossless);
    return spell_binary(g, allows(g, op) ? op : OP_XOR, kept, coerce(g, scalar, added));
}

// Takes an unread target if there is one, so that little of what is computed is lost.
static Var *pick_variable(Generator *g, Scalar scalar) {
    Scope *scope = &g->scope;
    Var *var = PICK(g, &scope->values);
    for (int tries = 0; tries < 2 && var->type->scalar != scalar; tries++)
        var = PICK(g, &scope->values);
    if (scope->unread && chance(g, 30)) {
        size_t target = below(g, scope->targets.count);
        while (!(scope->unread >> target & 1))
            target = (target + 1) % scope->targets.count;
        var = scope->targets.items[target];
    }
    Var **favourite = &PICK_FROM(g, g->favourites);
    if (*favourite && chance(g, 40))
        var = *favourite;
    *favourite = var;
    for (size_t i = 0; i < scope->targets.count; i++) {
        if (scope->targets.items[i] == var)
            scope->unread &= ~(1ULL << i);
    }
    return var;
}

static Expr *make_uniform_leaf(Generator *g) {
    Kernel *kernel = g->kernel;
    if (g->scope.uniforms.count && chance(g, 75))
        return expr_var(kernel, PICK(g, &g->scope.uniforms));
    if (!in_entry(g) || chance(g, 15))
        return expr_thread(kernel, chance(g, 50) ? THREAD_GROUP : THREAD_BLOCK_X);
    return expr_word(kernel, kernel->in, expr_u32(kernel, 0), below(g, var_columns(kernel->in)));
}

static Expr *make_texture_read(Generator *g) {
    Kernel *kernel = g->kernel;
    Expr *index = make_index(g, var_rows(kernel->in) * var_columns(kernel->in));
    return expr_wrap(kernel, EXPR_TEXTURE, type_scalar(SCALAR_U32), expr_convert(kernel, SCALAR_I32, index));
}

// Of any scalar type, though more often of this one.
static Expr *make_scalar_leaf(Generator *g, Scalar scalar) {
    if (g->uniform_only)
        return make_uniform_leaf(g);
    if (chance(g, g->policy.folds))
        return make_constant(g, type_scalar(scalar));
    if (chance(g, g->policy.ids))
        return expr_thread(g->kernel, uses(g, FEATURE_GRID) ? below(g, THREAD_QUERY_COUNT) : THREAD_LOCAL);
    if (g->index_depth < 2 && in_entry(g) && chance(g, 3 * g->policy.emphasis[FEATURE_TEXTURE]))
        return make_texture_read(g);
    Expr *object = g->index_depth < 2 && chance(g, g->policy.loads) ? pick_object(g, false) : NULL;
    return object ? pick_scalar_within(g, object) : expr_var(g->kernel, pick_variable(g, scalar));
}

static Expr *make_swizzle(Generator *g, const Type *type, Expr *source) {
    Expr *swizzle =
        expr_wrap(g->kernel, EXPR_SWIZZLE, type_vector(source->type->scalar, type->count), source);
    for (size_t lane = 0; lane < type->count; lane++)
        swizzle->lanes[lane] = (uint8_t)below(g, source->type->count);
    return swizzle;
}

static Expr *make_vector_leaf(Generator *g, const Type *type) {
    const Type *source_type = chance(g, 60) ? type : pick_vector(g);
    Expr *source = chance(g, 90) ? pick_place_of_type(g, source_type, false) : NULL;
    if (source) {
        if (source_type->count != type->count || chance(g, 25))
            source = make_swizzle(g, type, source);
        return coerce(g, type->scalar, source);
    }
    Expr *vector = expr_const(g->kernel, type, 0);
    LIST_EACH(lane, &vector->args) {
        const Type *scalar = type_scalar(type->scalar);
        *lane = chance(g, type->count > 4 ? 50 : 15) ? make_constant(g, scalar) : make_expr(g, scalar, 0);
    }
    return vector;
}

Expr *make_count(Generator *g, const Type *type, unsigned bits, unsigned depth) {
    if (chance(g, 35 + g->policy.constants)) {
        uint32_t whole_bytes = 8 * below(g, bits / 8), edge = chance(g, 50) ? 1 : bits - 1;
        uint32_t kind = below(g, 10);
        return expr_const(g->kernel, type,
                          kind < 3 && whole_bytes ? whole_bytes
                          : kind < 5              ? edge
                                                  : below(g, bits));
    }
    Expr *count = make_expr(g, type, MIN_OF(depth, 1));
    static const uint32_t masks[] = {7, 15, 24, 31, 63};
    uint32_t mask = chance(g, 60) ? bits - 1 : PICK_FROM(g, masks);
    return chance(g, 70) ? spell_with_constant(g, OP_AND, count, mask) : count;
}

static Expr *make_operation(Generator *g, OpId op, const Type *wanted, unsigned depth);

static bool is_in_focus(const Generator *g, OpId op) {
    return features_has(&g->recipe->focus, FEATURE_OF_OP(op)) ||
           features_has(&g->recipe->focus, op_info(op)->family);
}

static Expr *make_operand(Generator *g, OpId user, const Type *type, unsigned depth) {
    if (is_in_focus(g, user) && chance(g, g->policy.neighbours))
        return add_neighbour(g, make_expr(g, type, depth > 0 && chance(g, 25)));
    Expr *operand = depth > 0 && chance(g, g->policy.chains) ? make_operation(g, user, type, depth) : NULL;
    if (!operand)
        operand = make_expr(g, type, depth);
    return chance(g, g->policy.negations) ? negate(g, operand) : operand;
}

static bool is_byte_selector(OpId op, size_t arg) {
    return (op == OP_BYTE_PERM || op == OP_PRMT) && arg == 2;
}

static uint32_t draw_modes(Generator *g, OpId op) {
    uint64_t modes = 0;
    for (unsigned place = 0; place < MODE_PLACES; place++) {
        unsigned count = op_mode_count(op, place);
        if (count > 1 && (place == 0 || chance(g, 75)))
            modes = modes_with(modes, place, below(g, count));
    }
    return (uint32_t)modes;
}

static void make_operands(Generator *g, OpId op, const Type *t, unsigned depth, Expr **args) {
    const OpInfo *info = op_info(op);
    size_t arity = op_arity(op), deepest = below(g, arity);
    // The operands that are counts come last: `u` letters, or else the last T.
    size_t first_count =
        !(info->flags & OP_TAKES_COUNT) ? arity : MIN_OF(strcspn(info->operands, "u"), arity - 1);
    if (deepest >= first_count || op_is_immediate(op, deepest) || is_byte_selector(op, deepest))
        deepest = 0;
    for (size_t arg = 0; arg < arity; arg++) {
        char letter = info->operands[arg];
        const Type *type = op_letter_type(letter, t);
        unsigned own_depth = arg == deepest ? depth : chance(g, 50) ? below(g, depth + 1) : 0;
        if (letter == 'k')
            args[arg] = expr_u32(g->kernel, below(g, 256));
        else if (letter == 'm')
            args[arg] = expr_u32(g->kernel, draw_modes(g, op));
        else if (is_byte_selector(op, arg) && chance(g, 75))
            args[arg] = expr_u32(g->kernel, below(g, 0x10000));
        else if (letter == 'i' || ((op == OP_LOGIC_AND || op == OP_LOGIC_OR) && chance(g, 85)))
            args[arg] = make_condition(g, own_depth);
        else if (arg >= first_count)
            args[arg] = make_count(g, type, scalar_bits(t->scalar), own_depth);
        else if (arg != deepest &&
                 chance(g, g->policy.constants + (info->family == FEATURE_DIVISION ? 30 : 0)))
            args[arg] = make_constant(g, type);
        else
            args[arg] = make_operand(g, op, type, own_depth);
    }
}

static bool operation_exists(const Generator *g, OpId op, const Type *t, const Type *result) {
    return result && op_accepts(op, t, result) && can_spell(g, op, 0, t, result, false) &&
           (uses(g, FEATURE_FLOAT) || !op_needs(op, t, result)) &&
           !avoids_width(g, scalar_bits(result->scalar));
}

// In the type wanted if the operation has it, else in another and converted. NULL if it has none that is
// drawn.
static Expr *make_operation(Generator *g, OpId op, const Type *wanted, unsigned depth) {
    char letter = op_info(op)->result;
    bool result_is_free = letter == 'A' || letter == 'B';
    for (int tries = 0; tries < 5; tries++) {
        bool as_wanted = tries == 0 && letter == 'T';
        const Type *t = as_wanted ? wanted : type_vector(pick_scalar(g), wanted->count);
        const Type *result = result_is_free ? wanted : op_letter_type(letter, t);
        if (!operation_exists(g, op, t, result))
            continue;
        Expr *args[MAX_OPERANDS];
        make_operands(g, op, t, depth - 1, args);
        Expr *expr = spell(g, op, result, args);
        if (is_in_focus(g, op) && chance(g, g->policy.neighbours))
            expr = add_neighbour(g, expr);
        return coerce(g, wanted->scalar, expr);
    }
    return NULL;
}

static Expr *make_from_palette(Generator *g, const Type *type, unsigned depth) {
    const uint32_t *weights = g->scope.palette.ops;
    OpId first = 0;
    while (first < OP_COUNT && !weights[first])
        first++;
    for (int tries = 0; tries < 4 && first < OP_COUNT; tries++) {
        OpId op = (OpId)pcg_weighted(&g->random, weights, OP_COUNT);
        // Integer operations would turn most float expressions into conversions.
        bool suits = op_info(op)->types >> type->scalar & 1 || !scalar_is_float(type->scalar) || tries == 3;
        Expr *expr = suits ? make_operation(g, op, type, depth) : NULL;
        if (expr)
            return expr;
    }
    return NULL;
}

static Expr *repeat_recent(Generator *g, const Type *type) {
    const ExprList *recent = &g->scope.recent;
    if (!recent->count || g->uniform_only || !chance(g, g->policy.repeats))
        return NULL;
    const Expr *earlier = recent->items[recent->count - 1 - below(g, MIN_OF(recent->count, 6))];
    return earlier->type->count == type->count ? coerce(g, type->scalar, again(g, earlier)) : NULL;
}

// Cheap to repeat, and readable whatever the pools' modes.
static bool is_repeatable(const Expr *expr, int *room) {
    for (size_t i = 0; expr->kind == EXPR_OP && i < expr->args.count; i++) {
        if (!is_repeatable(expr->args.items[i], room))
            return false;
    }
    return --*room >= 0 && (expr->kind <= EXPR_OP || expr->kind == EXPR_VAR);
}

Expr *make_expr(Generator *g, const Type *type, unsigned depth) {
    Expr *expr = repeat_recent(g, type);
    if (expr)
        return expr;
    if (depth > 0 && chance(g, g->policy.mixing)) {
        const Type *other = type_vector(pick_scalar(g), type->count);
        expr = make_from_palette(g, other, depth);
        expr = expr ? coerce(g, type->scalar, expr) : NULL;
    } else if (depth > 0) {
        expr = chance(g, scalar_is_float(type->scalar) ? 30 : g->policy.idioms) ? make_idiom(g, type, depth)
                                                                                : NULL;
        expr = expr ? expr : make_from_palette(g, type, depth);
    }
    if (!expr && type->kind == TYPE_VECTOR)
        return make_vector_leaf(g, type);
    if (!expr)
        return coerce(g, type->scalar, make_scalar_leaf(g, type->scalar));
    for (int tails = 0; tails < 2 && type_is_integer(type) && chance(g, g->policy.tails); tails++) {
        // A GPU negates an operand for free, so one instruction may swallow a negation and two tails.
        if (!tails && recipe_has(g->recipe, HAS_FREE_NEGATION) && chance(g, 2 * g->policy.negations))
            expr = add_tail(g, negate(g, expr));
        expr = add_tail(g, expr);
    }
    if (is_repeatable(expr, &(int){9}))
        LIST_PUSH(g->kernel->arena, &g->scope.recent, again(g, expr));
    return expr;
}

Expr *make_value(Generator *g, const Type *type) {
    uint32_t deepest = g->policy.expression_depth;
    if (type->kind == TYPE_VECTOR)
        deepest = recipe_has(g->recipe, HAS_VECTORS) ? MIN_OF(deepest, 3) : 2;
    return make_expr(g, type, between(g, type->kind == TYPE_VECTOR ? 1 : MIN_OF(2, deepest), deepest));
}

Expr *make_condition(Generator *g, unsigned depth) {
    static const OpId comparisons[] = {OP_LT, OP_LT, OP_GT, OP_GT, OP_LE, OP_GE, OP_EQ, OP_NE};
    if (g->scope.flags.count && !g->uniform_only && chance(g, 30))
        return pick_flag(g);
    if (depth > 0 && uses(g, FEATURE_COMPARE) && chance(g, 15)) {
        Expr *left = make_condition(g, depth - 1);
        Expr *right = make_condition(g, 0);
        OpId connective = chance(g, 50) ? OP_LOGIC_AND : OP_LOGIC_OR;
        // Predicates have an exclusive or too.
        if (recipe_has(g->recipe, HAS_ONLY_ASM) && chance(g, 30))
            connective = chance(g, 50) ? OP_XOR : OP_NE;
        return allows(g, connective) ? spell_binary(g, connective, left, right) : left;
    }
    const Type *type = type_scalar(uses(g, FEATURE_FLOAT) ? pick_scalar(g) : pick_integer(g));
    Expr *left = make_expr(g, type, depth);
    if (type_is_integer(type) && chance(g, 15)) {
        Expr *bit = spell_with_constant(g, OP_AND, left, 1ULL << below(g, scalar_bits(type->scalar)));
        return spell_with_constant(g, chance(g, 50) ? OP_EQ : OP_NE, bit, 0);
    }
    Expr *right = chance(g, 12)   ? expr_const(g->kernel, type, 0)
                  : chance(g, 40) ? make_constant(g, type)
                                  : make_expr(g, type, below(g, depth + 1));
    OpId op = PICK_FROM(g, comparisons);
    for (int tries = 0; tries < 8 && !allows(g, op); tries++)
        op = PICK_FROM(g, comparisons);
    return spell_binary(g, op, left, right);
}

Expr *make_uniform(Generator *g, bool is_condition) {
    g->uniform_only = true;
    unsigned depth = below(g, 2);
    Expr *expr = is_condition ? make_condition(g, depth) : make_expr(g, type_scalar(SCALAR_U32), depth);
    g->uniform_only = false;
    return expr;
}
