// Computes expressions for the active threads.
#include "gen/eval/machine.h"

#include "gen/ops/real.h"

uint64_t *values_new(Machine *machine, const Type *type) {
    return ARENA_ARRAY(&machine->scratch, uint64_t, machine->active.count * MAX_OF(type->count, 1));
}

static uint32_t coordinate(uint32_t linear, const uint32_t extent[3], unsigned axis) {
    for (unsigned lower = 0; lower < axis; lower++)
        linear /= extent[lower];
    return linear % extent[axis];
}

static uint32_t answer_query(const Machine *machine, ThreadQuery query, uint32_t thread) {
    uint32_t group = machine->group_of[thread], local = thread - group * machine->block_threads;
    switch (query) {
    case THREAD_GLOBAL: return thread;
    case THREAD_LOCAL: return local;
    case THREAD_GROUP: return group;
    case THREAD_LOCAL_X:
    case THREAD_LOCAL_Y:
    case THREAD_LOCAL_Z: return coordinate(local, machine->kernel->block, query - THREAD_LOCAL_X);
    case THREAD_GROUP_X:
    case THREAD_GROUP_Y:
    case THREAD_GROUP_Z: return coordinate(group, machine->kernel->grid, query - THREAD_GROUP_X);
    case THREAD_BLOCK_X: return machine->kernel->block[0];
    case THREAD_QUERY_COUNT: break;
    }
    UNREACHABLE();
}

// Returns the position of a thread for which the plain operation is undefined, or else the number of threads.
static size_t apply_to_all(Machine *machine, const Expr *expr, uint64_t *const *args, uint64_t *results,
                           Fault *fault) {
    const Type *type = expr_operand_type(expr);
    size_t count = machine->active.count;
    Operands operands = {.type = type->scalar,
                         .result = expr->type->scalar,
                         .in_vector = type->kind == TYPE_VECTOR,
                         .guarded = expr->guarded};
    for (size_t lane = 0; lane < type->count; lane++) {
        const uint64_t *from[MAX_OPERANDS];
        for (size_t arg = 0; arg < MAX_OPERANDS; arg++) {
            size_t used = arg < expr->args.count ? arg : 0;
            from[arg] = args[used] + (expr->args.items[used]->type->count > 1 ? lane * count : 0);
        }
        for (size_t i = 0; i < count; i++) {
            operands.a = from[0][i];
            operands.b = from[1][i];
            operands.c = from[2][i];
            operands.d = from[3][i];
            results[lane * count + i] = op_apply(expr->op, &operands);
            if (operands.fault && !expr->guarded) {
                *fault = operands.fault;
                return i;
            }
        }
    }
    return count;
}

// The position of a thread for which an operand of type T is a NaN, or else the number of threads.
static size_t find_nan(const Machine *machine, const Expr *expr, uint64_t *const *args) {
    const Type *type = expr_operand_type(expr);
    size_t count = machine->active.count;
    for (size_t arg = 0; scalar_is_float(type->scalar) && arg < expr->args.count; arg++) {
        for (size_t i = 0; expr->args.items[arg]->type == type && i < count * type->count; i++) {
            if (real_is_nan(type->scalar, args[arg][i]))
                return i % count;
        }
    }
    return count;
}

// Returns whether the operation shows bits that are unspecified.
static bool note_nan_operand(Machine *machine, const Expr *expr) {
    if (expr->op != OP_BITCAST) {
        machine->nan_bits_are_unspecified |=
            expr->op != OP_SELECT && expr->op != OP_OPAQUE && !machine->previewing;
        return false;
    }
    if (!expr->guarded && machine->nan_bits_are_unspecified)
        return true;
    machine->result.idioms |= expr->guarded ? 0 : IDIOM_MOVED_NAN;
    return false;
}

static uint64_t *apply_operation(Machine *machine, const Expr *expr) {
    uint64_t *args[MAX_OPERANDS] = {value_of(machine, expr->args.items[0])};
    for (size_t arg = 1; arg < expr->args.count; arg++)
        args[arg] = value_of(machine, expr->args.items[arg]);
    uint64_t *results = values_new(machine, expr->type);
    Fault fault = FAULT_NONE;
    size_t position = apply_to_all(machine, expr, args, results, &fault);
    size_t holds_nan = find_nan(machine, expr, args);
    if (holds_nan < machine->active.count && note_nan_operand(machine, expr)) {
        fault = FAULT_NAN_BITS;
        position = holds_nan;
    }
    if (fault) {
        if (!machine->repair)
            machine_fault(machine, fault, expr, position);
        repair_guard(machine, expr);
        apply_to_all(machine, expr, args, results, &fault);
    }
    return results;
}

