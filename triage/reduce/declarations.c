// Passes over spellings, qualifiers, fields and parameters.
#include "gen/ir/walk.h"
#include "triage/reduce/reducer.h"

// The sites past the nodes: a kind of declaration, its number, and a member of it.
typedef enum { SITE_VAR, SITE_RECORD, SITE_HELPER, SITE_KERNEL } SiteKind;
enum { MEMBERS = 128, NUMBERS = 1 << 20 };

static void propose_declared(Proposal *proposal, SiteKind kind, size_t number, size_t member,
                             uint64_t choice) {
    size_t site = ((size_t)kind * NUMBERS + number) * MEMBERS + member;
    // Records and helpers have no lasting names, so an edit is new again once their count has changed.
    const Kernel *kernel = proposal->kernel;
    size_t count = kind == SITE_RECORD   ? kernel->records.count
                   : kind == SITE_HELPER ? kernel->helpers.count
                                         : 0;
    propose_other(proposal, site, (uint64_t)count << 40 | site, choice);
}

typedef struct {
    SiteKind kind;
    size_t number, member;
} Declared;

static Declared declared_at(const Draft *draft, const Edit *edit) {
    size_t site = edit->site - draft->survey.nodes.count;
    return (Declared){(SiteKind)(site / MEMBERS / NUMBERS), site / MEMBERS % NUMBERS, site % MEMBERS};
}

// ---- The plainest spelling of everything ----

typedef enum {
    PLAIN_STYLE,
    PLAIN_GUARD,
    PLAIN_ALIGNMENT,
    PLAIN_KIND,
    PLAIN_SPACE,
    PLAIN_VAR_STYLE,
    PLAIN_ONE_STYLE // from here on, a Style that a statement loses
} Plainness;

static void propose_plain_vars(Proposal *proposal, const VarList *vars) {
    LIST_EACH(each, vars) {
        const Var *var = *each;
        if (var->is_volatile || var->is_restrict || var->is_reference)
            propose_declared(proposal, SITE_VAR, var->id, 0, PLAIN_STYLE);
        if (var->style)
            propose_declared(proposal, SITE_VAR, var->id, 2, PLAIN_VAR_STYLE);
        if (var->space == SPACE_SHARED)
            propose_declared(proposal, SITE_VAR, var->id, 1, PLAIN_SPACE);
    }
}

// A barrier of the group can stand for it.
static bool is_whole_warp_sync(const Stmt *stmt) {
    return stmt->kind == STMT_WARP_SYNC && !stmt->value;
}

static void propose_plain(Proposal *proposal) {
    const Kernel *kernel = proposal->kernel;
    propose_plain_vars(proposal, &(VarList){(Var *[]){kernel->in}, 1, 1});
    propose_plain_vars(proposal, &kernel->entry->locals);
    for (size_t i = 0; i < kernel->helpers.count; i++) {
        if (kernel->helpers.items[i]->style != FUNCTION_PLAIN)
            propose_declared(proposal, SITE_HELPER, i, 0, PLAIN_STYLE);
        propose_plain_vars(proposal, &kernel->helpers.items[i]->params);
        propose_plain_vars(proposal, &kernel->helpers.items[i]->locals);
    }
    for (size_t i = 0; i < proposal->count; i++) {
        const Expr *expr = proposal->nodes[i].expr;
        const Stmt *stmt = proposal->nodes[i].stmt;
        if (expr ? expr->spelling
                 : stmt->unroll || stmt->tests_last || stmt->fences_global || stmt->by_subgroup ||
                       stmt->by_memcpy || stmt->embedding || stmt->fetch || is_whole_warp_sync(stmt))
            propose(proposal, i, PLAIN_STYLE);
        for (Style style = 0; !expr && style < STYLE_COUNT; style++) {
            if (stmt->styles >> style & 1)
                propose(proposal, i, PLAIN_ONE_STYLE + style);
        }
        if (expr && expr->guarded)
            propose(proposal, i, PLAIN_GUARD);
    }
    for (size_t i = 0; i < kernel->records.count; i++) {
        const Type *record = kernel->records.items[i];
        if (record->style != RECORD_PLAIN)
            propose_declared(proposal, SITE_RECORD, i, 0, PLAIN_STYLE);
        if (record->alignment)
            propose_declared(proposal, SITE_RECORD, i, 1, PLAIN_ALIGNMENT);
        if (record->kind == TYPE_UNION)
            propose_declared(proposal, SITE_RECORD, i, 2, PLAIN_KIND);
    }
    propose_plain_vars(proposal, &kernel->globals);
    for (size_t style = 0; style < KERNEL_STYLE_COUNT; style++) {
        if ((kernel->style & ~(uint32_t)KERNEL_FREE) >> style & 1)
            propose_declared(proposal, SITE_KERNEL, 0, style, PLAIN_STYLE);
    }
}

static void make_vars_plain(Kernel *kernel, VarList *vars, size_t id, Plainness choice) {
    for (size_t i = 0; i < vars->count; i++) {
        Var *var = vars->items[i];
        if (var->id != id)
            continue;
        if (choice == PLAIN_STYLE) {
            var->is_volatile = var->is_restrict = var->is_reference = false;
        } else if (choice == PLAIN_VAR_STYLE) {
            var->style = VAR_PLAIN;
        } else if (var->space == SPACE_SHARED) {
            var->space = SPACE_PRIVATE;
            LIST_REMOVE(vars, i, 1);
            LIST_PUSH(kernel->arena, &kernel->entry->locals, var);
        }
    }
}

