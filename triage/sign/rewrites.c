#include "triage/sign/rewrites.h"

#include "gen/check.h"
#include "gen/eval/repair.h"
#include "gen/text/words.h"
#include "triage/rewrite/draft.h"
#include "util/text.h"

#include <stdlib.h>

enum { MAX_UNROLLED_NODES = 6000, MAX_SPLIT_BYTES = 256 };

SiteMap site_map_of(Arena *arena, const Kernel *kernel, Language language) {
    SiteMap map = {.arena = arena, .language = language, .survey = survey_kernel(arena, kernel)};
    map.facts = facts_of(&map.survey);
    return map;
}

const Trace *site_map_traces(SiteMap *map) {
    if (!map->traces)
        map->traces = survey_trace(map->arena, &map->survey);
    return map->traces;
}

static const Node *node_at(const SiteMap *map, size_t number) {
    return &map->survey.nodes.items[number];
}

// The statement if the node is one, else NULL.
static const Stmt *stmt_at(const SiteMap *map, size_t number) {
    return node_at(map, number)->expr ? NULL : node_at(map, number)->stmt;
}

static StringList only(SiteMap *map, const char *shape) {
    StringList shapes = {0};
    if (shape)
        LIST_PUSH(map->arena, &shapes, shape);
    return shapes;
}

static StringList statement_if(SiteMap *map, size_t number, bool applies) {
    return only(map, applies ? shape_of_statement(map->arena, &map->survey, number) : NULL);
}

// ---- Values ----

static StringList opaque_shapes(SiteMap *map, size_t number) {
    const Node *node = node_at(map, number);
    if (!node->expr || !node->is_value || node->is_plumbing || !type_is_number(node->expr->type))
        return (StringList){0};
    const char *consumer = shape_of_consumer(map->arena, &map->survey, number);
    StringList shapes =
        consumer ? shapes_of_producers(map->arena, &map->survey, node->expr) : (StringList){0};
    LIST_EACH(shape, &shapes)
        *shape = arena_format(map->arena, "%s>%s", *shape, consumer);
    return shapes;
}

// Integers are xored with a zero that no compiler can know, since ptxas sees through a volatile local. The
// user of an exclusive or, or of a complement, would then still see one, so there the zero is added.
static void make_opaque(SiteMap *map, Draft *draft, size_t number) {
    StringList producers = shapes_of_producers(map->arena, &map->survey, node_at(map, number)->expr);
    const char *spelling = "zero";
    LIST_EACH(producer, &producers)
        spelling = text_starts_with(*producer, "xor.") || text_starts_with(*producer, "not.") ? "plus-zero"
                                                                                              : spelling;
    Expr **slot = draft_node(draft, number)->slot;
    *slot = expr_unary(draft->kernel, OP_OPAQUE, *slot);
    while (strcmp(op_info(OP_OPAQUE)->spellings[(*slot)->spelling].name, spelling) != 0)
        (*slot)->spelling++;
}

// The number of a spelling that prints otherwise than the operation does now, or -1.
static int other_spelling(const Expr *expr, Language language) {
    const OpInfo *info = op_info(expr->op);
    const Spelling *own = expr_spelling(expr, language);
    for (size_t i = 0; i < info->spelling_count; i++) {
        const Spelling *other =
            op_spelling(expr->op, i, language, expr_operand_type(expr), expr->type, expr->guarded);
        if (other && other != own && !other->needs)
            return (int)i;
    }
    return -1;
}

static StringList respell_shapes(SiteMap *map, size_t number) {
    const Expr *expr = node_at(map, number)->expr;
    const char *shape = expr ? shape_of_operation(map->arena, expr) : NULL;
    if (!shape || other_spelling(expr, map->language) < 0)
        return (StringList){0};
    return only(map, arena_format(map->arena, "%s:%s", shape, expr_spelling(expr, map->language)->name));
}

static void respell(SiteMap *map, Draft *draft, size_t number) {
    draft_node(draft, number)->expr->spelling =
        (uint8_t)other_spelling(node_at(map, number)->expr, map->language);
}

