// Decides where each local is declared.
//
// Statements are numbered in source order. A local is declared by its first mention if that assigns all of
// it, every other mention is in the rest of that block, and no jump enters the rest of that block. The
// assignment then runs before every use, so nothing is lost when the block ends or a loop comes round. A
// variable whose address is taken could be reached from outside, so it stays in the outermost block.
#include "gen/ir/walk.h"
#include "gen/print/printer.h"

typedef struct {
    uint32_t end;     // the number of its last statement
    bool is_nested;   // not the function's own block
    bool can_declare; // a switch's cases jump past declarations
} Scope;

typedef struct {
    uint32_t first, last;
    const Stmt *assignment; // the first mention, if it could declare the variable
    const Scope *scope;
    uint32_t loop_end; // of the `for` that `assignment` starts, or 0
    bool is_addressed;
} Life;

typedef struct {
    uint32_t label, at;
} Mark;

typedef struct {
    Printer *printer;
    Life *lives; // by id
    uint32_t now;
    LIST_OF(Mark) gotos;
    LIST_OF(Mark) labels;
} Planner;

bool block_starts_loop(const Block *block, size_t at) {
    const Stmt *start = block->items[at];
    if (at + 1 == block->count || block->items[at + 1]->kind != STMT_LOOP || start->kind != STMT_ASSIGN ||
        start->target->kind != EXPR_VAR)
        return false;
    LIST_EACH(step, &block->items[at + 1]->other) {
        if ((*step)->target->var == start->target->var)
            return true;
    }
    return false;
}

static void note_mention(void *context, Expr **slot) {
    Planner *planner = context;
    const Expr *expr = *slot;
    if (expr->kind == EXPR_VAR) {
        Life *life = &planner->lives[expr->var->id];
        life->first = life->first ? life->first : planner->now;
        life->last = planner->now;
    } else if (expr->kind == EXPR_ADDRESS) {
        planner->lives[place_root(expr->args.items[0])->id].is_addressed = true;
    }
}

static void plan_block(Planner *planner, const Block *block, bool is_nested, bool can_declare);

static void plan_stmt(Planner *planner, Stmt *stmt, const Scope *scope) {
    const Walker walker = {.expr = note_mention, .context = planner};
    planner->now++;
    walk_expr(&walker, &stmt->value);
    LIST_EACH(arg, &stmt->args)
        walk_expr(&walker, arg);
    if (stmt->target && stmt->target->kind == EXPR_VAR && !stmt->by_memcpy && !stmt->embedding) {
        Life *life = &planner->lives[stmt->target->var->id];
        if (!life->first) {
            life->assignment = stmt;
            life->scope = scope;
        }
    }
    walk_expr(&walker, &stmt->target);
    if (stmt->kind == STMT_GOTO)
        LIST_PUSH(planner->printer->arena, &planner->gotos, (Mark){stmt->label, planner->now});
    if (stmt->kind == STMT_LABEL)
        LIST_PUSH(planner->printer->arena, &planner->labels, (Mark){stmt->label, planner->now});
    if (stmt->kind == STMT_LOOP)
        walk_block(&walker, &stmt->other);
    plan_block(planner, &stmt->body, true, stmt->kind != STMT_SWITCH);
    if (stmt->kind == STMT_IF)
        plan_block(planner, &stmt->other, true, true);
}

static void plan_block(Planner *planner, const Block *block, bool is_nested, bool can_declare) {
    if (!block->count)
        return;
    Scope *scope = ARENA_NEW(planner->printer->arena, Scope);
    for (size_t i = 0; i < block->count; i++) {
        plan_stmt(planner, block->items[i], scope);
        if (i && block_starts_loop(block, i - 1)) {
            Life *life = &planner->lives[block->items[i - 1]->target->var->id];
            if (life->assignment == block->items[i - 1])
                life->loop_end = planner->now;
        }
    }
    *scope = (Scope){planner->now, is_nested, can_declare};
}

// Whether a scope from the variable's first mention to statement `end` would do.
static bool scope_suffices(const Planner *planner, const Life *life, uint32_t end) {
    LIST_EACH(jump, &planner->gotos) {
        if (jump->at > life->first)
            break;
        LIST_EACH(label, &planner->labels) {
            if (label->label == jump->label && label->at > life->first && label->at <= end)
                return false;
        }
    }
    return life->last <= end;
}

void scopes_plan(Printer *printer, const Function *function) {
    Planner planner = {.printer = printer,
                       .lives = ARENA_ARRAY(printer->arena, Life, printer->kernel->var_ids)};
    plan_block(&planner, &function->body, false, true);
    LIST_EACH(local, &function->locals) {
        const Life *life = &planner.lives[(*local)->id];
        Declaration *declaration = &printer->declarations[(*local)->id];
        declaration->is_used = life->first;
        if (!life->assignment)
            continue;
        declaration->is_loop_local = !life->is_addressed && scope_suffices(&planner, life, life->loop_end);
        if (declaration->is_loop_local ||
            (life->scope->can_declare && !(life->is_addressed && life->scope->is_nested) &&
             scope_suffices(&planner, life, life->scope->end)))
            declaration->at = life->assignment;
    }
}
