#include "triage/rewrite/survey.h"

bool expr_is_word_of(const Expr *expr, const Var *buffer, uint32_t *column) {
    if (expr->kind != EXPR_INDEX || expr->args.items[1]->kind != EXPR_CONST)
        return false;
    const Expr *row = expr->args.items[0];
    if (row->kind != EXPR_INDEX || row->args.items[0]->var != buffer)
        return false;
    if (column)
        *column = (uint32_t)expr->args.items[1]->bits;
    return true;
}

bool expr_is_plain_word(const Kernel *kernel, const Expr *expr) {
    if (!expr_is_word_of(expr, kernel->in, NULL) && !expr_is_word_of(expr, kernel->out, NULL))
        return false;
    const Expr *row = expr->args.items[0]->args.items[1];
    return row->kind == EXPR_CONST || (row->kind == EXPR_THREAD && row->index == THREAD_GLOBAL);
}

static bool operand_is_value(const Node *parent, size_t operand) {
    const Expr *expr = parent->expr;
    switch (expr->kind) {
    case EXPR_INDEX: return operand == 1 || expr->args.items[0]->type->kind == TYPE_POINTER;
    case EXPR_LANE:
    case EXPR_SWIZZLE: return parent->is_value;
    case EXPR_MEMBER:
    case EXPR_ADDRESS:
    case EXPR_SPAN:
    case EXPR_VIEW: return false;
    default: return true;
    }
}

// `node` has all but its expression and its end.
static void add_expr(Arena *arena, Survey *survey, Node node) {
    node.expr = *node.slot;
    if (!node.expr)
        return;
    size_t number = survey->nodes.count;
    LIST_PUSH(arena, &survey->nodes, node);
    Node child = node;
    child.parent = number;
    bool is_plumbing = node.is_plumbing || expr_is_plain_word(survey->kernel, node.expr);
    for (size_t i = 0; i < node.expr->args.count; i++) {
        child.is_plumbing = is_plumbing || expr_arg_is_modes(node.expr, i);
        child.slot = &node.expr->args.items[i];
        child.is_value = operand_is_value(&node, i);
        add_expr(arena, survey, child);
    }
    survey->nodes.items[number].end = survey->nodes.count;
}

static void add_block(Arena *arena, Survey *survey, Function *function, Block *block, size_t parent) {
    LIST_EACH(each, block) {
        Stmt *stmt = *each;
        size_t number = survey->nodes.count;
        Node node = {.function = function, .block = block, .stmt = stmt, .parent = parent};
        LIST_PUSH(arena, &survey->nodes, node);
        node.parent = number;
        node.slot = &stmt->target;
        add_expr(arena, survey, node);
        node.is_value = true;
        node.slot = &stmt->value;
        add_expr(arena, survey, node);
        LIST_EACH(arg, &stmt->args) {
            node.slot = arg;
            add_expr(arena, survey, node);
        }
        add_block(arena, survey, function, &stmt->body, number);
        add_block(arena, survey, function, &stmt->other, number);
        survey->nodes.items[number].end = survey->nodes.count;
    }
}

Survey survey_kernel(Arena *arena, const Kernel *kernel) {
    Survey survey = {.kernel = kernel};
    LIST_EACH(helper, &kernel->helpers)
        add_block(arena, &survey, *helper, &(*helper)->body, NO_NODE);
    add_block(arena, &survey, kernel->entry, &kernel->entry->body, NO_NODE);
    for (size_t i = 0; i < survey.nodes.count; i++)
        address_map_add(arena, &survey.numbers, node_address(&survey.nodes.items[i]), i);
    return survey;
}

size_t survey_find(const Survey *survey, const void *node) {
    return address_map_find(&survey->numbers, node);
}

bool survey_reads_texture(const Survey *survey) {
    LIST_EACH(node, &survey->nodes) {
        if (node->expr && node->expr->kind == EXPR_TEXTURE)
            return true;
    }
    return false;
}

typedef struct {
    Arena *arena;
    const Survey *survey;
    Trace *traces;
    bool **seen; // by node, then by thread
} Tracer;

static void trace_stmt(void *context, const Stmt *stmt, size_t threads) {
    Tracer *tracer = context;
    Trace *trace = &tracer->traces[survey_find(tracer->survey, stmt)];
    trace->runs++;
    trace->thread_runs += threads;
}

static void trace_value(void *context, const Expr *expr, const Samples *samples) {
    Tracer *tracer = context;
    size_t node = survey_find(tracer->survey, expr);
    if (node == NO_NODE || tracer->survey->nodes.items[node].is_plumbing || !samples->count)
        return;
    Trace *trace = &tracer->traces[node];
    size_t threads = kernel_threads(tracer->survey->kernel), lanes = expr->type->count;
    if (!trace->runs++) {
        trace->values = ARENA_ARRAY(tracer->arena, uint64_t, lanes * threads);
        tracer->seen[node] = ARENA_ARRAY(tracer->arena, bool, threads);
        for (size_t i = 0; i < lanes * threads; i++)
            trace->values[i] = samples->values[i / threads * samples->count];
    }
    trace->thread_runs += samples->count;
    for (size_t i = 0; i < samples->count; i++) {
        uint32_t thread = samples->threads[i];
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t *kept = &trace->values[lane * threads + thread];
            uint64_t value = samples->values[lane * samples->count + i];
            trace->varies |= tracer->seen[node][thread] && *kept != value;
            *kept = value;
        }
        tracer->seen[node][thread] = true;
    }
}

Trace *survey_trace(Arena *arena, const Survey *survey) {
    size_t count = survey->nodes.count;
    Tracer tracer = {arena, survey, ARENA_ARRAY(arena, Trace, count), ARENA_ARRAY(arena, bool *, count)};
    Arena scratch = {0};
    evaluate(&scratch, survey->kernel, &(Observer){trace_stmt, trace_value, &tracer});
    arena_free(&scratch);
    return tracer.traces;
}
