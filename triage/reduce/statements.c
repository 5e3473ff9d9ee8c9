// Passes that delete statements, or dissolve them into their parts.
#include "triage/reduce/reducer.h"

enum { MAX_UNROLLED_NODES = 1500, MAX_INLINED_NODES = 20000, MAX_SPLIT_BYTES = 128 };

static bool is_stmt(const Node *node, StmtKind kind) {
    return !node->expr && node->stmt->kind == kind;
}

// ---- Deleting. The last go first, so that a value's uses go before it does. ----

static void apply_delete(Draft *draft, const Edit *edit) {
    draft_replace(draft, edit->site, (Block){0});
}

static bool is_output(const Proposal *proposal, const Node *node) {
    return !node->expr && node->stmt->target && place_root(node->stmt->target) == proposal->kernel->out;
}

static void propose_outputs(Proposal *proposal) {
    for (size_t i = proposal->count; i--;) {
        if (is_output(proposal, &proposal->nodes[i]))
            propose(proposal, i, 0);
    }
}

// What never ran, and what tidying cannot judge: control flow, barriers, and stores to memory.
static void propose_prunings(Proposal *proposal) {
    for (size_t i = proposal->count; i--;) {
        const Node *node = &proposal->nodes[i];
        if (node->expr || node->stmt->kind == STMT_LABEL || is_output(proposal, node))
            continue;
        bool sets_variable = node->stmt->kind == STMT_ASSIGN && node->stmt->target->kind == EXPR_VAR;
        if (!sets_variable || !proposal->traces[i].runs)
            propose(proposal, i, 0);
    }
}

static void propose_deletions(Proposal *proposal) {
    for (size_t i = proposal->count; i--;) {
        if (!proposal->nodes[i].expr && proposal->nodes[i].stmt->kind != STMT_LABEL)
            propose(proposal, i, 0);
    }
}

// They share a name, so that what one was refused the others do not ask again.
const Pass pass_drop_outputs = {"delete", propose_outputs, apply_delete, PASS_REMOVES};
const Pass pass_prune = {"delete", propose_prunings, apply_delete, PASS_KEEPS_VALUES | PASS_REMOVES};
const Pass pass_delete = {"delete", propose_deletions, apply_delete, PASS_REMOVES | PASS_DOUBTFUL};

// ---- Unwrapping ----

typedef enum {
    KEEP_BODY,
    KEEP_OTHER,
    NEGATE,
    AS_BRANCH,
    AS_OUTPUT,
    WITHOUT_TARGET,
    WITHOUT_OPERAND,
    AS_ATOMIC
} Unwrapping;

// A crash may need the value of a statement, and nothing else of it.
static bool could_be_output(const Proposal *proposal, const Node *node) {
    const Stmt *stmt = node->stmt;
    return !proposal->values_matter && node->function == proposal->kernel->entry && stmt->value &&
           type_is_number(stmt->value->type) && !is_output(proposal, node);
}

static bool has_mask(const Stmt *stmt) {
    return (stmt->kind == STMT_WARP || stmt->kind == STMT_WARP_SYNC) && stmt_warp_mask(stmt);
}

static void propose_unwrappings(Proposal *proposal) {
    for (size_t i = 0; i < proposal->count; i++) {
        const Stmt *stmt = proposal->nodes[i].stmt;
        if (proposal->nodes[i].expr)
            continue;
        bool is_copy = stmt->target && stmt->value && stmt->kind != STMT_ASSIGN;
        if (stmt->body.count || stmt->kind == STMT_LOOP || is_copy)
            propose(proposal, i, KEEP_BODY);
        if (stmt->kind == STMT_IF && stmt->other.count)
            propose(proposal, i, KEEP_OTHER);
        if (stmt->kind == STMT_IF && !stmt->body.count)
            propose(proposal, i, NEGATE);
        if (stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH)
            propose(proposal, i, AS_BRANCH);
        if (could_be_output(proposal, &proposal->nodes[i]))
            propose(proposal, i, AS_OUTPUT);
        if (stmt->target && (stmt->kind == STMT_FETCH || stmt->kind == STMT_BARRIER))
            propose(proposal, i, WITHOUT_TARGET);
        if (stmt->kind == STMT_PRINT ? stmt->args.count : has_mask(stmt))
            propose(proposal, i, WITHOUT_OPERAND);
        if (stmt->kind == STMT_FETCH && !stmt->target && stmt->fetch < FETCH_EXCHANGE)
            propose(proposal, i, AS_ATOMIC);
    }
}