static StringList bypass_shapes(SiteMap *map, size_t number) {
    const Node *node = node_at(map, number);
    if (!node->expr)
        return statement_if(map, number,
                            node->stmt->kind >= STMT_ATOMIC ||
                                (node->stmt->kind == STMT_BARRIER && node->stmt->value));
    if (node->expr->kind == EXPR_TEXTURE)
        return only(map, "texture");
    if (node->expr->kind != EXPR_OP || operation_is_filler(node->expr))
        return (StringList){0};
    // A mode that survived the reduction is part of the bug, and makes a narrower cure.
    const char *shape = shape_of_operation(map->arena, node->expr);
    StringList shapes = {0};
    for (unsigned place = 0; place < MODE_PLACES; place++) {
        unsigned mode = mode_at(expr_modes(node->expr), place);
        if (mode)
            LIST_PUSH(map->arena, &shapes, arena_format(map->arena, "%s" SHAPE_MODE "%u", shape, place));
    }
    if (shape)
        LIST_PUSH(map->arena, &shapes, shape);
    return shapes;
}

// What must be xored with an operation's operands to give its result; NULL where that is not one value a
// thread.
static const uint64_t *correction_of(SiteMap *map, size_t number) {
    const Trace *traces = site_map_traces(map);
    const Node *node = node_at(map, number);
    if (!traces[number].values || traces[number].varies || node->function != map->survey.kernel->entry)
        return NULL;
    size_t threads = kernel_threads(map->survey.kernel), count = threads * node->expr->type->count;
    uint64_t *values = arena_copy(map->arena, traces[number].values, count, sizeof *values);
    for (size_t child = number + 1; child < node->end; child = node_at(map, child)->end) {
        if (node_at(map, child)->is_plumbing)
            continue;
        if (!traces[child].values || traces[child].varies)
            return NULL;
        for (size_t i = 0; i < count; i++)
            values[i] ^= traces[child].values[i % (threads * node_at(map, child)->expr->type->count)];
    }
    return values;
}

static Stmt *plain_barrier(Kernel *kernel, const Stmt *vote) {
    Stmt *barrier = stmt_new(kernel, STMT_BARRIER);
    barrier->fences_global = vote->fences_global;
    return barrier;
}

static void bypass(SiteMap *map, Draft *draft, size_t number) {
    Kernel *kernel = draft->kernel;
    const Node *node = draft_node(draft, number);
    Stmt *stmt = node->stmt;
    if (!node->expr && stmt->kind == STMT_INSTRUCTION) {
        draft_bypass_instruction(draft, number);
        return;
    }
    if (!node->expr) {
        // What orders memory stays, and a result becomes the operand.
        if (stmt->kind == STMT_BARRIER)
            draft_insert(draft, number, plain_barrier(kernel, stmt), true);
        bool has_result = stmt->target && place_space(stmt->target) == SPACE_PRIVATE;
        Stmt *copy = has_result ? stmt_assign(kernel, stmt->target,
                                              expr_coerce(kernel, stmt->value, stmt->target->type))
                                : NULL;
        draft_replace(draft, number, (Block){&copy, has_result, 1});
        return;
    }
    const Type *type = node->expr->type;
    const Type *bits = type_vector(scalar_integer(scalar_bits(type->scalar), false), type->count);
    const uint64_t *correction = correction_of(map, number);
    Expr *mixed = correction ? draft_input(draft, bits, correction, number) : NULL;
    for (size_t i = 0; i < node->expr->args.count && !expr_arg_is_modes(node->expr, i); i++) {
        Expr *operand = expr_coerce(kernel, node->expr->args.items[i], bits);
        mixed = mixed ? expr_binary(kernel, OP_XOR, mixed, operand) : operand;
    }
    *node->slot = expr_coerce(kernel, mixed, type);
}

// ---- Statements ----

static StringList restyle_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    StringList shapes = {0};
    for (Style style = 0; stmt && style < STYLE_COUNT; style++) {
        if (stmt->styles >> style & 1)
            LIST_PUSH(map->arena, &shapes,
                      arena_format(map->arena, "%s:%s", shape_of_statement(map->arena, &map->survey, number),
                                   ir_style_words[style]));
    }
    return shapes;
}

