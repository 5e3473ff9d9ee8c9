// Shapes each statement by the values that first reach it, so that comparisons go both ways, inner values
// touch their edges, and little collapses to a constant. It works on a sample of the threads, and leaves
// indices alone.
#include "gen/generate/generator.h"

#include "gen/eval/repair.h"
#include "gen/ops/real.h"

enum { SAMPLE_LIMIT = 32, ENOUGH_THREADS = 6 };

typedef struct {
    uint64_t of[SAMPLE_LIMIT];
    size_t count; // 0 if unknown
} Values;

typedef struct {
    Generator *g;
    Machine *machine;
} Tuning;

static bool varies(const Values *values) {
    for (size_t i = 1; i < values->count; i++) {
        if (values->of[i] != values->of[0])
            return true;
    }
    return false;
}

// Whether a few values stand for most of the threads.
static bool is_dull(const Values *values) {
    size_t distinct = 0;
    for (size_t i = 0; i < values->count; i++) {
        size_t first = 0;
        while (values->of[first] != values->of[i])
            first++;
        distinct += first == i;
    }
    return distinct * 4 <= values->count;
}

static void preview(const Tuning *tuning, Expr *expr, Values *values) {
    Samples samples;
    values->count = 0;
    if (expr->type->kind != TYPE_SCALAR || !machine_preview(tuning->machine, expr, &samples))
        return;
    values->count = MIN_OF(samples.count, SAMPLE_LIMIT);
    for (size_t i = 0; i < values->count; i++)
        values->of[i] = samples.values[i * samples.count / values->count];
}

static void fill(Values *values, uint64_t value) {
    for (size_t i = 0; i < SAMPLE_LIMIT; i++)
        values->of[i] = value;
}

static void apply(const Expr *expr, const Values *args, Values *result) {
    Operands x = {.type = expr_operand_type(expr)->scalar, .result = expr->type->scalar, .guarded = true};
    size_t last = expr->args.count - 1;
    result->count = args[0].count;
    for (size_t i = 0; i < result->count; i++) {
        x.a = args[0].of[i];
        x.b = args[MIN_OF(1, last)].of[i];
        x.c = args[MIN_OF(2, last)].of[i];
        x.d = args[last].of[i];
        result->of[i] = op_apply(expr->op, &x);
    }
}

static void set_constant(Generator *g, Expr *expr, size_t arg, uint64_t bits, Values *args) {
    expr->args.items[arg] = expr_const(g->kernel, expr->args.items[arg]->type, bits);
    fill(&args[arg], expr->args.items[arg]->bits);
}

// Compares with a value that one of the threads holds.
static void split_comparison(Generator *g, Expr *expr, Values *args, Values *result) {
    size_t varied = varies(&args[0]) ? 0 : 1;
    Scalar scalar = expr_operand_type(expr)->scalar;
    for (int tries = 0; tries < 4 && !varies(result); tries++) {
        uint64_t held = args[varied].of[below(g, result->count)];
        if (scalar_is_float(scalar) && real_is_nan(scalar, held))
            continue;
        set_constant(g, expr, !varied, held, args);
        apply(expr, args, result);
    }
}

// Picks the constant of a sum or an xor so that some thread's result is an edge of its type.
static void aim_at_edge(Generator *g, Expr *expr, Values *args) {
    Scalar scalar = expr->type->scalar;
    if ((expr->op != OP_ADD && expr->op != OP_XOR) || scalar_is_float(scalar) ||
        expr->args.items[1]->kind != EXPR_CONST || !varies(&args[0]) || !chance(g, 20))
        return;
    uint64_t top = 1ULL << (scalar_bits(scalar) - 1), edges[] = {top, top, top - 1, 0, UINT64_MAX};
    uint64_t edge = PICK_FROM(g, edges);
    uint64_t held = args[0].of[below(g, args[0].count)];
    set_constant(g, expr, 1, expr->op == OP_ADD ? edge - held : edge ^ held, args);
}

