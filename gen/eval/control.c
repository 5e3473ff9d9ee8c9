// Statements and control flow. A thread that leaves the active crowd is parked at the point where it will
// rejoin. Since gotos only go forward, execution passes every such point later.
#include "gen/eval/machine.h"

// Together they keep any kernel far below a target's time limit, and its evaluation cheap.
enum { MAX_LOOP_ROUNDS = 4096 };

// A resume point is a statement's address plus one of these; addresses are multiples of 8.
typedef enum { AT_START, AT_OTHER, AT_END, AT_LABEL, AT_RETURN } Point;

static uintptr_t point(const Stmt *stmt, Point where) {
    return (uintptr_t)stmt + where;
}

static uintptr_t label_point(const Stmt *stmt) {
    return (uintptr_t)stmt->label * 8 + AT_LABEL;
}

static void park_all(Machine *machine, uintptr_t until) {
    for (size_t i = 0; i < machine->active.count; i++)
        machine->waits_for[machine->active.threads[i]] = until;
    machine->active.count = 0;
}

// Returns how many threads rejoined.
static size_t resume(Machine *machine, uintptr_t reached) {
    const Crowd *members = &machine->frame->members;
    size_t before = machine->active.count, count = 0;
    for (size_t i = 0; i < members->count; i++) {
        uint32_t thread = members->threads[i];
        if (machine->waits_for[thread] == reached)
            machine->waits_for[thread] = 0;
        machine->active.threads[count] = thread;
        count += machine->waits_for[thread] == 0;
    }
    machine->active.count = count;
    return count - before;
}

static void park_where_false(Machine *machine, const Stmt *stmt, uintptr_t until) {
    Crowd *active = &machine->active;
    if (active->count == 0)
        return;
    machine->stmt = stmt;
    ArenaMark mark = arena_mark(&machine->scratch);
    const uint64_t *holds = value_of(machine, stmt->value);
    size_t kept = 0;
    for (size_t i = 0; i < active->count; i++) {
        if (holds[i])
            active->threads[kept++] = active->threads[i];
        else
            machine->waits_for[active->threads[i]] = until;
    }
    active->count = kept;
    arena_release(&machine->scratch, mark);
}

static void run_block(Machine *machine, const Block *block);

static void run_if(Machine *machine, const Stmt *stmt) {
    park_where_false(machine, stmt, point(stmt, AT_OTHER));
    run_block(machine, &stmt->body);
    park_all(machine, point(stmt, AT_END));
    resume(machine, point(stmt, AT_OTHER));
    run_block(machine, &stmt->other);
    resume(machine, point(stmt, AT_END));
}

static void limit_steps(Machine *machine, const Stmt *stmt, unsigned rounds) {
    machine->stmt = stmt;
    if (rounds > MAX_LOOP_ROUNDS || machine->result.steps > machine->most_steps)
        machine_fault(machine, FAULT_STEPS, NULL, 0);
}

static void run_loop(Machine *machine, const Stmt *stmt) {
    Frame *frame = machine->frame;
    const Stmt *loop = frame->loop, *outer = frame->outer;
    if (machine->active.count && stmt_is_endless(stmt))
        machine_fault(machine, FAULT_STEPS, NULL, 0);
    frame->loop = frame->outer = stmt;
    for (unsigned round = 0;; round++) {
        if (round > 0 || !stmt->tests_last)
            park_where_false(machine, stmt, point(stmt, AT_END));
        if (machine->active.count == 0 && (round > 0 || !frame->jumping))
            break;
        limit_steps(machine, stmt, round);
        run_block(machine, &stmt->body);
        resume(machine, point(stmt, AT_OTHER));
        run_block(machine, &stmt->other);
    }
    frame->loop = loop;
    frame->outer = outer;
    resume(machine, point(stmt, AT_END));
}

static uintptr_t case_point(const Stmt *stmt, uint64_t value) {
    uintptr_t found = point(stmt, AT_END);
    LIST_EACH(each, &stmt->body) {
        if ((*each)->kind != STMT_CASE)
            continue;
        if ((*each)->is_default)
            found = point(*each, AT_START);
        else if ((*each)->bits == value)
            return point(*each, AT_START);
    }
    return found;
}

