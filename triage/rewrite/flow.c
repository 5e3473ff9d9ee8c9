// Rewrites of statements. Where a construct is dissolved, the jumps that left it become gotos.
#include "gen/ir/walk.h"
#include "triage/rewrite/draft.h"

static size_t position_of(const Node *node) {
    size_t at = 0;
    while (at < node->block->count && node->block->items[at] != node->stmt)
        at++;
    return at;
}

void draft_replace(Draft *draft, size_t node, Block with) {
    const Node *old = draft_node(draft, node);
    size_t at = position_of(old);
    if (at == old->block->count)
        return;
    LIST_REMOVE(old->block, at, 1);
    LIST_EACH(stmt, &with)
        LIST_INSERT(draft->kernel->arena, old->block, at++, *stmt);
}

void draft_insert(Draft *draft, size_t node, Stmt *stmt, bool after) {
    const Node *beside = draft_node(draft, node);
    size_t at = position_of(beside);
    if (at < beside->block->count)
        LIST_INSERT(draft->kernel->arena, beside->block, at + after, stmt);
}

static Stmt *label_new(Draft *draft) {
    Stmt *label = stmt_new(draft->kernel, STMT_LABEL);
    label->label = draft->labels++;
    return label;
}

// Turns the jumps of `kind` that leave the block into gotos, and says whether there were any.
static bool redirect(Block *block, StmtKind kind, const Stmt *label) {
    bool found = false;
    LIST_EACH(each, block) {
        Stmt *stmt = *each;
        bool catches = (stmt->kind == STMT_LOOP && kind != STMT_RETURN) ||
                       (stmt->kind == STMT_SWITCH && kind == STMT_BREAK);
        if (stmt->kind == kind) {
            *stmt = (Stmt){.kind = STMT_GOTO, .label = label->label};
            found = true;
        } else if (!catches) {
            found |= redirect(&stmt->body, kind, label);
            found |= redirect(&stmt->other, kind, label);
        }
    }
    return found;
}

// Ends the block with a label for its jumps of `kind`, if it needs one.
static void land_jumps(Draft *draft, Block *block, StmtKind kind) {
    if (block->count && block->items[block->count - 1]->kind == kind)
        block->count--;
    Stmt *label = label_new(draft);
    if (redirect(block, kind, label))
        block_add(draft->kernel, block, label);
}

static void rename_label(Block *block, uint32_t from, uint32_t to) {
    LIST_EACH(each, block) {
        Stmt *stmt = *each;
        if ((stmt->kind == STMT_GOTO || stmt->kind == STMT_LABEL) && stmt->label == from)
            stmt->label = to;
        rename_label(&stmt->body, from, to);
        rename_label(&stmt->other, from, to);
    }
}

static void renew_labels(Draft *draft, Block *whole, const Block *part) {
    LIST_EACH(stmt, part) {
        if ((*stmt)->kind == STMT_LABEL)
            rename_label(whole, (*stmt)->label, draft->labels++);
        renew_labels(draft, whole, &(*stmt)->body);
        renew_labels(draft, whole, &(*stmt)->other);
    }
}

static Block block_copy(Draft *draft, const Block *block) {
    Block copy = {0};
    LIST_EACH(stmt, block)
        block_add(draft->kernel, &copy, stmt_copy(draft->kernel, *stmt));
    renew_labels(draft, &copy, &copy);
    return copy;
}

static void block_append(Draft *draft, Block *block, Block more) {
    LIST_EACH(stmt, &more) {
        if ((*stmt)->kind != STMT_CASE)
            block_add(draft->kernel, block, *stmt);
    }
}

void draft_unroll(Draft *draft, size_t node, size_t times) {
    Stmt *stmt = draft_node(draft, node)->stmt;
    Block round = stmt->body, all = {0};
    if (stmt->kind == STMT_LOOP)
        land_jumps(draft, &round, STMT_CONTINUE);
    block_append(draft, &round, stmt->other);
    for (size_t i = 1; i <= times; i++)
        block_append(draft, &all, i < times ? block_copy(draft, &round) : round);
    land_jumps(draft, &all, STMT_BREAK);
    draft_replace(draft, node, all);
}

size_t loop_trips(const Survey *survey, const Trace *traces, size_t node) {
    const Stmt *loop = survey->nodes.items[node].stmt;
    const Block *block = loop->body.count ? &loop->body : &loop->other;
    uint64_t entries = traces[node].runs;
    if (!entries || !block->count)
        return 0;
    return (traces[survey_find(survey, block->items[0])].runs + entries - 1) / entries;
}

typedef struct {
    const Var *from;
    Var *to;
} Renaming;

static void rename_var(void *context, Expr **slot) {
    const Renaming *renaming = context;
    if ((*slot)->var == renaming->from)
        (*slot)->var = renaming->to;
}

// Gives the caller a variable of its own for the callee's `var`.
static Var *adopt_var(Kernel *kernel, Function *caller, const Var *var, const Block *body) {
    Renaming renaming = {var, var_new(kernel, &caller->locals, var->type, SPACE_PRIVATE)};
    renaming.to->is_volatile = var->is_volatile;
    renaming.to->style = var->style;
    walk_block(&(Walker){.expr = rename_var, .context = &renaming}, body);
    return renaming.to;
}

static void assign_results(Kernel *kernel, Block *block, const Expr *target) {
    for (size_t i = 0; i < block->count; i++) {
        Stmt *stmt = block->items[i];
        assign_results(kernel, &stmt->body, target);
        assign_results(kernel, &stmt->other, target);
        if (stmt->kind == STMT_RETURN && stmt->value)
            LIST_INSERT(kernel->arena, block, i++,
                        stmt_assign(kernel, expr_copy(kernel, target), stmt->value));
    }
}

void draft_inline(Draft *draft, size_t node) {
    Kernel *kernel = draft->kernel;
    Function *caller = draft_node(draft, node)->function;
    const Stmt *call = draft_node(draft, node)->stmt;
    Block body = block_copy(draft, &call->callee->body), all = {0};
    for (size_t i = 0; i < call->args.count; i++) {
        Var *param = adopt_var(kernel, caller, call->callee->params.items[i], &body);
        block_add(kernel, &all, stmt_assign(kernel, expr_var(kernel, param), call->args.items[i]));
    }
    LIST_EACH(local, &call->callee->locals)
        adopt_var(kernel, caller, *local, &body);
    if (call->target)
        assign_results(kernel, &body, call->target);
    land_jumps(draft, &body, STMT_RETURN);
    block_append(draft, &all, body);
    draft_replace(draft, node, all);
}

static void copy_parts(Kernel *kernel, Block *block, Expr *target, Expr *value) {
    const Type *type = target->type;
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_UNION) {
        block_add(kernel, block, stmt_assign(kernel, target, value));
        return;
    }
    for (uint32_t part = 0; part < type_part_count(type); part++) {
        Expr *own = expr_piece(kernel, value->kind == EXPR_BUILD ? value : expr_copy(kernel, value), part);
        copy_parts(kernel, block, expr_piece(kernel, expr_copy(kernel, target), part), own);
    }
}

void draft_split_copy(Draft *draft, size_t node) {
    const Stmt *stmt = draft_node(draft, node)->stmt;
    Block parts = {0};
    copy_parts(draft->kernel, &parts, stmt->target, stmt->value);
    draft_replace(draft, node, parts);
}
