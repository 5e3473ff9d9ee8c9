// Reads off a kernel which features it holds, which languages can print it, and what it needs of a target.
#include "gen/features.h"
#include "gen/ir/walk.h"
#include "gen/ops/tensor.h"

static void has(KernelTraits *traits, Feature feature) {
    features_add(&traits->features, feature);
}

static void needs(KernelTraits *traits, uint32_t capability) {
    for (Language language = 0; language < LANG_COUNT; language++)
        traits->capabilities[language] |= capability;
}

static void takes(KernelTraits *traits, uint32_t constructs) {
    traits->languages &= languages_with(constructs);
}

static void note_type(KernelTraits *traits, const Type *type) {
    switch (type->kind) {
    case TYPE_SCALAR: break;
    case TYPE_VECTOR: has(traits, FEATURE_VECTOR); break;
    case TYPE_ARRAY: note_type(traits, type->element); return;
    case TYPE_STRUCT: has(traits, FEATURE_STRUCT); return;
    case TYPE_UNION:
        has(traits, FEATURE_UNION);
        has(traits, FEATURE_PUN);
        return;
    case TYPE_POINTER:
        has(traits, FEATURE_POINTER);
        note_type(traits, type->element);
        return;
    }
    unsigned bits = scalar_bits(type->scalar);
    needs(traits, scalar_needs(type->scalar));
    if (!scalar_is_float(type->scalar) && bits != 32)
        has(traits, bits == 8 ? FEATURE_INT8 : bits == 16 ? FEATURE_INT16 : FEATURE_INT64);
}

static void note_operation(KernelTraits *traits, const Expr *expr) {
    has(traits, FEATURE_OF_OP(expr->op));
    Feature family = op_info(expr->op)->family;
    uint32_t exactness = op_needs(expr->op, expr_operand_type(expr), expr->type);
    if (exactness) {
        has(traits, FEATURE_FLOAT);
        needs(traits, exactness);
        if (family == FEATURE_ROUNDING || family == FEATURE_HALF || family == FEATURE_FP16)
            has(traits, family);
    } else if (expr->op != OP_OPAQUE) {
        has(traits, family);
    }
    for (Language language = 0; language < LANG_COUNT; language++) {
        const Spelling *spelling = expr_spelling(expr, language);
        if (!spelling) {
            traits->languages &= ~(1u << language);
            continue;
        }
        traits->capabilities[language] |= spelling->needs;
        if (spelling->form == FORM_ASM)
            has(traits, FEATURE_ASM);
    }
}

static void note_expr(void *context, Expr **slot) {
    KernelTraits *traits = context;
    const Expr *expr = *slot;
    note_type(traits, expr->type);
    if (expr->kind == EXPR_OP)
        note_operation(traits, expr);
    if (expr->kind == EXPR_TEXTURE)
        has(traits, FEATURE_TEXTURE);
    if (expr->kind == EXPR_VIEW) {
        has(traits, FEATURE_PUN);
        if (expr->type->element != type_scalar(SCALAR_U8))
            takes(traits, HAS_VIEWS);
    }
}

// A counter is stepped after the body, or by its first statement.
static bool is_uncounted(const Stmt *loop) {
    const Stmt *first = loop->body.count ? loop->body.items[0] : NULL;
    bool steps_first = first && first->kind == STMT_ASSIGN && first->value->kind == EXPR_OP &&
                       expr_equal(first->target, first->value->args.items[0]);
    return !loop->other.count && !steps_first && loop->value->kind != EXPR_CONST;
}

static void note_warp(KernelTraits *traits, const Stmt *stmt) {
    bool is_masked = stmt->kind == STMT_WARP_SYNC || stmt_warp_mask(stmt);
    has(traits, FEATURE_WARP);
    if (is_masked)
        has(traits, FEATURE_MASK);
    if (stmt->kind == STMT_WARP && stmt->warp >= WARP_MATCH)
        needs(traits, stmt->warp == WARP_REDUCE ? CAPABILITY_WARP_REDUCE : CAPABILITY_WARP_MATCH);
}

static void note_fetch(KernelTraits *traits, const Stmt *stmt) {
    has(traits, FEATURE_ATOMIC);
    has(traits, FEATURE_FETCH);
    if (stmt->fetch == FETCH_LOOP)
        has(traits, FEATURE_LOOP);
    takes(traits, scalar_bits(stmt->value->type->scalar) == 64 ? HAS_WIDE_ATOMICS : 0);
    if (stmt->fetch == FETCH_BY_WARP) {
        has(traits, FEATURE_MASK);
        needs(traits, CAPABILITY_WARP_REDUCE);
    }
}