// A vector built from scalars, or lanes taken from a vector.
static uint64_t *gather_lanes(Machine *machine, const Expr *expr) {
    size_t count = machine->active.count;
    const uint64_t *whole = expr->kind == EXPR_BUILD ? NULL : value_of(machine, expr->args.items[0]);
    uint64_t *values = values_new(machine, expr->type);
    for (size_t lane = 0; lane < expr->type->count; lane++) {
        const uint64_t *source =
            whole ? whole + (expr->kind == EXPR_LANE ? expr->index : expr->lanes[lane]) * count
                  : value_of(machine, expr->args.items[lane]);
        memcpy(values + lane * count, source, count * sizeof *values);
    }
    return values;
}

static uint64_t *compute_leaf(Machine *machine, const Expr *expr) {
    uint64_t *values = values_new(machine, expr->type);
    for (size_t i = 0; i < machine->active.count; i++)
        values[i] = expr->kind == EXPR_CONST ? expr->bits
                                             : answer_query(machine, expr->index, machine->active.threads[i]);
    return values;
}

static uint64_t *read_texture(Machine *machine, const Expr *expr) {
    const Kernel *kernel = machine->kernel;
    uint64_t *values = index_within(machine, expr, 0, var_rows(kernel->in) * var_columns(kernel->in), 0);
    for (size_t i = 0; i < machine->active.count; i++)
        values[i] = kernel->input[values[i]];
    return values;
}

static uint64_t *compute(Machine *machine, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CONST:
    case EXPR_THREAD: return compute_leaf(machine, expr);
    case EXPR_OP: return apply_operation(machine, expr);
    case EXPR_BUILD:
    case EXPR_SWIZZLE: return gather_lanes(machine, expr);
    case EXPR_ADDRESS: return pointers_to(machine, expr);
    case EXPR_TEXTURE: return read_texture(machine, expr);
    case EXPR_LANE: return expr_is_place(expr) ? load_numbers(machine, expr) : gather_lanes(machine, expr);
    case EXPR_VAR:
    case EXPR_MEMBER:
    case EXPR_INDEX:
    case EXPR_SPAN: return load_numbers(machine, expr);
    case EXPR_VIEW: break;
    }
    UNREACHABLE();
}

uint64_t *value_of(Machine *machine, const Expr *expr) {
    uint64_t *values = compute(machine, expr);
    const Crowd *active = &machine->active;
    machine->result.steps += active->count * MAX_OF(expr->type->count, 1);
    const Observer *observer = machine->observer;
    if (observer && observer->value && type_is_number(expr->type))
        observer->value(observer->context, expr, &(Samples){active->threads, active->count, values});
    return values;
}

// Puts the value at `offset` in each thread's `stride` bytes of the blob.
static void fill_blob(Machine *machine, Blob blob, size_t stride, size_t offset, const Expr *expr) {
    const Type *type = expr->type;
    size_t count = machine->active.count;
    if (type_is_number(type)) {
        const uint64_t *values = value_of(machine, expr);
        for (size_t i = 0; i < count * type->count; i++) {
            size_t byte = i % count * stride + offset + i / count * scalar_bits(type->scalar) / 8;
            write_scalar(blob.bytes + byte, blob.states + byte, type->scalar, values[i]);
        }
    } else if (expr->kind == EXPR_BUILD) {
        for (size_t part = 0; part < expr->args.count; part++)
            fill_blob(machine, blob, stride, offset + type_part_offset(type, part), expr->args.items[part]);
    } else {
        Blob part = load_record(machine, expr);
        size_t size = type_size(type);
        for (size_t i = 0; i < count; i++) {
            memcpy(blob.bytes + i * stride + offset, part.bytes + i * size, size);
            memcpy(blob.states + i * stride + offset, part.states + i * size, size);
        }
    }
}

Blob blob_of(Machine *machine, const Expr *record) {
    if (record->kind != EXPR_BUILD)
        return load_record(machine, record);
    size_t size = type_size(record->type), count = machine->active.count;
    Blob blob = {arena_alloc(&machine->scratch, count, size), arena_alloc(&machine->scratch, count, size)};
    fill_blob(machine, blob, size, 0, record);
    return blob;
}