static void make_var_plain(Kernel *kernel, size_t id, Plainness choice) {
    make_vars_plain(kernel, &(VarList){(Var *[]){kernel->in}, 1, 1}, id, choice);
    kernel->out->is_restrict = kernel->in->is_restrict;
    make_vars_plain(kernel, &kernel->entry->locals, id, choice);
    make_vars_plain(kernel, &kernel->globals, id, choice);
    LIST_EACH(helper, &kernel->helpers) {
        make_vars_plain(kernel, &(*helper)->params, id, choice);
        make_vars_plain(kernel, &(*helper)->locals, id, choice);
    }
}

static void make_node_plain(const Node *node, Plainness choice) {
    Stmt *stmt = node->stmt;
    if (choice >= PLAIN_ONE_STYLE) {
        stmt->styles &= ~(1u << (choice - PLAIN_ONE_STYLE));
    } else if (!node->expr) {
        stmt->kind = is_whole_warp_sync(stmt) ? STMT_BARRIER : stmt->kind;
        stmt->unroll = 0;
        stmt->embedding = EMBED_NONE;
        stmt->args.count -= stmt->fetch == FETCH_COMPARE;
        stmt->fetch = FETCH_OP;
        stmt->tests_last = stmt->fences_global = stmt->by_subgroup = stmt->by_memcpy = false;
    } else if (choice == PLAIN_GUARD) {
        node->expr->guarded = false;
    } else {
        node->expr->spelling = 0;
    }
}

static void apply_plain(Draft *draft, const Edit *edit) {
    Kernel *kernel = draft->kernel;
    Plainness choice = (Plainness)edit->choice;
    if (edit->site < draft->survey.nodes.count) {
        make_node_plain(draft_node(draft, edit->site), choice);
        return;
    }
    Declared at = declared_at(draft, edit);
    if (at.kind == SITE_VAR)
        make_var_plain(kernel, at.number, choice);
    else if (at.kind == SITE_KERNEL)
        kernel->style &= ~(1u << at.member);
    else if (at.kind == SITE_HELPER)
        kernel->helpers.items[at.number]->style = FUNCTION_PLAIN;
    else if (choice == PLAIN_STYLE)
        kernel->records.items[at.number]->style = RECORD_PLAIN;
    else if (choice == PLAIN_ALIGNMENT)
        kernel->records.items[at.number]->alignment = 0;
    else
        kernel->records.items[at.number]->kind = TYPE_STRUCT;
}

const Pass pass_plain = {"plain", propose_plain, apply_plain, 0};

// ---- Fields and parameters that nothing names, and results that nothing takes ----

enum { MEMBER_RESULT = MEMBERS - 1 };

static bool is_named(const Proposal *proposal, const Type *record, size_t field, const Var *param) {
    for (size_t i = 0; i < proposal->count; i++) {
        const Expr *expr = proposal->nodes[i].expr;
        if (expr && (param ? expr->var == param
                           : expr->kind == EXPR_MEMBER && expr->args.items[0]->type == record &&
                                 expr->index == field))
            return true;
    }
    return false;
}

static void propose_members(Proposal *proposal) {
    const Kernel *kernel = proposal->kernel;
    for (size_t i = 0; i < kernel->records.count; i++) {
        const Type *record = kernel->records.items[i];
        for (size_t field = record->fields.count; field--;) {
            if (!is_named(proposal, record, field, NULL))
                propose_declared(proposal, SITE_RECORD, i, field, record->fields.count);
        }
    }
    for (size_t i = 0; i < kernel->helpers.count; i++) {
        const Function *helper = kernel->helpers.items[i];
        for (size_t param = 0; param < helper->params.count; param++) {
            if (!is_named(proposal, NULL, 0, helper->params.items[param]))
                propose_declared(proposal, SITE_HELPER, i, param, helper->params.count);
        }
        if (helper->result)
            propose_declared(proposal, SITE_HELPER, i, MEMBER_RESULT, 0);
    }
}

typedef struct {
    const Type *record;
    size_t field;
} Field;

static void skip_field(void *context, Expr **slot) {
    const Field *gone = context;
    Expr *expr = *slot;
    if (expr->kind == EXPR_MEMBER && expr->args.items[0]->type == gone->record && expr->index > gone->field)
        expr->index--;
    if (expr->kind == EXPR_BUILD && expr->type == gone->record && gone->field < expr->args.count)
        LIST_REMOVE(&expr->args, gone->field, 1);
}

static void drop_field(Kernel *kernel, Type *record, size_t field) {
    Walker walker = {.expr = skip_field, .context = &(Field){record, field}};
    walk_kernel(&walker, kernel);
    LIST_EACH(global, &kernel->globals)
        walk_expr(&walker, &(*global)->initial);
    LIST_REMOVE(&record->fields, field, 1);
}

static void drop_from_helper(Draft *draft, Function *helper, size_t member) {
    LIST_EACH(node, &draft->survey.nodes) {
        Stmt *stmt = node->stmt;
        if (node->expr)
            continue;
        if (member != MEMBER_RESULT && stmt->callee == helper)
            LIST_REMOVE(&stmt->args, member, 1);
        else if (member == MEMBER_RESULT && stmt->callee == helper)
            stmt->target = NULL;
        else if (member == MEMBER_RESULT && stmt->kind == STMT_RETURN && node->function == helper)
            stmt->value = NULL;
    }
    if (member == MEMBER_RESULT)
        helper->result = NULL;
    else
        LIST_REMOVE(&helper->params, member, 1);
}

static void apply_member(Draft *draft, const Edit *edit) {
    Declared at = declared_at(draft, edit);
    if (at.kind == SITE_RECORD)
        drop_field(draft->kernel, draft->kernel->records.items[at.number], at.member);
    else
        drop_from_helper(draft, draft->kernel->helpers.items[at.number], at.member);
}

const Pass pass_drop_members = {"members", propose_members, apply_member, 0};