static void note_stmt(void *context, Stmt *stmt) {
    KernelTraits *traits = context;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        if (stmt->embedding)
            has(traits, FEATURE_COMMA);
        break;
    case STMT_CASE:
    case STMT_LABEL: break;
    case STMT_IF: has(traits, FEATURE_BRANCH); break;
    case STMT_LOOP:
        has(traits, FEATURE_LOOP);
        if (stmt_is_endless(stmt))
            has(traits, FEATURE_ENDLESS);
        if (is_uncounted(stmt))
            has(traits, FEATURE_UNCOUNTED);
        if (stmt->unroll)
            has(traits, FEATURE_UNROLL);
        break;
    case STMT_SWITCH: has(traits, FEATURE_SWITCH); break;
    case STMT_BREAK:
    case STMT_CONTINUE: has(traits, FEATURE_JUMP); break;
    case STMT_RETURN: has(traits, stmt->value ? FEATURE_CALL : FEATURE_RETURN); break;
    case STMT_GOTO: has(traits, FEATURE_GOTO); break;
    case STMT_CALL: has(traits, FEATURE_CALL); break;
    case STMT_BARRIER:
        has(traits, FEATURE_BARRIER);
        if (stmt->fences_global)
            has(traits, FEATURE_GLOBAL);
        if (stmt->value)
            has(traits, stmt_is_algorithm(stmt) ? FEATURE_GROUP : FEATURE_VOTE);
        break;
    case STMT_ATOMIC:
        has(traits, stmt->by_subgroup ? FEATURE_SUBGROUP : FEATURE_ATOMIC);
        takes(traits, scalar_bits(stmt->target->type->scalar) == 64 ? HAS_WIDE_ATOMICS : 0);
        break;
    case STMT_WARP:
    case STMT_WARP_SYNC: note_warp(traits, stmt); break;
    case STMT_FETCH: note_fetch(traits, stmt); break;
    case STMT_INSTRUCTION:
        has(traits, instruction_feature(stmt_instruction(stmt)));
        has(traits, FEATURE_ASM);
        needs(traits, stmt_instruction(stmt)->spelling.needs);
        takes(traits, HAS_INSTRUCTIONS);
        break;
    case STMT_TRAP: has(traits, FEATURE_TRAP); break;
    case STMT_PRINT: has(traits, FEATURE_PRINTF); break;
    }
}

// The blocks around a statement, innermost first.
typedef struct Enclosing {
    const Block *block;
    const struct Enclosing *outer;
} Enclosing;

static bool label_encloses(const Enclosing *scope, uint32_t label) {
    for (; scope; scope = scope->outer) {
        LIST_EACH(stmt, scope->block) {
            if ((*stmt)->kind == STMT_LABEL && (*stmt)->label == label)
                return true;
        }
    }
    return false;
}

static bool jumps_into_a_block(const Block *block, const Enclosing *outer) {
    Enclosing scope = {block, outer};
    LIST_EACH(each, block) {
        const Stmt *stmt = *each;
        if ((stmt->kind == STMT_GOTO && !label_encloses(&scope, stmt->label)) ||
            jumps_into_a_block(&stmt->body, &scope) || jumps_into_a_block(&stmt->other, &scope))
            return true;
    }
    return false;
}

static void note_vars(KernelTraits *traits, const VarList *vars) {
    LIST_EACH(each, vars) {
        const Var *var = *each;
        note_type(traits, var->type);
        if (var->space != SPACE_PRIVATE)
            has(traits, var->space == SPACE_SHARED ? FEATURE_SHARED : FEATURE_CONSTANT);
        else if (var->type->kind == TYPE_ARRAY)
            has(traits, FEATURE_ARRAY);
        if (var->is_volatile)
            has(traits, FEATURE_VOLATILE);
        if (var->is_volatile && type_leaf(var->type)->kind != TYPE_SCALAR)
            takes(traits, HAS_VOLATILE_AGGREGATES);
        if (var->is_restrict)
            has(traits, FEATURE_RESTRICT);
        if (var->style)
            has(traits, var->style == VAR_BOOL ? FEATURE_BOOL : FEATURE_DYNAMIC);
        if (var->is_reference)
            has(traits, FEATURE_CXX);
    }
}

static void note_function(KernelTraits *traits, const Function *function) {
    note_vars(traits, &function->params);
    note_vars(traits, &function->locals);
    if (function->result)
        note_type(traits, function->result);
    if (function->style >= FUNCTION_TEMPLATE)
        has(traits, FEATURE_CXX);
    if (jumps_into_a_block(&function->body, NULL))
        takes(traits, HAS_JUMPS_INTO_BLOCKS);
}

KernelTraits kernel_traits(const Kernel *kernel) {
    KernelTraits traits = {.languages = IN_ANY};
    walk_kernel(&(Walker){note_stmt, note_expr, &traits}, kernel);
    LIST_EACH(record, &kernel->records) {
        LIST_EACH(field, &(*record)->fields)
            note_type(&traits, *field);
        if ((*record)->style != RECORD_PLAIN)
            has(&traits, FEATURE_CXX);
    }
    note_vars(&traits, &kernel->globals);
    LIST_EACH(helper, &kernel->helpers)
        note_function(&traits, *helper);
    note_function(&traits, kernel->entry);
    if (kernel->in->style == VAR_LDG)
        has(&traits, FEATURE_LDG);
    if (kernel->out->is_restrict)
        has(&traits, FEATURE_RESTRICT);
    if (kernel_threads(kernel) > kernel->block[0])
        has(&traits, FEATURE_GRID);
    needs(&traits, CAPABILITY_LANGUAGE);
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        if (features_has(&traits.features, feature)) {
            needs(&traits, feature_needs(feature));
            takes(&traits, feature_constructs(feature));
        }
    }
    return traits;
}
