// Assignments and calls: how values get into variables.
#include "gen/eval/machine.h"

static bool ranges_overlap(const Location *a, size_t a_size, const Location *b, size_t b_size) {
    return a->object == b->object && a->offset < b->offset + b_size && b->offset < a->offset + a_size;
}

static bool passes_union_or_view(const Expr *place) {
    for (; place->kind > EXPR_VAR; place = place->args.items[0]) {
        if (place->kind == EXPR_VIEW || place->args.items[0]->type->kind == TYPE_UNION)
            return true;
    }
    return false;
}

// C99 6.5.16.1: a value read from an object that overlaps the target must come from exactly the target.
static void check_overlap(Machine *machine, const Stmt *stmt) {
    const Expr *target = stmt->target, *source = stmt->value;
    // A printer may leave a conversion to the assignment.
    while (source->kind == EXPR_OP && source->op == OP_CONVERT)
        source = source->args.items[0];
    if (!expr_is_place(source) || !expr_is_place(target) ||
        !(stmt->by_memcpy || passes_union_or_view(source) || passes_union_or_view(target)))
        return;
    const Location *from = locate(machine, source, ACCESS_READ), *to = locate(machine, target, ACCESS_READ);
    size_t source_size = type_size(source->type), target_size = type_size(target->type);
    bool may_coincide = !stmt->by_memcpy && type_equal(source->type, target->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        if (ranges_overlap(&from[i], source_size, &to[i], target_size) &&
            !(may_coincide && from[i].offset == to[i].offset))
            machine_fault(machine, FAULT_OVERLAP, NULL, i);
    }
}

void run_assignment(Machine *machine, const Stmt *stmt) {
    const Expr *target = stmt->target;
    if (target->kind == EXPR_VAR && target->var->is_restrict)
        machine_fault(machine, FAULT_RESTRICT, NULL, 0);
    if (type_is_record(target->type)) {
        Blob blob = blob_of(machine, stmt->value);
        check_overlap(machine, stmt);
        store_record(machine, target, blob);
    } else {
        const uint64_t *values = value_of(machine, stmt->value);
        check_overlap(machine, stmt);
        store_numbers(machine, target, values);
    }
}

// A helper reaches its caller's memory only through its parameters. So `restrict` holds if no other pointer
// parameter can reach the same bytes, which is stricter than C asks.
static void check_restrict(Machine *machine, const Function *callee, uint64_t *const *values) {
    const VarList *params = &callee->params;
    for (size_t a = 0; a < params->count; a++) {
        for (size_t b = 0; b < params->count && params->items[a]->is_restrict; b++) {
            if (a == b || params->items[b]->type->kind != TYPE_POINTER)
                continue;
            size_t a_size = type_size(params->items[a]->type->element);
            size_t b_size = type_size(params->items[b]->type->element);
            for (size_t i = 0; i < machine->active.count; i++) {
                Location a_at = pointer_target(machine, values[a][i], a_size);
                Location b_at = pointer_target(machine, values[b][i], b_size);
                if (ranges_overlap(&a_at, a_size * a_at.count, &b_at, b_size * b_at.count))
                    machine_fault(machine, FAULT_RESTRICT, NULL, i);
            }
        }
    }
}

static void forget_locals(Machine *machine, const Function *callee) {
    LIST_EACH(local, &callee->locals) {
        Object *object = object_of(machine, *local);
        memset(object->states, BYTE_UNSET, object->size * machine->thread_count);
    }
}

// A helper's result travels through a variable of the machine's own.
static Var *result_variable(Machine *machine, const Function *callee) {
    const Kernel *kernel = machine->kernel;
    uint32_t helper = 0;
    while (kernel->helpers.items[helper] != callee)
        helper++;
    Object *object = &machine->objects[kernel->var_ids + helper];
    if (!object->var) {
        Var *var = ARENA_NEW(&machine->memory, Var);
        *var = (Var){.id = kernel->var_ids + helper, .type = callee->result};
        object_of(machine, var);
    }
    return (Var *)object->var;
}

void run_call(Machine *machine, const Stmt *stmt) {
    const Function *callee = stmt->callee;
    uint64_t **values = ARENA_ARRAY(&machine->scratch, uint64_t *, stmt->args.count);
    // Nothing recurses, so no argument can read the callee's parameters.
    for (size_t i = 0; i < stmt->args.count; i++) {
        Var *param = callee->params.items[i];
        Expr target = {.kind = EXPR_VAR, .type = param->type, .var = param};
        if (type_is_record(param->type)) {
            store_record(machine, &target, blob_of(machine, stmt->args.items[i]));
        } else {
            values[i] = value_of(machine, stmt->args.items[i]);
            store_numbers(machine, &target, values[i]);
        }
    }
    check_restrict(machine, callee, values);
    forget_locals(machine, callee);
    Var *result = callee->result ? result_variable(machine, callee) : NULL;
    run_function(machine, callee, result);
    if (!result || !stmt->target)
        return;
    Expr source = {.kind = EXPR_VAR, .type = result->type, .var = result};
    if (type_is_record(result->type))
        store_record(machine, stmt->target, load_record(machine, &source));
    else
        store_numbers(machine, stmt->target, load_numbers(machine, &source));
}