static void restyle(SiteMap *map, Draft *draft, size_t number) {
    (void)map;
    draft_node(draft, number)->stmt->styles = 0;
}

static StringList prune_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    bool is_jump = stmt && stmt->kind >= STMT_BREAK && stmt->kind <= STMT_GOTO;
    bool applies = is_jump || (stmt && (stmt->kind == STMT_BARRIER || stmt->kind == STMT_TRAP ||
                                        stmt->kind == STMT_PRINT || stmt_is_endless(stmt)));
    return statement_if(map, number, applies && !site_map_traces(map)[number].runs);
}

static void prune(SiteMap *map, Draft *draft, size_t number) {
    (void)map;
    draft_replace(draft, number, (Block){0});
}

// How many of the threads that came to a branch took its first arm.
static uint64_t times_taken(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    const Trace *traces = site_map_traces(map);
    const Block *arm = stmt->body.count ? &stmt->body : &stmt->other;
    uint64_t entered = arm->count ? traces[survey_find(&map->survey, arm->items[0])].thread_runs : 0;
    return arm == &stmt->body ? entered : traces[number].thread_runs - entered;
}

static StringList flatten_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    if (!stmt || stmt->kind != STMT_IF)
        return (StringList){0};
    uint64_t taken = times_taken(map, number);
    return statement_if(map, number, !taken || taken == site_map_traces(map)[number].thread_runs);
}

static void flatten(SiteMap *map, Draft *draft, size_t number) {
    const Stmt *stmt = draft_node(draft, number)->stmt;
    draft_replace(draft, number, times_taken(map, number) ? stmt->body : stmt->other);
}

static size_t trips_of(SiteMap *map, size_t number) {
    return loop_trips(&map->survey, site_map_traces(map), number);
}

// The statement's shape, with ".divergent" if the threads that came to it together went different ways.
static StringList control_if(SiteMap *map, size_t number, bool applies) {
    StringList shapes = statement_if(map, number, applies);
    const Stmt *stmt = stmt_at(map, number);
    if (!applies || !(stmt->body.count || stmt->other.count))
        return shapes;
    const Stmt *first = stmt->body.count ? stmt->body.items[0] : stmt->other.items[0];
    const Trace *outer = &site_map_traces(map)[number],
                *inner = &map->traces[survey_find(&map->survey, first)];
    if (inner->thread_runs * outer->runs != inner->runs * outer->thread_runs &&
        !strstr(shapes.items[0], ".barrier"))
        shapes.items[0] = arena_format(map->arena, "%s.divergent", shapes.items[0]);
    return shapes;
}

static StringList unroll_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    size_t size = node_at(map, number)->end - number;
    return control_if(map, number,
                      stmt && stmt->kind == STMT_LOOP && trips_of(map, number) * size <= MAX_UNROLLED_NODES);
}

// Each copy of a loop without barriers keeps its test, since threads may leave it at different times.
static void unroll(SiteMap *map, Draft *draft, size_t number) {
    Kernel *kernel = draft->kernel;
    Stmt *loop = draft_node(draft, number)->stmt, *test = stmt_new(kernel, STMT_IF);
    test->value = expr_unary(kernel, OP_LOGIC_NOT, loop->value);
    block_add(kernel, &test->body, stmt_new(kernel, STMT_BREAK));
    if (!strstr(shape_of_statement(map->arena, &map->survey, number), ".barrier"))
        LIST_INSERT(kernel->arena, loop->tests_last ? &loop->other : &loop->body, 0, test);
    draft_unroll(draft, number, trips_of(map, number));
}

static StringList blind_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    return control_if(map, number, stmt && stmt->kind >= STMT_IF && stmt->kind <= STMT_SWITCH);
}

static void blind(SiteMap *map, Draft *draft, size_t number) {
    size_t test = number + 1, end = node_at(map, test)->end;
    for (size_t child = test + 1; child < end && node_at(map, test)->expr->kind == EXPR_OP;
         child = node_at(map, child)->end)
        make_opaque(map, draft, child);
    make_opaque(map, draft, test);
}