static void tune_expr(const Tuning *tuning, Expr **slot, Values *result) {
    Generator *g = tuning->g;
    Expr *expr = *slot;
    if (expr->kind != EXPR_OP || expr->type->kind != TYPE_SCALAR) {
        preview(tuning, expr, result);
        return;
    }
    Values args[MAX_OPERANDS] = {0};
    size_t varied = MAX_OPERANDS;
    result->count = 0;
    for (size_t arg = 0; arg < expr->args.count; arg++) {
        tune_expr(tuning, &expr->args.items[arg], &args[arg]);
        if (!args[arg].count)
            return;
        varied = varied == MAX_OPERANDS && varies(&args[arg]) ? arg : varied;
    }
    aim_at_edge(g, expr, args);
    apply(expr, args, result);
    // A few collapsed operations stay, since folding them is work for the optimiser too.
    if (result->count < ENOUGH_THREADS || varied == MAX_OPERANDS || varies(result) ||
        chance(g, g->policy.collapses))
        return;
    if (expr->op >= OP_EQ && expr->op <= OP_MASK_GE) {
        split_comparison(g, expr, args, result);
    } else if (type_is_integer(expr->type) && type_is_integer(expr->args.items[varied]->type)) {
        *slot = expr_convert(g->kernel, expr->type->scalar, expr->args.items[varied]);
        for (size_t i = 0; i < result->count; i++)
            result->of[i] = scalar_wrap(expr->type->scalar, args[varied].of[i]);
    }
}

static void tune_value(const Tuning *tuning, Stmt *stmt) {
    Values values, old;
    tune_expr(tuning, &stmt->value, &values);
    // Dull values would spread through the statements that read this variable.
    if (stmt->kind != STMT_ASSIGN || stmt->target->kind != EXPR_VAR || !type_is_integer(stmt->target->type) ||
        values.count < ENOUGH_THREADS || !is_dull(&values))
        return;
    preview(tuning, stmt->target, &old);
    if (old.count && chance(tuning->g, 80))
        stmt->value = blend(tuning->g, again(tuning->g, stmt->target), stmt->value);
}

static void make_it_hold(const Tuning *tuning, Stmt *stmt) {
    Values values;
    preview(tuning, stmt->value, &values);
    if (values.count && !varies(&values) && !values.of[0] && chance(tuning->g, 85))
        stmt->value = expr_unary(tuning->g->kernel, OP_LOGIC_NOT, stmt->value);
}

static bool all_give(const Expr *comparison, const Samples *left, uint64_t right, bool wanted) {
    Operands x = {.b = right, .type = expr_operand_type(comparison)->scalar, .result = SCALAR_I32};
    for (size_t i = 0; i < left->count; i++) {
        x.a = left->values[i];
        if (op_apply(comparison->op, &x) != wanted)
            return false;
    }
    return true;
}

// Draws constants until one will do. A bound may have none, and then becomes a test for one value.
static void make_unanimous(const Tuning *tuning, Expr *comparison, bool wanted) {
    Generator *g = tuning->g;
    Expr **constant = &comparison->args.items[1];
    Samples left;
    if (!machine_preview(tuning->machine, comparison->args.items[0], &left))
        return;
    for (int tries = 0; tries < 16; tries++) {
        Scalar scalar = (*constant)->type->scalar;
        uint64_t bits = (*constant)->bits;
        // A compiler would know the outcome of a bound at the end of the range.
        if (bits != scalar_min(scalar) && bits != scalar_max(scalar) &&
            all_give(comparison, &left, bits, wanted))
            return;
        if (tries == 8)
            comparison->op = wanted ? OP_NE : OP_EQ;
        *constant = expr_const(g->kernel, (*constant)->type, pcg_next64(&g->random));
    }
}

static void on_first_visit(void *context, Machine *machine, Stmt *stmt) {
    Tuning tuning = {context, machine};
    LIST_EACH(tunable, &tuning.g->tunables) {
        if (tunable->stmt != stmt)
            continue;
        if (tunable->goal >= TUNE_NEVER)
            make_unanimous(&tuning, stmt->value, tunable->goal == TUNE_ALWAYS);
        else
            (tunable->goal == TUNE_VALUE ? tune_value : make_it_hold)(&tuning, stmt);
        return;
    }
}

Evaluation tune_and_repair(Generator *g) {
    return kernel_repair(g->kernel, &(Tuner){on_first_visit, g});
}
