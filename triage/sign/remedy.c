#include "triage/sign/remedy.h"

#include "gen/check.h"
#include "gen/eval/repair.h"
#include "triage/rewrite/draft.h"
#include "util/text.h"

#include <stdlib.h>

enum { MAX_UNROLLED_NODES = 6000, MAX_SPLIT_BYTES = 256 };

Patient patient_of(Arena *arena, const Kernel *kernel, Language language) {
    Patient patient = {.arena = arena, .language = language, .survey = survey_kernel(arena, kernel)};
    patient.facts = facts_of(&patient.survey);
    return patient;
}

const Trace *patient_traces(Patient *patient) {
    if (!patient->traces)
        patient->traces = survey_trace(patient->arena, &patient->survey);
    return patient->traces;
}

static const Node *node_at(const Patient *patient, size_t number) {
    return &patient->survey.nodes.items[number];
}

// The statement if the node is one, else NULL.
static const Stmt *stmt_at(const Patient *patient, size_t number) {
    return node_at(patient, number)->expr ? NULL : node_at(patient, number)->stmt;
}

static StringList only(Patient *patient, const char *shape) {
    StringList shapes = {0};
    if (shape)
        LIST_PUSH(patient->arena, &shapes, shape);
    return shapes;
}

static StringList statement_if(Patient *patient, size_t number, bool applies) {
    return only(patient, applies ? shape_of_statement(patient->arena, &patient->survey, number) : NULL);
}

// ---- Values ----

static StringList opaque_shapes(Patient *patient, size_t number) {
    const Node *node = node_at(patient, number);
    if (!node->expr || !node->is_value || node->is_plumbing || !type_is_number(node->expr->type))
        return (StringList){0};
    const char *consumer = shape_of_consumer(patient->arena, &patient->survey, number);
    StringList shapes =
        consumer ? shapes_of_producers(patient->arena, &patient->survey, node->expr) : (StringList){0};
    LIST_EACH(shape, &shapes)
        *shape = arena_format(patient->arena, "%s>%s", *shape, consumer);
    return shapes;
}

// Integers are xored with a zero that no compiler can know, since ptxas sees through a volatile local. The
// user of an exclusive or would then still see one, so there the zero is added.
static void make_opaque(Patient *patient, Draft *draft, size_t number) {
    StringList producers =
        shapes_of_producers(patient->arena, &patient->survey, node_at(patient, number)->expr);
    const char *spelling = "zero";
    LIST_EACH(producer, &producers)
        spelling = text_starts_with(*producer, "xor.") ? "plus-zero" : spelling;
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

static StringList respell_shapes(Patient *patient, size_t number) {
    const Expr *expr = node_at(patient, number)->expr;
    const char *shape = expr ? shape_of_operation(patient->arena, expr) : NULL;
    if (!shape || other_spelling(expr, patient->language) < 0)
        return (StringList){0};
    return only(patient,
                arena_format(patient->arena, "%s:%s", shape, expr_spelling(expr, patient->language)->name));
}

static void respell(Patient *patient, Draft *draft, size_t number) {
    draft_node(draft, number)->expr->spelling =
        (uint8_t)other_spelling(node_at(patient, number)->expr, patient->language);
}

static StringList bypass_shapes(Patient *patient, size_t number) {
    const Node *node = node_at(patient, number);
    if (!node->expr)
        return statement_if(patient, number,
                            node->stmt->kind == STMT_WARP || node->stmt->kind == STMT_ATOMIC);
    if (node->expr->kind == EXPR_TEXTURE)
        return only(patient, "texture");
    if (node->expr->kind != EXPR_OP || operation_is_filler(node->expr))
        return (StringList){0};
    // A mode that survived the reduction is part of the bug, and makes a narrower cure.
    const char *shape = shape_of_operation(patient->arena, node->expr);
    StringList shapes = {0};
    for (unsigned place = 0; place < MODE_PLACES; place++) {
        unsigned mode = mode_at(expr_modes(node->expr), place);
        if (mode)
            LIST_PUSH(patient->arena, &shapes,
                      arena_format(patient->arena, "%s" SHAPE_MODE "%u", shape, place));
    }
    if (shape)
        LIST_PUSH(patient->arena, &shapes, shape);
    return shapes;
}

// What must be xored with an operation's operands to give its result; NULL where that is not one value a
// thread.
static const uint64_t *correction_of(Patient *patient, size_t number) {
    const Trace *traces = patient_traces(patient);
    const Node *node = node_at(patient, number);
    if (!traces[number].values || traces[number].varies || node->function != patient->survey.kernel->entry)
        return NULL;
    size_t threads = kernel_threads(patient->survey.kernel), count = threads * node->expr->type->count;
    uint64_t *values = arena_copy(patient->arena, traces[number].values, count, sizeof *values);
    for (size_t child = number + 1; child < node->end; child = node_at(patient, child)->end) {
        if (node_at(patient, child)->is_plumbing)
            continue;
        if (!traces[child].values || traces[child].varies)
            return NULL;
        for (size_t i = 0; i < count; i++)
            values[i] ^= traces[child].values[i % (threads * node_at(patient, child)->expr->type->count)];
    }
    return values;
}

static void bypass(Patient *patient, Draft *draft, size_t number) {
    Kernel *kernel = draft->kernel;
    const Node *node = draft_node(draft, number);
    Stmt *stmt = node->stmt;
    if (!node->expr) {
        Stmt *copy = stmt_assign(kernel, stmt->target, expr_coerce(kernel, stmt->value, stmt->target->type));
        draft_replace(draft, number, (Block){&copy, stmt->kind == STMT_WARP, 1});
        return;
    }
    const Type *type = node->expr->type;
    const Type *bits = type_vector(scalar_integer(scalar_bits(type->scalar), false), type->count);
    const uint64_t *correction = correction_of(patient, number);
    Expr *mixed = correction ? draft_input(draft, bits, correction, number) : NULL;
    for (size_t i = 0; i < node->expr->args.count && !expr_arg_is_modes(node->expr, i); i++) {
        Expr *operand = expr_coerce(kernel, node->expr->args.items[i], bits);
        mixed = mixed ? expr_binary(kernel, OP_XOR, mixed, operand) : operand;
    }
    *node->slot = expr_coerce(kernel, mixed, type);
}

// ---- Statements ----

static StringList prune_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    bool is_jump = stmt && stmt->kind >= STMT_BREAK && stmt->kind <= STMT_GOTO;
    bool applies = is_jump || (stmt && stmt->kind == STMT_BARRIER);
    return statement_if(patient, number, applies && !patient_traces(patient)[number].runs);
}