static StringList fence_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    bool applies = stmt && (stmt->body.count || stmt->other.count || stmt->kind == STMT_BARRIER);
    return statement_if(map, number, applies && map->facts >> FACT_BARRIER & 1);
}

static void fence(SiteMap *map, Draft *draft, size_t number) {
    (void)map;
    draft_insert(draft, number, stmt_new(draft->kernel, STMT_BARRIER), false);
    draft_insert(draft, number, stmt_new(draft->kernel, STMT_BARRIER), true);
}

static StringList inline_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    return statement_if(map, number, stmt && stmt->kind == STMT_CALL);
}

static void inline_call(SiteMap *map, Draft *draft, size_t number) {
    (void)map;
    draft_inline(draft, number);
}

static StringList split_shapes(SiteMap *map, size_t number) {
    const Stmt *stmt = stmt_at(map, number);
    const Expr *target = stmt && stmt->kind == STMT_ASSIGN ? stmt->target : NULL;
    if (!target || type_size(target->type) > MAX_SPLIT_BYTES)
        return (StringList){0};
    bool is_stored_vector = target->type->kind == TYPE_VECTOR && target->kind != EXPR_VAR;
    return only(map, target->type->kind == TYPE_STRUCT ? "struct" : is_stored_vector ? "vector" : NULL);
}

static void split(SiteMap *map, Draft *draft, size_t number) {
    (void)map;
    draft_split_copy(draft, number);
}

// Whether the statement gives a variable something from memory that other threads may write after a barrier.
static bool keeps_a_load(const SiteMap *map, size_t number) {
    const Stmt *stmt = node_at(map, number)->stmt;
    const Var *var = stmt->kind == STMT_ASSIGN ? stmt->target->var : NULL;
    if (!var || var->is_volatile || var->space != SPACE_PRIVATE || var->type->kind != TYPE_SCALAR ||
        !(map->facts >> FACT_BARRIER & 1))
        return false;
    for (size_t i = number + 1; i < node_at(map, number)->end; i++) {
        const Expr *expr = node_at(map, i)->expr;
        if (expr_is_place(expr) && place_root(expr) != map->survey.kernel->in &&
            (place_space(expr) == SPACE_SHARED || place_space(expr) == SPACE_GLOBAL))
            return true;
    }
    return false;
}

static StringList volatile_shapes(SiteMap *map, size_t number) {
    const Node *node = node_at(map, number);
    if (!node->expr)
        return only(map, keeps_a_load(map, number) ? SHAPE_LOADED : NULL);
    const Var *var = node->expr->var;
    if (!var || var->is_volatile || var->space > SPACE_SHARED || var->type->kind != TYPE_ARRAY)
        return (StringList){0};
    for (size_t i = 0; i < number; i++) {
        if (node_at(map, i)->expr && node_at(map, i)->expr->var == var)
            return (StringList){0};
    }
    return only(map, var->space == SPACE_SHARED ? "shared" : "private");
}

static void make_volatile(SiteMap *map, Draft *draft, size_t number) {
    (void)map;
    const Node *node = draft_node(draft, number);
    (node->expr ? node->expr : node->stmt->target)->var->is_volatile = true;
}

static const struct {
    const char *name;
    StringList (*shapes)(SiteMap *map, size_t node);
    void (*apply)(SiteMap *map, Draft *draft, size_t node);
} rewrites[REWRITE_COUNT] = {
    [REWRITE_OPAQUE] = {"opaque", opaque_shapes, make_opaque},
    [REWRITE_RESPELL] = {"respell", respell_shapes, respell},
    [REWRITE_RESTYLE] = {"restyle", restyle_shapes, restyle},
    [REWRITE_PRUNE] = {"prune", prune_shapes, prune},
    [REWRITE_FLATTEN] = {"flatten", flatten_shapes, flatten},
    [REWRITE_BLIND] = {"blind", blind_shapes, blind},
    [REWRITE_UNROLL] = {"unroll", unroll_shapes, unroll},
    [REWRITE_FENCE] = {"fence", fence_shapes, fence},
    [REWRITE_INLINE] = {"inline", inline_shapes, inline_call},
    [REWRITE_SPLIT] = {"split", split_shapes, split},
    [REWRITE_VOLATILE] = {"volatile", volatile_shapes, make_volatile},
    [REWRITE_BYPASS] = {"bypass", bypass_shapes, bypass},
};

