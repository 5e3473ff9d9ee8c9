// Statements, and the ways to lay out branches, loops and switches.
#include "gen/ir/walk.h"
#include "gen/ops/tensor.h"
#include "gen/ptx/writer.h"

enum { MAX_TABLE = 64 };

static const char *negated(Writer *writer, const char *predicate) {
    return predicate[0] == '!' ? predicate + 1 : TEXT(writer, "!%s", predicate);
}

static void put_label(Writer *writer, const char *label) {
    asm_line(writer, "%s:", label);
}

// One that all threads take cannot part them.
static void jump(Writer *writer, const char *label) {
    asm_emit(writer, "bra%s %s", !writer->guard && has_style(writer, STYLE_UNIFORM) ? ".uni" : "", label);
}

static const char *uniformity(Writer *writer, const Expr *value) {
    return has_style(writer, STYLE_UNIFORM) && asm_is_uniform(writer->vars, writer->kernel, value) ? ".uni"
                                                                                                   : "";
}

// Goes to the label where the statement's condition is as `wanted`.
static void branch(Writer *writer, bool wanted, const char *label) {
    const Expr *value = writer->stmt->value;
    const char *holds = asm_condition(writer, value);
    if (!has_style(writer, STYLE_INDIRECT)) {
        asm_emit(writer, "@%s%s bra%s %s", wanted ? "" : "!", holds, uniformity(writer, value), label);
        return;
    }
    const char *index = asm_temporary(writer, 32), *next = asm_label(writer), *table = asm_label(writer);
    asm_emit(writer, "selp.u32 %s, %d, %d, %s", index, wanted, !wanted, holds);
    asm_line(writer, "%s: .branchtargets %s, %s;", table, next, label);
    asm_emit(writer, "brx.idx%s %s, %s", uniformity(writer, value), index, table);
    put_label(writer, next);
}

// ---- Branches ----

static void note_label(void *context, Stmt *stmt) {
    *(bool *)context |= stmt->kind == STMT_LABEL;
}

static bool is_jump(const Stmt *stmt) {
    return stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_GOTO ||
           (stmt->kind == STMT_RETURN && !stmt->value);
}

// A jump into an arm would miss the setting of its guard.
static bool is_predicated(const Stmt *stmt) {
    if (!(stmt->styles & (1u << STYLE_PREDICATED | 1u << STYLE_SPECULATED)))
        return !stmt->other.count && stmt->body.count == 1 && is_jump(stmt->body.items[0]) &&
               !(stmt->styles & (1u << STYLE_INVERTED | 1u << STYLE_DISTANT | 1u << STYLE_UNIFORM));
    bool has_label = false;
    walk_stmt(&(Walker){.stmt = note_label, .context = &has_label}, (Stmt *)stmt);
    return !has_label;
}

// Where the guard in hand holds, and so does the predicate or its opposite.
static const char *narrowed_guard(Writer *writer, const char *holds, bool wanted) {
    if (!writer->guard)
        return wanted ? holds : negated(writer, holds);
    const char *both = asm_temporary(writer, PREDICATE_BITS);
    asm_line(writer, "mov.pred %s, 0;", both);
    asm_emit(writer, "@%s %s.pred %s, %s", writer->guard, wanted ? "mov" : "not", both, holds);
    return both;
}

static void predicate_arms(Writer *writer, const Stmt *stmt) {
    const char *outer = writer->guard, *holds = asm_condition(writer, stmt->value);
    // The arms may change a variable.
    if (holds[0] != '%') {
        const char *variable = holds;
        holds = asm_temporary(writer, PREDICATE_BITS);
        asm_emit(writer, "mov.pred %s, %s", holds, variable);
    }
    for (int arm = 0; arm < 2; arm++) {
        bool wanted = arm == has_style(writer, STYLE_INVERTED);
        const Block *block = wanted ? &stmt->body : &stmt->other;
        if (!block->count)
            continue;
        writer->guard = narrowed_guard(writer, holds, wanted);
        writer->speculates = has_style(writer, STYLE_SPECULATED);
        asm_block(writer, block);
        writer->guard = outer;
    }
}

static void print_distant(Writer *writer, const Block *block, const char *start, const char *end) {
    LineList near = writer->lines;
    writer->lines = (LineList){0};
    put_label(writer, start);
    asm_block(writer, block);
    jump(writer, end);
    LIST_EACH(line, &writer->lines)
        LIST_PUSH(writer->arena, &writer->distant, *line);
    writer->lines = near;
}

