// The rules of expressions.
#include "gen/check/checker.h"

static bool check_operation(Checker *checker, const Expr *expr) {
    RULE(checker, expr->op < OP_COUNT, "an operation is unknown");
    const OpInfo *info = op_info(expr->op);
    RULE(checker, expr->args.count == op_arity(expr->op), "%s takes %zu operands, not %zu", info->name,
         op_arity(expr->op), expr->args.count);
    const Type *t = expr_operand_type(expr);
    RULE(checker, op_accepts(expr->op, t, expr->type), "%s does not exist for these operand and result types",
         info->name);
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        RULE(checker, arg->type == op_letter_type(info->operands[i], t),
             "operand %zu of %s has the wrong type", i + 1, info->name);
        RULE(checker, info->operands[i] != 'k' || (arg->kind == EXPR_CONST && arg->bits < 256),
             "operand %zu of %s is not a constant under 256", i + 1, info->name);
        RULE(checker,
             info->operands[i] != 'm' || (arg->kind == EXPR_CONST && op_accepts_modes(expr->op, arg->bits)),
             "operand %zu of %s is not a constant that names its modes", i + 1, info->name);
    }
    RULE(checker, !expr->guarded || info->flags & OP_MAY_FAULT, "%s cannot fault, so it cannot be guarded",
         info->name);
    RULE(checker, expr->spelling < info->spelling_count, "%s has no spelling number %u", info->name,
         expr->spelling);
    Language language = 0;
    while (language < LANG_COUNT && !expr_spelling(expr, language))
        language++;
    RULE(checker, language < LANG_COUNT, "%s%s on %s has no spelling in any language",
         expr->guarded ? "guarded " : "", info->name, scalar_name(t->scalar));
    return true;
}

static bool check_build(Checker *checker, const Expr *expr) {
    TypeKind kind = expr->type->kind;
    RULE(checker, kind == TYPE_VECTOR || kind == TYPE_STRUCT || kind == TYPE_ARRAY,
         "only a vector, a struct or an array can be built");
    RULE(checker, expr->args.count == type_part_count(expr->type), "a value of %zu parts is built from %zu",
         type_part_count(expr->type), expr->args.count);
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *part = expr->args.items[i];
        RULE(checker, type_equal(part->type, type_part(expr->type, i)),
             "part %zu of a built value has the wrong type", i + 1);
        RULE(checker, part->type->kind != TYPE_ARRAY || part->kind == EXPR_BUILD,
             "an array is copied into a built value");
    }
    return true;
}

static bool check_swizzle(Checker *checker, const Expr *expr, const Type *source) {
    RULE(checker,
         source->kind == TYPE_VECTOR && expr->type->kind == TYPE_VECTOR &&
             source->scalar == expr->type->scalar,
         "a swizzle makes a vector from a vector of the same scalars");
    for (uint32_t i = 0; i < expr->type->count; i++)
        RULE(checker, expr->lanes[i] < source->count, "a swizzle names lane %u of %u", expr->lanes[i],
             source->count);
    return true;
}

static bool check_addressable(Checker *checker, const Expr *place, const char *use) {
    RULE(checker, place_is_addressable(place) && place->type->kind != TYPE_POINTER,
         "%s needs a place that is not a lane, a span, a pointer, volatile or bool, nor in a union or a view",
         use);
    return true;
}

static bool check_address(Checker *checker, const Expr *expr, const Expr *place) {
    const Type *pointer = expr->type;
    if (!check_addressable(checker, place, "an address"))
        return false;
    RULE(checker,
         pointer->kind == TYPE_POINTER && type_equal(pointer->element, place->type) &&
             pointer->space == place_space(place),
         "an address is not a pointer to its place's type and space");
    RULE(checker,
         pointer->is_const || pointer->space == SPACE_CONSTANT || !place_is_const(checker->kernel, place),
         "the address of a read-only place is not const");
    return true;
}

static bool check_view(Checker *checker, const Expr *expr, const Expr *place) {
    if (!check_addressable(checker, place, "a view"))
        return false;
    RULE(checker, place->type->kind != TYPE_ARRAY || place_space(place) != SPACE_GLOBAL,
         "`in`, `out` and their rows can only be indexed");
    RULE(checker, expr->type->kind == TYPE_ARRAY && type_is_number(expr->type->element),
         "a view is an array of numbers");
    RULE(checker, type_size(expr->type) <= type_size(place->type), "a view is larger than its place");
    RULE(checker, type_has_portable_layout(place->type) && type_has_portable_layout(expr->type),
         "a view involves a type whose layout differs between languages");
    return true;
}