const char *rewrite_name(Rewrite rewrite) {
    return rewrites[rewrite].name;
}

const SiteList *site_map_sites(SiteMap *map, Rewrite rewrite) {
    for (size_t i = 0; i < map->survey.nodes.count && !map->listed[rewrite]; i++) {
        StringList shapes = rewrites[rewrite].shapes(map, i);
        LIST_EACH(shape, &shapes)
            LIST_PUSH(map->arena, &map->sites[rewrite], (Site){{rewrite, *shape}, i});
    }
    map->listed[rewrite] = true;
    return &map->sites[rewrite];
}

void site_map_find(SiteMap *map, Rule rule, SiteList *found) {
    const SiteList *sites = site_map_sites(map, rule.rewrite);
    LIST_EACH(site, sites) {
        if (strcmp(site->rule.shape, rule.shape) == 0)
            LIST_PUSH(map->arena, found, *site);
    }
}

// ---- Rewriting ----

// Children before parents, and at one node in the order of the rewrites.
static int by_node_descending(const void *a, const void *b) {
    const Site *first = a, *second = b;
    return first->node != second->node ? (first->node < second->node) - (first->node > second->node)
                                       : (int)first->rule.rewrite - (int)second->rule.rewrite;
}

// Only a bypass may change what the kernel computes.
static const Kernel *rewrite_all(SiteMap *map, const SiteList *sites) {
    Draft draft = draft_open(map->arena, map->survey.kernel, NULL);
    bool keeps_values = true;
    LIST_EACH(site, sites) {
        rewrites[site->rule.rewrite].apply(map, &draft, site->node);
        keeps_values &= site->rule.rewrite != REWRITE_BYPASS;
    }
    draft_close(&draft);
    if (!kernel_check(draft.kernel, NULL) || !(kernel_traits(draft.kernel).languages >> map->language & 1))
        return NULL;
    Evaluation after =
        keeps_values ? evaluate(map->arena, draft.kernel, NULL) : kernel_repair(draft.kernel, NULL);
    if (after.fault || (keeps_values ? memcmp(after.out, map->answer.out, 4 * after.out_count) != 0
                                     : !kernel_check(draft.kernel, NULL)))
        return NULL;
    map->rewritten_answer = after;
    return draft.kernel;
}

// Adds to `kept` as many of the sites as can be rewritten, and returns the kernel if there were any.
static const Kernel *rewrite_some(SiteMap *map, SiteList *kept, const Site *sites, size_t count) {
    size_t old = kept->count;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(map->arena, kept, sites[i]);
    const Kernel *rewritten = rewrite_all(map, kept);
    if (rewritten)
        return rewritten;
    kept->count = old;
    if (count == 1)
        return NULL;
    const Kernel *half = rewrite_some(map, kept, sites, count / 2);
    rewritten = rewrite_some(map, kept, sites + count / 2, count - count / 2);
    return rewritten ? rewritten : half;
}

const Kernel *sites_rewrite(SiteMap *map, const SiteList *sites) {
    if (!sites->count)
        return NULL;
    Site *sorted = arena_copy(map->arena, sites->items, sites->count, sizeof *sorted);
    qsort(sorted, sites->count, sizeof *sorted, by_node_descending);
    size_t count = 1;
    for (size_t i = 1; i < sites->count; i++) {
        if (sorted[i].node != sorted[count - 1].node)
            sorted[count++] = sorted[i];
    }
    if (!map->answer.out)
        map->answer = evaluate(map->arena, map->survey.kernel, NULL);
    return rewrite_some(map, &(SiteList){0}, sorted, count);
}
