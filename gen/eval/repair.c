// Repairs a kernel while it runs. Guarding an operation or wrapping an index changes nothing that was defined
// before, so the run goes on and one pass is usually enough. Anything else is cut out, and the run starts
// again.
#include "gen/eval/repair.h"

#include "gen/eval/machine.h"
#include "gen/ir/build.h"
#include "gen/ir/walk.h"

enum { MAX_PASSES = 64 };

void repair_first_visit(Machine *machine, const Stmt *stmt) {
    Repair *repair = machine->repair;
    if (repair->tuner && address_map_add(repair->kernel->arena, &repair->visited, stmt, 0))
        repair->tuner->first_visit(repair->tuner->context, machine, (Stmt *)stmt);
}

void repair_guard(Machine *machine, const Expr *operation) {
    ((Expr *)operation)->guarded = true;
    machine->repair->stale |= operation->op == OP_BITCAST && !machine->previewing;
}

void repair_index(Machine *machine, const Expr *owner, size_t arg, uint32_t limit) {
    Kernel *kernel = machine->repair->kernel;
    Expr **slot = &owner->args.items[arg];
    Scalar scalar = (*slot)->type->scalar;
    Expr *index = expr_convert(kernel, SCALAR_U32, *slot);
    if (index->kind == EXPR_CONST)
        index->bits %= limit;
    else if ((limit & (limit - 1)) == 0)
        index = expr_binary(kernel, OP_AND, index, expr_u32(kernel, limit - 1));
    else
        index = expr_binary(kernel, OP_REM, index, expr_u32(kernel, limit));
    *slot = owner->kind == EXPR_TEXTURE ? expr_convert(kernel, scalar, index) : index;
}

bool machine_preview(Machine *machine, Expr *expr, Samples *samples) {
    jmp_buf on_fault, *outer = machine->on_fault;
    Evaluation before = machine->result;
    machine->on_fault = &on_fault;
    machine->previewing = true;
    *samples = (Samples){machine->active.threads, machine->active.count, NULL};
    if (setjmp(on_fault) == 0)
        samples->values = value_of(machine, expr);
    machine->on_fault = outer;
    machine->previewing = false;
    machine->result = before;
    return samples->values;
}

// Removes as little as makes the fault go away. A branch or a loop stays, since gotos may lead into it.
static bool cut_out(Kernel *kernel, const Evaluation *failed) {
    Stmt *stmt = (Stmt *)failed->stmt;
    Expr *expr = (Expr *)failed->expr;
    if (expr && type_is_number(expr->type))
        *expr = *expr_const(kernel, expr->type, 0);
    else if (stmt && (stmt->kind == STMT_IF || stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH))
        stmt->value = expr_const(kernel, stmt->value->type, 0);
    else
        return stmt && kernel_remove_stmt(kernel, stmt);
    return true;
}

Evaluation kernel_repair(Kernel *kernel, const Tuner *tuner) {
    Repair repair = {.kernel = kernel, .tuner = tuner};
    for (int pass = 0, endless = 0; pass < MAX_PASSES; pass++) {
        repair.stale = false;
        Evaluation result = machine_run(kernel->arena, kernel, NULL, &repair, MAX_STEPS);
        // Each pass over a loop that never ends costs the whole step limit.
        if (result.fault == FAULT_STEPS && !tuner && endless++)
            return result;
        if (!repair.stale && (!result.fault || !cut_out(kernel, &result)))
            return result;
    }
    return evaluate(kernel->arena, kernel, NULL);
}
