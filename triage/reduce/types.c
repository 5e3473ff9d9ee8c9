// A pass that replaces one type throughout the kernel: a scalar by a word, a vector or an array by a shorter
// one, or any aggregate by one of its parts. Expressions are then fitted to their operands from the leaves
// up.
#include "gen/ops/tensor.h"
#include "triage/reduce/reducer.h"
#include "util/hash.h"

// A choice is one of these, plus CHANGES times a scalar, a part's number or a count.
typedef enum { TO_SCALAR, TO_PART, TO_COUNT, CHANGES } Change;

typedef LIST_OF(const Type *) TypeList;

typedef struct {
    Kernel *kernel;
    const Type *from;
    Change change;
    uint32_t number;
    const Function *function;
} Retyping;

static const Type *map_type(const Retyping *retyping, const Type *type) {
    Arena *arena = retyping->kernel->arena;
    if (!type || type == retyping->kernel->in->type || type == retyping->kernel->out->type)
        return type;
    if (retyping->change == TO_SCALAR && type_is_number(type) && type->scalar == retyping->from->scalar)
        return type_vector((Scalar)retyping->number, type->count);
    if (retyping->change == TO_PART && type_equal(type, retyping->from))
        return type_part(type, retyping->number);
    if (retyping->change == TO_COUNT && type_equal(type, retyping->from))
        return type->element ? type_array(arena, type->element, retyping->number)
                             : type_vector(type->scalar, retyping->number);
    if (type->kind == TYPE_ARRAY)
        return type_array(arena, map_type(retyping, type->element), type->count);
    if (type->kind == TYPE_POINTER)
        return type_pointer(arena, map_type(retyping, type->element), type->space, type->is_const);
    return type;
}

// What cannot be coerced is left for the checker to refuse.
static void fit(const Retyping *retyping, Expr **slot, const Type *type) {
    Expr *fitted = *slot && type ? expr_coerce(retyping->kernel, *slot, type) : NULL;
    *slot = fitted ? fitted : *slot;
}

static Expr *refit_operation(const Retyping *retyping, Expr *expr, const Type *old_t) {
    const OpInfo *info = op_info(expr->op);
    const Type *t = map_type(retyping, old_t);
    const Type *result = op_letter_type(info->result, t);
    if (info->result == 'A' || info->result == 'B') {
        result = map_type(retyping, expr->type);
        if (!op_accepts(expr->op, t, result))
            return expr_coerce(retyping->kernel, expr->args.items[0], result);
    }
    if (!result || !op_accepts(expr->op, t, result)) {
        t = old_t;
        result = expr->type;
    }
    expr->type = result;
    for (size_t i = 0; i < expr->args.count; i++)
        fit(retyping, &expr->args.items[i], op_letter_type(info->operands[i], t));
    return expr;
}

static Expr *refit_build(const Retyping *retyping, Expr *expr) {
    if (retyping->change == TO_PART && type_equal(expr->type, retyping->from))
        return expr->args.items[MIN_OF(retyping->number, expr->args.count - 1)];
    expr->type = map_type(retyping, expr->type);
    expr->args.count = MIN_OF(expr->args.count, type_part_count(expr->type));
    for (size_t i = 0; i < expr->args.count; i++)
        fit(retyping, &expr->args.items[i], type_part(expr->type, i));
    return expr;
}

static Expr *refit_swizzle(const Retyping *retyping, Expr *expr) {
    Expr *vector = expr->args.items[0];
    const Type *type = map_type(retyping, expr->type);
    if (vector->type->kind != TYPE_VECTOR)
        return vector;
    for (size_t i = 0; i < MAX_LANES; i++)
        expr->lanes[i] = (uint8_t)(i < type->count ? expr->lanes[i] % vector->type->count : 0);
    expr->type = type_vector(vector->type->scalar, type->count);
    return type->count > 1 ? expr : expr_part(retyping->kernel, vector, expr->lanes[0]);
}

