// Shape counts in whole units. The sizes of numbers, arrays and buffers only break ties.
#include "triage/reduce/cost.h"

#include "gen/ops/real.h"
#include "triage/rewrite/survey.h"

enum {
    UNIT = 4096,
    COST_DENORMAL = UNIT / 2, // a vendor would suspect flushing to zero first
    COST_CONSTANT = 1 * UNIT,
    COST_VARIABLE = 2 * UNIT,
    COST_INPUT = 3 * UNIT,
    COST_FLAG = 2 * UNIT, // a guard, a qualifier, a style
    COST_STEP = 4 * UNIT, // a conversion, or a step on the way to a place
    COST_ADD = 7 * UNIT,  // the operation that stands for any
    COST_OPERATION = 10 * UNIT,
    COST_DECLARATION = 6 * UNIT,
    COST_STATEMENT = 20 * UNIT,
    COST_CONSTRUCT = 50 * UNIT,    // control flow, a helper, a record, an idiom
    COST_INSTRUCTION = 300 * UNIT, // more than the statement that bypasses it
};

static uint64_t bit_length(uint64_t value) {
    return value ? 64 - (uint64_t)__builtin_clzll(value) : 0;
}

static uint64_t type_cost(const Type *type) {
    switch (type->kind) {
    case TYPE_SCALAR:
        return type->scalar == SCALAR_U32 ? 0 : type->scalar == SCALAR_I32 ? UNIT / 4 : UNIT / 2;
    case TYPE_VECTOR: return type_cost(type_scalar(type->scalar)) + (uint64_t)type->count * UNIT;
    case TYPE_ARRAY: return type_cost(type->element) + COST_STEP + bit_length(type->count);
    case TYPE_POINTER: return type_cost(type->element) + COST_STEP;
    default: return COST_FLAG;
    }
}

static uint64_t modes_cost(uint64_t modes) {
    uint64_t cost = 0;
    for (unsigned place = 0; place < MODE_PLACES; place++)
        cost += mode_at(modes, place) ? COST_CONSTANT + mode_at(modes, place) : 0;
    return cost;
}

static uint64_t own_cost(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONST: return COST_CONSTANT + bit_length(expr->bits);
    case EXPR_VAR: return COST_VARIABLE;
    case EXPR_THREAD: return COST_INPUT + expr->index;
    case EXPR_OP: {
        uint64_t cost = expr->op == OP_CONVERT ? COST_STEP : expr->op == OP_ADD ? COST_ADD : COST_OPERATION;
        cost += modes_cost(expr_modes(expr));
        cost += op_info(expr->op)->spellings[expr->spelling].form == FORM_ASM ? COST_OPERATION : 0;
        return cost + type_cost(expr->type) + (uint64_t)(expr->guarded + (expr->spelling != 0)) * COST_FLAG;
    }
    case EXPR_TEXTURE:
    case EXPR_SPAN:
    case EXPR_VIEW: return COST_STATEMENT;
    default: return COST_STEP;
    }
}

bool expr_reads_denormal(const Kernel *kernel, const Expr *expr, uint32_t *column) {
    if (expr->kind == EXPR_CONST)
        return real_is_denormal(expr->type->scalar, expr->bits);
    if (expr->kind != EXPR_OP || expr->op != OP_BITCAST || expr->type != type_scalar(SCALAR_F32))
        return false;
    const Expr *word = expr->args.items[0];
    word = word->kind == EXPR_OP && word->op == OP_CONVERT ? word->args.items[0] : word;
    if (!expr_is_word_of(word, kernel->in, column) || *column >= var_columns(kernel->in))
        return false;
    for (size_t row = 0; row < var_rows(kernel->in); row++) {
        if (real_is_denormal(SCALAR_F32, kernel->input[row * var_columns(kernel->in) + *column]))
            return true;
    }
    return false;
}

uint64_t expr_cost(const Kernel *kernel, const Expr *expr) {
    if (!expr)
        return 0;
    if (expr_is_plain_word(kernel, expr))
        return COST_INPUT;
    uint32_t column;
    uint64_t cost = own_cost(expr) + (expr_reads_denormal(kernel, expr, &column) ? COST_DENORMAL : 0);
    LIST_EACH(arg, &expr->args)
        cost += expr_cost(kernel, *arg);
    return cost;
}

