// Dead code, found by a backward walk that keeps the set of variables that may still be read. Every jump but
// a loop's goes forward, so what is live at a jump is among all that the walk has seen live so far.
#include "gen/ir/walk.h"
#include "gen/ops/tensor.h"
#include "triage/reduce/tidy.h"

typedef struct {
    Arena *arena;
    size_t count; // of variable ids
    bool *pinned; // read in ways that the walk does not follow: by pointers, other threads or the host
    bool *ever;   // live somewhere after the present statement
    bool *live;   // where reads are noted
    bool changed;
} Sweep;

static void note_read(void *context, Expr **slot) {
    Sweep *sweep = context;
    if ((*slot)->var)
        sweep->live[(*slot)->var->id] = sweep->ever[(*slot)->var->id] = true;
}

// Notes what the statement itself reads. The variable that it stores to is not among that.
static void note_reads(Sweep *sweep, bool *live, Stmt *stmt) {
    Walker walker = {.expr = note_read, .context = sweep};
    sweep->live = live;
    walk_expr(&walker, &stmt->value);
    LIST_EACH(arg, &stmt->args)
        walk_expr(&walker, arg);
    if (stmt->target && place_is_indirect(stmt->target)) {
        walk_expr(&walker, &stmt->target);
        return;
    }
    for (Expr *step = stmt->target; step && step->args.count; step = step->args.items[0]) {
        if (step->kind == EXPR_INDEX)
            walk_expr(&walker, &step->args.items[1]);
    }
}

// Returns whether `into` grew.
static bool join(const Sweep *sweep, bool *into, const bool *more) {
    bool grew = false;
    for (size_t i = 0; i < sweep->count; i++) {
        grew |= more[i] && !into[i];
        into[i] |= more[i];
    }
    return grew;
}

static bool is_unread(const Sweep *sweep, const bool *live, const Expr *target) {
    if (place_is_indirect(target))
        return false;
    uint32_t id = place_root(target)->id;
    return !live[id] && !sweep->pinned[id];
}

static bool has_effects(const Block *block) {
    LIST_EACH(each, block) {
        const Stmt *stmt = *each;
        if (stmt->kind == STMT_BARRIER || stmt->kind >= STMT_WARP_SYNC || stmt_is_endless(stmt) ||
            (stmt->target && place_is_indirect(stmt->target)) ||
            (stmt->callee && has_effects(&stmt->callee->body)) || has_effects(&stmt->body) ||
            has_effects(&stmt->other))
            return true;
    }
    return false;
}

static size_t sweep_block(Sweep *sweep, Block *block, bool *live, bool commit);

static void sweep_loop(Sweep *sweep, Stmt *loop, bool *live, bool commit) {
    note_reads(sweep, live, loop);
    for (bool settled = false;;) {
        bool *inside = arena_copy(sweep->arena, live, sweep->count, sizeof *live);
        sweep_block(sweep, &loop->other, inside, commit && settled);
        sweep_block(sweep, &loop->body, inside, commit && settled);
        if (settled)
            return;
        settled = !join(sweep, live, inside);
        if (settled && !commit)
            return;
    }
}

// Returns whether the statement is needed, and makes `live` what is live before it.
static bool sweep_stmt(Sweep *sweep, Stmt *stmt, bool *live, bool commit) {
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_ATOMIC:
    case STMT_WARP:
    case STMT_CALL: {
        bool unread = !stmt->target || is_unread(sweep, live, stmt->target);
        if (unread && !(stmt->callee && has_effects(&stmt->callee->body)))
            return false;
        if (stmt->target && stmt->target->kind == EXPR_VAR)
            live[stmt->target->var->id] = false;
        break;
    }
    case STMT_INSTRUCTION:
        // An arrival counts even if nothing reads its state.
        if (stmt->target && stmt_instruction(stmt)->action != ACTION_ARRIVE &&
            is_unread(sweep, live, stmt->target))
            return false;
        if (stmt->target)
            live[stmt->target->var->id] = false;
        break;
    case STMT_IF: {
        bool *other = arena_copy(sweep->arena, live, sweep->count, sizeof *live);
        size_t kept = sweep_block(sweep, &stmt->body, live, commit);
        if (kept + sweep_block(sweep, &stmt->other, other, commit) == 0)
            return false;
        join(sweep, live, other);
        break;
    }
    case STMT_LOOP: sweep_loop(sweep, stmt, live, commit); break;
    case STMT_SWITCH:
        sweep_block(sweep, &stmt->body, live, commit);
        join(sweep, live, sweep->ever);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_GOTO: join(sweep, live, sweep->ever); break;
    default: break;
    }
    note_reads(sweep, live, stmt);
    return true;
}

// Returns how many statements are needed. With `commit`, the others are removed.
static size_t sweep_block(Sweep *sweep, Block *block, bool *live, bool commit) {
    size_t kept = 0;
    for (size_t i = block->count; i--;) {
        Stmt *stmt = block->items[i];
        const Stmt *next = i + 1 < block->count ? block->items[i + 1] : NULL;
        bool goes_nowhere =
            stmt->kind == STMT_GOTO && next && next->kind == STMT_LABEL && next->label == stmt->label;
        if (!goes_nowhere && sweep_stmt(sweep, stmt, live, commit)) {
            kept++;
        } else if (commit) {
            LIST_REMOVE(block, i, 1);
            sweep->changed = true;
        }
    }
    return kept;
}

static void pin_reads(void *context, Stmt *stmt) {
    Sweep *sweep = context;
    note_reads(sweep, sweep->ever, stmt);
}

static void pin_addressed(void *context, Expr **slot) {
    Sweep *sweep = context;
    const Var *root = (*slot)->kind == EXPR_ADDRESS ? place_root((*slot)->args.items[0]) : NULL;
    if (root && !place_is_indirect((*slot)->args.items[0]))
        sweep->pinned[root->id] = true;
}

static void sweep_function(Sweep *sweep, Function *function) {
    sweep->ever = ARENA_ARRAY(sweep->arena, bool, sweep->count);
    sweep_block(sweep, &function->body, ARENA_ARRAY(sweep->arena, bool, sweep->count), true);
}

void tidy_dead_code(Kernel *kernel) {
    Arena arena = {0};
    for (Sweep sweep = {.arena = &arena, .count = kernel->var_ids, .changed = true}; sweep.changed;) {
        sweep.changed = false;
        sweep.pinned = ARENA_ARRAY(&arena, bool, sweep.count);
        sweep.ever = ARENA_ARRAY(&arena, bool, sweep.count);
        walk_kernel(&(Walker){pin_reads, pin_addressed, &sweep}, kernel);
        sweep.pinned[kernel->out->id] = true;
        LIST_EACH(global, &kernel->globals)
            sweep.pinned[(*global)->id] |= sweep.ever[(*global)->id];
        LIST_EACH(helper, &kernel->helpers)
            sweep_function(&sweep, *helper);
        sweep_function(&sweep, kernel->entry);
    }
    arena_free(&arena);
}