// A step into an aggregate, whose type was `old_whole`.
static Expr *refit_step(const Retyping *retyping, Expr *expr, const Type *old_whole) {
    Expr *whole = expr->args.items[0];
    const Type *type = whole->type;
    bool collapsed = retyping->change == TO_PART && type_equal(old_whole, retyping->from) &&
                     place_root(whole) != retyping->kernel->in && place_root(whole) != retyping->kernel->out;
    if (collapsed || type->kind == TYPE_SCALAR)
        return whole;
    if (expr->kind == EXPR_INDEX) {
        Expr *index = expr->args.items[1];
        if (index->kind == EXPR_CONST && type->kind == TYPE_ARRAY)
            index->bits %= type->count;
        expr->type = type->element ? type->element : expr->type;
    } else if (type_part_count(type)) {
        expr->index %= (uint32_t)type_part_count(type);
        expr->type = type_part(type, expr->index);
    }
    return expr;
}

static Expr *refit(const Retyping *retyping, Expr *expr) {
    if (!expr)
        return NULL;
    const Type *old = expr->kind == EXPR_OP ? expr_operand_type(expr)
                      : expr->args.count    ? expr->args.items[0]->type
                                            : expr->type;
    LIST_EACH(arg, &expr->args)
        *arg = refit(retyping, *arg);
    switch (expr->kind) {
    case EXPR_CONST: return expr_coerce(retyping->kernel, expr, map_type(retyping, old));
    case EXPR_THREAD: return expr;
    case EXPR_VAR: expr->type = expr->var->type; return expr;
    case EXPR_OP: return refit_operation(retyping, expr, old);
    case EXPR_BUILD: return refit_build(retyping, expr);
    case EXPR_SWIZZLE: return refit_swizzle(retyping, expr);
    case EXPR_TEXTURE: fit(retyping, &expr->args.items[0], old); return expr;
    case EXPR_MEMBER:
    case EXPR_INDEX:
    case EXPR_LANE: return refit_step(retyping, expr, old);
    case EXPR_ADDRESS:
    case EXPR_SPAN:
    case EXPR_VIEW: {
        bool collapsed = retyping->change == TO_PART && type_equal(expr->type, retyping->from);
        expr->type = map_type(retyping, expr->type);
        return collapsed ? expr->args.items[0] : expr;
    }
    }
    UNREACHABLE();
}

// NULL where any will do.
static const Type *arg_type(const Stmt *stmt, size_t arg) {
    if (stmt->kind == STMT_INSTRUCTION)
        return instruction_letter_type(stmt_instruction(stmt)->operands[arg]);
    if (stmt->kind == STMT_FETCH)
        return arg ? stmt->args.items[0]->type->element : NULL;
    return stmt->callee ? stmt->callee->params.items[arg]->type : type_scalar(SCALAR_U32);
}

static void refit_block(const Retyping *retyping, const Block *block) {
    LIST_EACH(each, block) {
        Stmt *stmt = *each;
        const Type *old = stmt->value ? stmt->value->type : NULL;
        stmt->target = refit(retyping, stmt->target);
        stmt->value = refit(retyping, stmt->value);
        for (size_t i = 0; i < stmt->args.count; i++) {
            stmt->args.items[i] = refit(retyping, stmt->args.items[i]);
            fit(retyping, &stmt->args.items[i], arg_type(stmt, i));
        }
        if (stmt->kind == STMT_FETCH)
            fit(retyping, &stmt->value, stmt->args.items[0]->type->element);
        else if (stmt->target)
            fit(retyping, &stmt->value, stmt->target->type);
        else if (stmt->kind == STMT_RETURN)
            fit(retyping, &stmt->value, retyping->function->result);
        else if (stmt->kind == STMT_SWITCH || stmt->kind == STMT_WARP_SYNC)
            fit(retyping, &stmt->value, old);
        refit_block(retyping, &stmt->body);
        refit_block(retyping, &stmt->other);
    }
}