static uint64_t block_cost(const Kernel *kernel, const Block *block) {
    uint64_t cost = 0;
    LIST_EACH(each, block) {
        const Stmt *stmt = *each;
        cost += stmt->kind == STMT_ASSIGN ? COST_STATEMENT : COST_CONSTRUCT;
        cost += stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH ? COST_STATEMENT : 0;
        cost += stmt->kind == STMT_IF && !stmt->body.count ? COST_STATEMENT : 0;
        if (stmt->kind == STMT_INSTRUCTION)
            cost += COST_INSTRUCTION + (uint64_t)stmt->instruction * COST_STEP + modes_cost(stmt->bits);
        unsigned flags = (stmt->unroll != 0) + stmt->tests_last + stmt->fences_global + stmt->by_subgroup +
                         stmt->by_memcpy + stmt->embedding + stmt->fetch + (stmt->kind == STMT_WARP_SYNC) +
                         (stmt->other.count && stmt->kind == STMT_IF);
        flags += (unsigned)__builtin_popcount(stmt->styles);
        cost +=
            (uint64_t)flags * COST_FLAG + expr_cost(kernel, stmt->target) + expr_cost(kernel, stmt->value);
        LIST_EACH(arg, &stmt->args)
            cost += expr_cost(kernel, *arg);
        cost += block_cost(kernel, &stmt->body) + block_cost(kernel, &stmt->other);
    }
    return cost;
}

static uint64_t vars_cost(const Kernel *kernel, const VarList *vars) {
    uint64_t cost = 0;
    LIST_EACH(each, vars) {
        const Var *var = *each;
        unsigned flags = var->is_volatile + var->is_restrict + var->is_reference + (var->style != VAR_PLAIN) +
                         (var->space != SPACE_PRIVATE);
        cost += COST_DECLARATION + type_cost(var->type) + (uint64_t)flags * COST_FLAG;
        cost += expr_cost(kernel, var->initial);
    }
    return cost;
}

static uint64_t function_cost(const Kernel *kernel, const Function *function) {
    uint64_t cost = COST_CONSTRUCT + (function->style != FUNCTION_PLAIN ? COST_FLAG : 0);
    cost += function->result ? COST_FLAG + type_cost(function->result) : 0;
    return cost + vars_cost(kernel, &function->params) + vars_cost(kernel, &function->locals) +
           block_cost(kernel, &function->body);
}

static uint64_t record_cost(const Type *record) {
    unsigned flags =
        (record->kind == TYPE_UNION) + (record->alignment != 0) + (record->style != RECORD_PLAIN);
    uint64_t cost = COST_CONSTRUCT + (uint64_t)flags * COST_FLAG;
    LIST_EACH(field, &record->fields)
        cost += COST_DECLARATION + type_cost(*field);
    return cost;
}

static uint64_t launch_cost(const Kernel *kernel) {
    uint32_t threads = kernel_threads(kernel);
    uint64_t cost = bit_length(threads - 1) * COST_STATEMENT + (kernel->in->is_restrict ? COST_FLAG : 0);
    cost += kernel->in->style ? COST_FLAG : 0;
    cost += (uint64_t)__builtin_popcount(kernel->style) * COST_FLAG;
    cost += threads != kernel->block[0] ? COST_STATEMENT : 0;
    size_t words = (size_t)var_rows(kernel->in) * var_columns(kernel->in), ones = 0;
    for (size_t i = 0; i < words; i++)
        ones += bit_length(kernel->input[i]);
    return cost + MIN_OF(ones, UNIT / 8) + 8 * bit_length(words) + bit_length(var_rows(kernel->out)) +
           var_columns(kernel->out);
}

uint64_t kernel_cost(const Kernel *kernel, const Evaluation *evaluation) {
    uint64_t cost = launch_cost(kernel) + vars_cost(kernel, &kernel->globals);
    cost += (uint64_t)__builtin_popcount(evaluation->idioms) * COST_CONSTRUCT;
    LIST_EACH(record, &kernel->records)
        cost += record_cost(*record);
    LIST_EACH(helper, &kernel->helpers)
        cost += function_cost(kernel, *helper);
    return cost + function_cost(kernel, kernel->entry);
}