static bool check_var(Checker *checker, const Expr *expr) {
    const Var *var = expr->var;
    RULE(checker, var && var->id < checker->kernel->var_ids && checker->vars[var->id].var == var,
         "a variable is not declared");
    const Function *owner = checker->vars[var->id].owner;
    RULE(checker,
         owner ? owner == checker->function
               : var->space == SPACE_CONSTANT || checker->function == checker->kernel->entry,
         "a variable is used where it cannot be seen: a helper sees its own and constant memory");
    RULE(checker, type_equal(expr->type, var->type), "a variable is used with another type than its own");
    return true;
}

static bool check_index(Checker *checker, const Expr *expr, const Expr *base) {
    RULE(checker, base->type->kind == TYPE_POINTER || (base->type->kind == TYPE_ARRAY && expr_is_place(base)),
         "only an array in memory or a pointer can be indexed");
    RULE(checker, type_is_integer(expr->args.items[1]->type), "an index is not an integer");
    RULE(checker, type_equal(expr->type, base->type->element),
         "an element has another type than its array holds");
    return true;
}

static bool check_part(Checker *checker, const Expr *expr, const Expr *whole) {
    if (expr->kind == EXPR_MEMBER)
        RULE(checker, type_is_record(whole->type) && expr_is_place(whole),
             "only a record in memory has members");
    else
        RULE(checker, whole->type->kind == TYPE_VECTOR, "only a vector has lanes");
    RULE(checker, expr->index < type_part_count(whole->type), "there is no member or lane %u among %zu",
         expr->index, type_part_count(whole->type));
    RULE(checker, type_equal(expr->type, type_part(whole->type, expr->index)),
         "a member or lane has the wrong type");
    return true;
}

static bool check_leaf(Checker *checker, const Expr *expr) {
    RULE(checker, !expr->args.count, "a constant, a variable or a thread id has operands");
    if (expr->kind == EXPR_VAR)
        return check_var(checker, expr);
    if (expr->kind == EXPR_THREAD)
        RULE(checker, expr->index < THREAD_QUERY_COUNT && type_is(expr->type, SCALAR_U32),
             "a thread id is unknown, or not a u32");
    else
        RULE(checker,
             expr->type->kind == TYPE_SCALAR && expr->bits == scalar_wrap(expr->type->scalar, expr->bits),
             "a constant is not a scalar, or does not fit its type");
    return true;
}

// An expression that is made from one other, or two for an index.
static bool check_derived(Checker *checker, const Expr *expr) {
    RULE(checker, expr->args.count == (expr->kind == EXPR_INDEX ? 2 : 1),
         "an expression has the wrong number of operands");
    const Expr *first = expr->args.items[0];
    switch (expr->kind) {
    case EXPR_SWIZZLE: return check_swizzle(checker, expr, first->type);
    case EXPR_ADDRESS: return check_address(checker, expr, first);
    case EXPR_VIEW: return check_view(checker, expr, first);
    case EXPR_INDEX: return check_index(checker, expr, first);
    case EXPR_MEMBER:
    case EXPR_LANE: return check_part(checker, expr, first);
    case EXPR_TEXTURE:
        RULE(checker, checker->function == checker->kernel->entry, "only the entry reads the texture");
        RULE(checker, type_is(first->type, SCALAR_I32) && type_is(expr->type, SCALAR_U32),
             "a texture read takes an i32 and gives a u32");
        return true;
    case EXPR_SPAN:
        RULE(checker,
             first->kind == EXPR_INDEX && expr->type->kind == TYPE_VECTOR &&
                 type_is(first->type, expr->type->scalar),
             "a span is a vector that starts at an element of its scalar type");
        return check_addressable(checker, first, "a span");
    default: return FAIL(checker->error, "an expression is of no known kind");
    }
}

bool check_expr(Checker *checker, const Expr *expr, unsigned depth) {
    RULE(checker, expr, "an expression is missing");
    RULE(checker, depth < MAX_EXPR_DEPTH, "an expression nests more than %d deep", MAX_EXPR_DEPTH);
    RULE(checker, !expr->var || expr->kind == EXPR_VAR, "an expression that is not a variable names one");
    if (!check_node(checker, expr) || !check_type(checker, expr->type))
        return false;
    LIST_EACH(arg, &expr->args) {
        if (!check_expr(checker, *arg, depth + 1))
            return false;
    }
    switch (expr->kind) {
    case EXPR_CONST:
    case EXPR_THREAD:
    case EXPR_VAR: return check_leaf(checker, expr);
    case EXPR_OP: return check_operation(checker, expr);
    case EXPR_BUILD: return check_build(checker, expr);
    default: return check_derived(checker, expr);
    }
}