static void prune(Patient *patient, Draft *draft, size_t number) {
    (void)patient;
    draft_replace(draft, number, (Block){0});
}

// How many of the threads that came to a branch took its first arm.
static uint64_t times_taken(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    const Trace *traces = patient_traces(patient);
    const Block *arm = stmt->body.count ? &stmt->body : &stmt->other;
    uint64_t entered = arm->count ? traces[survey_find(&patient->survey, arm->items[0])].thread_runs : 0;
    return arm == &stmt->body ? entered : traces[number].thread_runs - entered;
}

static StringList flatten_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    if (!stmt || stmt->kind != STMT_IF)
        return (StringList){0};
    uint64_t taken = times_taken(patient, number);
    return statement_if(patient, number, !taken || taken == patient_traces(patient)[number].thread_runs);
}

static void flatten(Patient *patient, Draft *draft, size_t number) {
    const Stmt *stmt = draft_node(draft, number)->stmt;
    draft_replace(draft, number, times_taken(patient, number) ? stmt->body : stmt->other);
}

static size_t trips_of(Patient *patient, size_t number) {
    return loop_trips(&patient->survey, patient_traces(patient), number);
}

// The statement's shape, with ".divergent" if the threads that came to it together went different ways.
static StringList control_if(Patient *patient, size_t number, bool applies) {
    StringList shapes = statement_if(patient, number, applies);
    const Stmt *stmt = stmt_at(patient, number);
    if (!applies || !(stmt->body.count || stmt->other.count))
        return shapes;
    const Stmt *first = stmt->body.count ? stmt->body.items[0] : stmt->other.items[0];
    const Trace *outer = &patient_traces(patient)[number],
                *inner = &patient->traces[survey_find(&patient->survey, first)];
    if (inner->thread_runs * outer->runs != inner->runs * outer->thread_runs &&
        !strstr(shapes.items[0], ".barrier"))
        shapes.items[0] = arena_format(patient->arena, "%s.divergent", shapes.items[0]);
    return shapes;
}

static StringList unroll_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    size_t size = node_at(patient, number)->end - number;
    return control_if(patient, number,
                      stmt && stmt->kind == STMT_LOOP &&
                          trips_of(patient, number) * size <= MAX_UNROLLED_NODES);
}