static void print_if(Writer *writer, const Stmt *stmt) {
    bool is_inverted = has_style(writer, STYLE_INVERTED), is_distant = has_style(writer, STYLE_DISTANT);
    // The arm that is fallen into, and the one that is branched to.
    bool swaps = is_inverted != is_distant;
    const Block *first = swaps ? &stmt->other : &stmt->body, *second = swaps ? &stmt->body : &stmt->other;
    const char *end = asm_label(writer), *other = second->count ? asm_label(writer) : end;
    branch(writer, swaps, other);
    asm_block(writer, first);
    if (second->count && is_distant) {
        print_distant(writer, second, other, end);
    } else if (second->count) {
        jump(writer, end);
        put_label(writer, other);
        asm_block(writer, second);
    }
    put_label(writer, end);
}

// ---- Loops ----

static void print_loop(Writer *writer, const Stmt *stmt) {
    const char *top = asm_label(writer), *test = NULL;
    const char *end = writer->break_label = asm_label(writer),
               *step = writer->continue_label = asm_label(writer);
    bool is_guarded = !stmt->tests_last && has_style(writer, STYLE_ROTATED);
    bool jumps_in = !stmt->tests_last && !is_guarded && has_style(writer, STYLE_INVERTED);
    bool tests_first = !stmt->tests_last && !is_guarded && !jumps_in;
    if (is_guarded)
        branch(writer, false, end);
    if (jumps_in)
        jump(writer, test = asm_label(writer));
    else
        put_label(writer, top);
    // The pragma belongs to the loop's header: the block by which it is entered.
    const char *pragma = stmt->unroll == 1 ? ".pragma \"nounroll\";" : NULL;
    if (jumps_in)
        put_label(writer, top);
    else if (pragma)
        asm_line(writer, "%s", pragma);
    if (tests_first)
        branch(writer, false, end);
    asm_block(writer, &stmt->body);
    put_label(writer, step);
    asm_block(writer, &stmt->other);
    if (jumps_in)
        put_label(writer, test);
    if (jumps_in && pragma)
        asm_line(writer, "%s", pragma);
    if (tests_first)
        jump(writer, top);
    else
        branch(writer, true, top);
    put_label(writer, end);
}

// ---- Switches ----

// `labels` has one for each statement of the body that is a case. Returns false if the cases are too far
// apart.
static bool jump_by_table(Writer *writer, const Stmt *stmt, const char *value, const char **labels,
                          const char *otherwise) {
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    LIST_EACH(each, &stmt->body) {
        if ((*each)->kind == STMT_CASE && !(*each)->is_default) {
            least = MIN_OF(least, (int64_t)(*each)->bits);
            greatest = MAX_OF(greatest, (int64_t)(*each)->bits);
        }
    }
    if (least > greatest || greatest - least >= MAX_TABLE)
        return false;
    const char *targets[MAX_TABLE];
    size_t count = (size_t)(greatest - least) + 1;
    for (size_t i = 0; i < count; i++)
        targets[i] = otherwise;
    for (size_t i = 0; i < stmt->body.count; i++) {
        if (labels[i] && labels[i] != otherwise)
            targets[(int64_t)stmt->body.items[i]->bits - least] = labels[i];
    }
    const char *index = asm_temporary(writer, 32), *is_past = asm_temporary(writer, PREDICATE_BITS);
    const char *table = asm_label(writer), *uniform = uniformity(writer, stmt->value);
    asm_emit(writer, "sub.u32 %s, %s, %s", index, value,
             asm_constant(writer, SCALAR_U32, (uint64_t)least).text);
    asm_emit(writer, "setp.hs.u32 %s, %s, %zu", is_past, index, count);
    asm_emit(writer, "@%s bra%s %s", is_past, uniform, otherwise);
    asm_line(writer, "%s: .branchtargets %s;", table,
             printer_join(writer->printer, &(StringList){targets, count, count}, ", "));
    asm_emit(writer, "brx.idx%s %s, %s", uniform, index, table);
    return true;
}

static void print_stmt(Writer *writer, const Stmt *stmt);

static void print_switch(Writer *writer, const Stmt *stmt) {
    const Block *body = &stmt->body;
    Scalar scalar = stmt->value->type->scalar;
    const char *end = writer->break_label = asm_label(writer), *otherwise = end;
    const char *value = asm_scalar(writer, stmt->value, NULL).text;
    const char **labels = ARENA_ARRAY(writer->arena, const char *, body->count);
    for (size_t i = 0; i < body->count; i++) {
        labels[i] = body->items[i]->kind == STMT_CASE ? asm_label(writer) : NULL;
        otherwise = labels[i] && body->items[i]->is_default ? labels[i] : otherwise;
    }
    if (!has_style(writer, STYLE_TABLE) || !jump_by_table(writer, stmt, value, labels, otherwise)) {
        for (size_t i = 0; i < body->count; i++) {
            if (!labels[i] || labels[i] == otherwise)
                continue;
            const char *equals = asm_temporary(writer, PREDICATE_BITS);
            asm_emit(writer, "setp.eq.%s %s, %s, %s", asm_type(scalar), equals, value,
                     asm_constant(writer, scalar, body->items[i]->bits).text);
            asm_emit(writer, "@%s bra%s %s", equals, uniformity(writer, stmt->value), labels[i]);
        }
        jump(writer, otherwise);
    }
    for (size_t i = 0; i < body->count; i++) {
        if (labels[i])
            put_label(writer, labels[i]);
        print_stmt(writer, body->items[i]);
    }
    put_label(writer, end);
}