static void run_switch(Machine *machine, const Stmt *stmt) {
    Crowd *active = &machine->active;
    const uint64_t *values = active->count ? value_of(machine, stmt->value) : NULL;
    bool splits_a_group = false;
    for (size_t i = 0; i < active->count; i++) {
        uint32_t thread = active->threads[i];
        machine->waits_for[thread] = case_point(stmt, values[i]);
        if (i > 0 && machine->group_of[thread] == machine->group_of[active->threads[i - 1]])
            splits_a_group |= values[i] != values[i - 1];
    }
    active->count = 0;
    const Stmt *outer = machine->frame->outer;
    machine->frame->outer = stmt;
    machine->tangled += splits_a_group;
    run_block(machine, &stmt->body);
    machine->tangled -= splits_a_group;
    machine->frame->outer = outer;
    resume(machine, point(stmt, AT_END));
}

static void run_return(Machine *machine, const Stmt *stmt) {
    Var *result = machine->frame->result;
    if (result) {
        Expr target = {.kind = EXPR_VAR, .type = result->type, .var = result};
        run_assignment(machine, &(Stmt){.target = &target, .value = stmt->value});
    }
    park_all(machine, AT_RETURN);
}

static void run_trap(Machine *machine, const Stmt *stmt) {
    const uint64_t *holds = stmt->value ? value_of(machine, stmt->value) : NULL;
    for (size_t i = 0; i < machine->active.count; i++) {
        if (!holds || !holds[i])
            machine_fault(machine, FAULT_TAKEN, NULL, i);
    }
}

static void run_stmt(Machine *machine, const Stmt *stmt) {
    Frame *frame = machine->frame;
    switch (stmt->kind) {
    case STMT_ASSIGN: run_assignment(machine, stmt); break;
    case STMT_IF: run_if(machine, stmt); break;
    case STMT_LOOP: run_loop(machine, stmt); break;
    case STMT_SWITCH: run_switch(machine, stmt); break;
    case STMT_CASE:
    case STMT_LABEL: break;
    case STMT_BREAK: park_all(machine, point(frame->outer, AT_END)); break;
    case STMT_CONTINUE: park_all(machine, point(frame->loop, AT_OTHER)); break;
    case STMT_RETURN: run_return(machine, stmt); break;
    case STMT_GOTO:
        frame->jumping += machine->active.count;
        park_all(machine, label_point(stmt));
        break;
    case STMT_CALL:
        limit_steps(machine, stmt, 0);
        run_call(machine, stmt);
        break;
    case STMT_BARRIER: run_barrier(machine, stmt); break;
    case STMT_ATOMIC: run_atomic(machine, stmt); break;
    case STMT_WARP: run_warp(machine, stmt); break;
    case STMT_WARP_SYNC: run_warp_sync(machine, stmt); break;
    case STMT_INSTRUCTION: run_instruction(machine, stmt); break;
    case STMT_FETCH: run_fetch(machine, stmt); break;
    case STMT_TRAP:
    case STMT_PRINT: run_trap(machine, stmt); break;
    }
}

static void announce(Machine *machine, const Stmt *stmt) {
    machine->result.steps += machine->active.count;
    if (machine->repair)
        repair_first_visit(machine, stmt);
    if (machine->observer && machine->observer->stmt)
        machine->observer->stmt(machine->observer->context, stmt, machine->active.count);
}

static void run_block(Machine *machine, const Block *block) {
    Frame *frame = machine->frame;
    LIST_EACH(each, block) {
        const Stmt *stmt = *each;
        if (stmt->kind == STMT_CASE)
            resume(machine, point(stmt, AT_START));
        if (stmt->kind == STMT_LABEL && frame->jumping)
            frame->jumping -= resume(machine, label_point(stmt));
        bool may_be_jumped_into = frame->jumping && (stmt->body.count || stmt->other.count);
        if (machine->active.count == 0 && !may_be_jumped_into)
            continue;
        machine->stmt = stmt;
        ArenaMark mark = arena_mark(&machine->scratch);
        if (machine->active.count)
            announce(machine, stmt);
        machine->tangled += may_be_jumped_into;
        run_stmt(machine, stmt);
        machine->tangled -= may_be_jumped_into;
        arena_release(&machine->scratch, mark);
    }
}

void run_function(Machine *machine, const Function *function, Var *result) {
    const Crowd *active = &machine->active;
    const Stmt *call = machine->stmt;
    Frame *caller = machine->frame;
    Frame frame = {
        .members = {arena_copy(&machine->scratch, active->threads, active->count, sizeof(uint32_t)),
                    active->count},
        .result = result};
    machine->frame = &frame;
    run_block(machine, &function->body);
    machine->stmt = call;
    bool fell_off = result && active->count;
    if (!fell_off)
        resume(machine, AT_RETURN);
    machine->frame = caller;
    if (fell_off)
        machine_fault(machine, FAULT_NO_RESULT, NULL, 0);
}