// A loop runs at most once, and a switch keeps the test of its first case.
static void make_branch(Draft *draft, size_t site) {
    Kernel *kernel = draft->kernel;
    Node *node = draft_node(draft, site);
    Stmt *old = node->stmt, *branch = stmt_new(kernel, STMT_IF);
    const Stmt *first = old->body.count ? old->body.items[0] : NULL;
    branch->value = old->value;
    if (first && first->kind == STMT_CASE && !first->is_default)
        branch->value =
            expr_binary(kernel, OP_EQ, old->value, expr_const(kernel, old->value->type, first->bits));
    draft_insert(draft, site, branch, false);
    draft_replace(draft, site, (Block){0});
    block_add(kernel, &branch->body, old);
    node->block = &branch->body;
    draft_unroll(draft, site, 1);
}

static void apply_unwrapping(Draft *draft, const Edit *edit) {
    Kernel *kernel = draft->kernel;
    Stmt *stmt = draft_node(draft, edit->site)->stmt;
    if (edit->choice == AS_OUTPUT) {
        Expr *word = expr_word(kernel, kernel->out, expr_thread(kernel, THREAD_GLOBAL), 0);
        Stmt *store = stmt_assign(kernel, word, expr_coerce(kernel, stmt->value, word->type));
        draft_replace(draft, edit->site, (Block){&store, 1, 1});
    } else if (edit->choice == WITHOUT_TARGET) {
        stmt->target = NULL;
        stmt->value = stmt->kind == STMT_BARRIER ? NULL : stmt->value;
    } else if (edit->choice == WITHOUT_OPERAND && stmt->kind == STMT_WARP_SYNC) {
        stmt->value = NULL;
    } else if (edit->choice == WITHOUT_OPERAND) {
        stmt->args.count--;
    } else if (edit->choice == AS_ATOMIC) {
        Expr *word = expr_part(kernel, stmt->args.items[0], 0);
        *stmt = (Stmt){.kind = STMT_ATOMIC, .op = stmt->op, .target = word, .value = stmt->value};
    } else if (edit->choice == AS_BRANCH) {
        make_branch(draft, edit->site);
    } else if (edit->choice == NEGATE) {
        *stmt = (Stmt){
            .kind = STMT_IF, .value = expr_unary(kernel, OP_LOGIC_NOT, stmt->value), .body = stmt->other};
    } else if (stmt->kind == STMT_IF) {
        draft_replace(draft, edit->site, edit->choice == KEEP_BODY ? stmt->body : stmt->other);
    } else if (stmt->target) {
        Stmt *copy = stmt_assign(kernel, stmt->target, expr_coerce(kernel, stmt->value, stmt->target->type));
        draft_replace(draft, edit->site, (Block){&copy, 1, 1});
    } else {
        draft_unroll(draft, edit->site, 1);
    }
}

const Pass pass_flatten = {"unwrap", propose_unwrappings, apply_unwrapping, PASS_KEEPS_VALUES};
const Pass pass_unwrap = {"unwrap", propose_unwrappings, apply_unwrapping, PASS_DOUBTFUL};

// ---- Opening up. These lengthen the kernel, but let values be cut out of helpers, loops and structs. ----

static void propose_inlinings(Proposal *proposal) {
    for (size_t i = 0; i < proposal->count && proposal->count < MAX_INLINED_NODES; i++) {
        if (is_stmt(&proposal->nodes[i], STMT_CALL))
            propose(proposal, i, 0);
    }
}

static void apply_inlining(Draft *draft, const Edit *edit) {
    draft_inline(draft, edit->site);
}

const Pass pass_inline_calls = {"inline calls", propose_inlinings, apply_inlining, PASS_MAY_GROW};

static void propose_unrollings(Proposal *proposal) {
    for (size_t i = 0; i < proposal->count && proposal->count < MAX_UNROLLED_NODES; i++) {
        if (!is_stmt(&proposal->nodes[i], STMT_LOOP))
            continue;
        size_t trips = loop_trips(&proposal->base->survey, proposal->traces, i);
        if (trips > 1 && trips * (proposal->nodes[i].end - i) <= MAX_UNROLLED_NODES)
            propose(proposal, i, trips);
    }
}

static void apply_unrolling(Draft *draft, const Edit *edit) {
    draft_unroll(draft, edit->site, edit->choice);
}

const Pass pass_unroll = {"unroll", propose_unrollings, apply_unrolling,
                          PASS_KEEPS_VALUES | PASS_MAY_GROW | PASS_ALONE};

static void propose_splits(Proposal *proposal) {
    for (size_t i = 0; i < proposal->count; i++) {
        if (!is_stmt(&proposal->nodes[i], STMT_ASSIGN))
            continue;
        const Type *type = proposal->nodes[i].stmt->target->type;
        if ((type->kind == TYPE_STRUCT || type->kind == TYPE_VECTOR) && type_size(type) <= MAX_SPLIT_BYTES)
            propose(proposal, i, 0);
    }
}

static void apply_split(Draft *draft, const Edit *edit) {
    draft_split_copy(draft, edit->site);
}

const Pass pass_split_copies = {"split", propose_splits, apply_split, PASS_KEEPS_VALUES | PASS_MAY_GROW};