// Each copy of a loop without barriers keeps its test, since threads may leave it at different times.
static void unroll(Patient *patient, Draft *draft, size_t number) {
    Kernel *kernel = draft->kernel;
    Stmt *loop = draft_node(draft, number)->stmt, *test = stmt_new(kernel, STMT_IF);
    test->value = expr_unary(kernel, OP_LOGIC_NOT, loop->value);
    block_add(kernel, &test->body, stmt_new(kernel, STMT_BREAK));
    if (!strstr(shape_of_statement(patient->arena, &patient->survey, number), ".barrier"))
        LIST_INSERT(kernel->arena, loop->tests_last ? &loop->other : &loop->body, 0, test);
    draft_unroll(draft, number, trips_of(patient, number));
}

static StringList blind_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    return control_if(patient, number, stmt && stmt->kind >= STMT_IF && stmt->kind <= STMT_SWITCH);
}

static void blind(Patient *patient, Draft *draft, size_t number) {
    size_t test = number + 1, end = node_at(patient, test)->end;
    for (size_t child = test + 1; child < end && node_at(patient, test)->expr->kind == EXPR_OP;
         child = node_at(patient, child)->end)
        make_opaque(patient, draft, child);
    make_opaque(patient, draft, test);
}

static StringList fence_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    bool applies = stmt && (stmt->body.count || stmt->other.count || stmt->kind == STMT_BARRIER);
    return statement_if(patient, number, applies && patient->facts >> FACT_BARRIER & 1);
}

static void fence(Patient *patient, Draft *draft, size_t number) {
    (void)patient;
    draft_insert(draft, number, stmt_new(draft->kernel, STMT_BARRIER), false);
    draft_insert(draft, number, stmt_new(draft->kernel, STMT_BARRIER), true);
}

static StringList inline_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    return statement_if(patient, number, stmt && stmt->kind == STMT_CALL);
}

static void inline_call(Patient *patient, Draft *draft, size_t number) {
    (void)patient;
    draft_inline(draft, number);
}

static StringList split_shapes(Patient *patient, size_t number) {
    const Stmt *stmt = stmt_at(patient, number);
    const Expr *target = stmt && stmt->kind == STMT_ASSIGN ? stmt->target : NULL;
    if (!target || type_size(target->type) > MAX_SPLIT_BYTES)
        return (StringList){0};
    bool is_stored_vector = target->type->kind == TYPE_VECTOR && target->kind != EXPR_VAR;
    return only(patient, target->type->kind == TYPE_STRUCT ? "struct" : is_stored_vector ? "vector" : NULL);
}

static void split(Patient *patient, Draft *draft, size_t number) {
    (void)patient;
    draft_split_copy(draft, number);
}

// Whether the statement gives a variable something from memory that other threads may write after a barrier.
static bool keeps_a_load(const Patient *patient, size_t number) {
    const Stmt *stmt = node_at(patient, number)->stmt;
    const Var *var = stmt->kind == STMT_ASSIGN ? stmt->target->var : NULL;
    if (!var || var->is_volatile || var->space != SPACE_PRIVATE || var->type->kind != TYPE_SCALAR ||
        !(patient->facts >> FACT_BARRIER & 1))
        return false;
    for (size_t i = number + 1; i < node_at(patient, number)->end; i++) {
        const Expr *expr = node_at(patient, i)->expr;
        if (expr_is_place(expr) && place_root(expr) != patient->survey.kernel->in &&
            (place_space(expr) == SPACE_SHARED || place_space(expr) == SPACE_GLOBAL))
            return true;
    }
    return false;
}

static StringList volatile_shapes(Patient *patient, size_t number) {
    const Node *node = node_at(patient, number);
    if (!node->expr)
        return only(patient, keeps_a_load(patient, number) ? SHAPE_LOADED : NULL);
    const Var *var = node->expr->var;
    if (!var || var->is_volatile || var->space > SPACE_SHARED || var->type->kind != TYPE_ARRAY)
        return (StringList){0};
    for (size_t i = 0; i < number; i++) {
        if (node_at(patient, i)->expr && node_at(patient, i)->expr->var == var)
            return (StringList){0};
    }
    return only(patient, var->space == SPACE_SHARED ? "shared" : "private");
}

static void make_volatile(Patient *patient, Draft *draft, size_t number) {
    (void)patient;
    const Node *node = draft_node(draft, number);
    (node->expr ? node->expr : node->stmt->target)->var->is_volatile = true;
}