// ---- Statements ----

// The others have guards of their own, or use the parameter space, whose instructions take no guard.
static bool takes_guard(const Writer *writer, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_ASSIGN:
    case STMT_BARRIER:
    case STMT_ATOMIC:
    case STMT_WARP:
    case STMT_WARP_SYNC: return true;
    case STMT_IF: return is_predicated(stmt);
    case STMT_FETCH: return stmt->fetch != FETCH_LOOP && stmt->fetch != FETCH_BY_WARP;
    case STMT_CALL: return asm_has_only_registers(writer, stmt->callee);
    case STMT_TRAP: return !stmt->value;
    case STMT_INSTRUCTION: return stmt_instruction(stmt)->action != ACTION_WAIT;
    default: return is_jump(stmt);
    }
}

static void assign_twice(Writer *writer, const Stmt *stmt) {
    const char *outer = writer->guard;
    const char *holds = has_style(writer, STYLE_UNIFORM) ? asm_always(writer) : asm_alternate(writer);
    for (int copy = 0; copy < 2; copy++) {
        writer->guard = narrowed_guard(writer, holds, copy == 0);
        asm_assign(writer, stmt);
        writer->guard = outer;
    }
}

static void print_by_kind(Writer *writer, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_ASSIGN: (has_style(writer, STYLE_TWICE) ? assign_twice : asm_assign)(writer, stmt); break;
    case STMT_IF: (is_predicated(stmt) ? predicate_arms : print_if)(writer, stmt); break;
    case STMT_LOOP: print_loop(writer, stmt); break;
    case STMT_SWITCH: print_switch(writer, stmt); break;
    case STMT_CASE: break;
    case STMT_BREAK: jump(writer, writer->break_label); break;
    case STMT_CONTINUE: jump(writer, writer->continue_label); break;
    case STMT_RETURN: asm_return(writer, stmt); break;
    case STMT_GOTO: jump(writer, TEXT(writer, "L%u", stmt->label)); break;
    case STMT_LABEL: asm_line(writer, "L%u:", stmt->label); break;
    case STMT_CALL: asm_call(writer, stmt); break;
    case STMT_BARRIER: asm_barrier(writer, stmt); break;
    case STMT_ATOMIC: asm_atomic(writer, stmt); break;
    case STMT_FETCH: asm_fetch(writer, stmt); break;
    case STMT_INSTRUCTION: asm_instruction(writer, stmt); break;
    case STMT_WARP:
    case STMT_WARP_SYNC: asm_warp(writer, stmt); break;
    case STMT_TRAP:
        if (stmt->value)
            asm_emit(writer, "@!%s trap", asm_condition(writer, stmt->value));
        else
            asm_emit(writer, "trap");
        break;
    default: UNREACHABLE();
    }
}

static void print_stmt(Writer *writer, const Stmt *stmt) {
    const Stmt *outer = writer->stmt;
    const char *guard = writer->guard, *break_label = writer->break_label,
               *continue_label = writer->continue_label;
    bool speculates = writer->speculates;
    Temporaries mark = writer->temporaries;
    writer->stmt = stmt;
    if (has_style(writer, STYLE_PADDED))
        asm_emit(writer, "%s", stmt->target ? "fence.acq_rel.cta" : "nanosleep.u32 0");
    if (has_style(writer, STYLE_ASSURED))
        writer->guard = narrowed_guard(writer, asm_always(writer), true);
    const char *past = writer->guard && !takes_guard(writer, stmt) ? asm_label(writer) : NULL;
    if (past) {
        asm_emit(writer, "@%s bra %s", negated(writer, writer->guard), past);
        writer->guard = NULL;
        writer->speculates = false;
    }
    print_by_kind(writer, stmt);
    // A statement may have no instruction of its own.
    LIST_PUSH(writer->arena, &writer->lines, (Line){.text = "", .stmt = stmt});
    if (past)
        put_label(writer, past);
    asm_release(writer, mark);
    writer->stmt = outer;
    writer->guard = guard;
    writer->speculates = speculates;
    writer->break_label = break_label;
    writer->continue_label = continue_label;
}

void asm_block(Writer *writer, const Block *block) {
    LIST_EACH(stmt, block)
        print_stmt(writer, *stmt);
}