static void refit_vars(const Retyping *retyping, const VarList *vars) {
    LIST_EACH(var, vars) {
        (*var)->type = map_type(retyping, (*var)->type);
        (*var)->initial = refit(retyping, (*var)->initial);
    }
}

static void refit_function(Retyping *retyping, Function *function) {
    retyping->function = function;
    function->result = map_type(retyping, function->result);
    refit_vars(retyping, &function->params);
    refit_vars(retyping, &function->locals);
    refit_block(retyping, &function->body);
}

static void add_type(Arena *arena, TypeList *types, const Type *type) {
    LIST_EACH(known, types) {
        if (type_equal(*known, type))
            return;
    }
    if (type->kind != TYPE_POINTER)
        LIST_PUSH(arena, types, type);
    if (type->element || type->kind == TYPE_VECTOR)
        add_type(arena, types, type->element ? type->element : type_scalar(type->scalar));
    LIST_EACH(field, &type->fields)
        add_type(arena, types, *field);
}

// Every type in use, wholes before their parts.
static TypeList types_of(Arena *arena, const Survey *survey) {
    TypeList types = {0};
    LIST_EACH(node, &survey->nodes) {
        const Var *root = node->expr && node->expr->type->kind == TYPE_ARRAY ? place_root(node->expr) : NULL;
        if (node->expr && root != survey->kernel->in && root != survey->kernel->out)
            add_type(arena, &types, node->expr->type);
    }
    return types;
}

static void apply_type(Draft *draft, const Edit *edit) {
    Kernel *kernel = draft->kernel;
    const Type *from = types_of(kernel->arena, &draft->survey).items[edit->site - draft->survey.nodes.count];
    Retyping retyping = {kernel, from, (Change)(edit->choice % CHANGES), (uint32_t)(edit->choice / CHANGES),
                         NULL};
    LIST_EACH(record, &kernel->records) {
        LIST_EACH(field, &(*record)->fields)
            *field = map_type(&retyping, *field);
    }
    refit_vars(&retyping, &kernel->globals);
    LIST_EACH(helper, &kernel->helpers)
        refit_function(&retyping, *helper);
    refit_function(&retyping, kernel->entry);
}

static uint64_t type_identity(const Type *type) {
    uint64_t own[] = {type->kind, type->scalar, type->count,
                      type->element ? type_identity(type->element) : 0};
    uint64_t hash = hash_bytes(0, own, sizeof own);
    LIST_EACH(field, &type->fields)
        hash = hash_mix(hash + type_identity(*field));
    return hash;
}

static void propose_change(Proposal *proposal, const TypeList *types, size_t site, Change change,
                           size_t number) {
    propose_other(proposal, site, type_identity(types->items[site]), change + CHANGES * number);
}

static void propose_types(Proposal *proposal) {
    TypeList types = types_of(proposal->arena, &proposal->base->survey);
    for (size_t i = 0; i < types.count; i++) {
        const Type *type = types.items[i];
        if (type->kind == TYPE_SCALAR) {
            bool keeps_sign = scalar_is_signed(type->scalar) && type->scalar != SCALAR_I32;
            Scalar word = type->scalar == SCALAR_F64 ? SCALAR_F32 : scalar_integer(32, keeps_sign);
            if (word != type->scalar)
                propose_change(proposal, &types, i, TO_SCALAR, word);
            continue;
        }
        if (!type_is_record(type) || type->fields.count == 1)
            propose_change(proposal, &types, i, TO_PART, 0);
        size_t threads = kernel_block_threads(proposal->kernel);
        if (type->kind == TYPE_ARRAY && threads > 2 && threads < type->count)
            propose_change(proposal, &types, i, TO_COUNT, threads);
        for (size_t count = 2; !type_is_record(type) && count < type->count && count <= 4; count *= 2)
            propose_change(proposal, &types, i, TO_COUNT, count);
    }
}

const Pass pass_types = {"types", propose_types, apply_type, PASS_ALONE | PASS_REPAIRS};