static const struct {
    const char *name;
    StringList (*shapes)(Patient *patient, size_t node);
    void (*apply)(Patient *patient, Draft *draft, size_t node);
} remedies[REMEDY_COUNT] = {
    [REMEDY_OPAQUE] = {"opaque", opaque_shapes, make_opaque},
    [REMEDY_RESPELL] = {"respell", respell_shapes, respell},
    [REMEDY_PRUNE] = {"prune", prune_shapes, prune},
    [REMEDY_FLATTEN] = {"flatten", flatten_shapes, flatten},
    [REMEDY_BLIND] = {"blind", blind_shapes, blind},
    [REMEDY_UNROLL] = {"unroll", unroll_shapes, unroll},
    [REMEDY_FENCE] = {"fence", fence_shapes, fence},
    [REMEDY_INLINE] = {"inline", inline_shapes, inline_call},
    [REMEDY_SPLIT] = {"split", split_shapes, split},
    [REMEDY_VOLATILE] = {"volatile", volatile_shapes, make_volatile},
    [REMEDY_BYPASS] = {"bypass", bypass_shapes, bypass},
};

const char *remedy_name(Remedy remedy) {
    return remedies[remedy].name;
}

const SiteList *patient_sites(Patient *patient, Remedy remedy) {
    for (size_t i = 0; i < patient->survey.nodes.count && !patient->listed[remedy]; i++) {
        StringList shapes = remedies[remedy].shapes(patient, i);
        LIST_EACH(shape, &shapes)
            LIST_PUSH(patient->arena, &patient->sites[remedy], (Site){{remedy, *shape}, i});
    }
    patient->listed[remedy] = true;
    return &patient->sites[remedy];
}

void patient_find(Patient *patient, Rule rule, SiteList *found) {
    const SiteList *sites = patient_sites(patient, rule.remedy);
    LIST_EACH(site, sites) {
        if (strcmp(site->rule.shape, rule.shape) == 0)
            LIST_PUSH(patient->arena, found, *site);
    }
}

// ---- Treatment ----

// Children before parents, and at one node in the order of the remedies.
static int by_node_descending(const void *a, const void *b) {
    const Site *first = a, *second = b;
    return first->node != second->node ? (first->node < second->node) - (first->node > second->node)
                                       : (int)first->rule.remedy - (int)second->rule.remedy;
}

// Only a bypass may change what the kernel computes.
static const Kernel *treat_all(Patient *patient, const SiteList *sites, const Evaluation *before) {
    Draft draft = draft_open(patient->arena, patient->survey.kernel, NULL);
    bool keeps_values = true;
    LIST_EACH(site, sites) {
        remedies[site->rule.remedy].apply(patient, &draft, site->node);
        keeps_values &= site->rule.remedy != REMEDY_BYPASS;
    }
    draft_close(&draft);
    if (!kernel_check(draft.kernel, NULL) ||
        !(kernel_traits(draft.kernel).languages >> patient->language & 1))
        return NULL;
    if (!keeps_values)
        return kernel_repair(draft.kernel, NULL).fault || !kernel_check(draft.kernel, NULL) ? NULL
                                                                                            : draft.kernel;
    Evaluation after = evaluate(patient->arena, draft.kernel, NULL);
    return !after.fault && memcmp(after.out, before->out, 4 * before->out_count) == 0 ? draft.kernel : NULL;
}

// Adds to `kept` as many of the sites as can be treated, and returns the kernel if there were any.
static const Kernel *treat_some(Patient *patient, SiteList *kept, const Site *sites, size_t count,
                                const Evaluation *before) {
    size_t old = kept->count;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(patient->arena, kept, sites[i]);
    const Kernel *treated = treat_all(patient, kept, before);
    if (treated)
        return treated;
    kept->count = old;
    if (count == 1)
        return NULL;
    const Kernel *half = treat_some(patient, kept, sites, count / 2, before);
    treated = treat_some(patient, kept, sites + count / 2, count - count / 2, before);
    return treated ? treated : half;
}

const Kernel *patient_treat(Patient *patient, const SiteList *sites) {
    if (!sites->count)
        return NULL;
    Site *sorted = arena_copy(patient->arena, sites->items, sites->count, sizeof *sorted);
    qsort(sorted, sites->count, sizeof *sorted, by_node_descending);
    size_t count = 1;
    for (size_t i = 1; i < sites->count; i++) {
        if (sorted[i].node != sorted[count - 1].node)
            sorted[count++] = sorted[i];
    }
    Evaluation before = evaluate(patient->arena, patient->survey.kernel, NULL);
    return treat_some(patient, &(SiteList){0}, sorted, count, &before);
}
