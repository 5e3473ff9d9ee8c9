// Statements that involve other threads: barriers, atomics and warp operations.
#include "gen/eval/machine.h"

// Faults unless the active threads are whole runs of `size` neighbours, that all came the same way.
static void require_whole(Machine *machine, uint32_t size, Fault fault) {
    const Crowd *active = &machine->active;
    if (machine->tangled)
        machine_fault(machine, fault, NULL, 0);
    for (size_t i = 0; i < active->count; i += size) {
        uint32_t first = active->threads[i];
        if (first % size != 0 || i + size > active->count ||
            active->threads[i + size - 1] != first + size - 1)
            machine_fault(machine, fault, NULL, i);
    }
}

void run_barrier(Machine *machine, const Stmt *stmt) {
    require_whole(machine, machine->block_threads, FAULT_DIVERGENT_BARRIER);
    for (size_t i = 0; i < machine->active.count; i += machine->block_threads) {
        uint16_t group = machine->group_of[machine->active.threads[i]];
        machine->epochs[0][group]++;
        machine->epochs[1][group] += stmt->fences_global;
    }
}

static uint64_t combine(OpId op, Scalar type, uint64_t a, uint64_t b) {
    return op_apply(op, &(Operands){.a = a, .b = b, .type = type, .result = type, .guarded = true});
}

// However the group is cut into sub-groups, their sums reach the one target.
static void require_one_target(Machine *machine, const Location *at) {
    require_whole(machine, machine->block_threads, FAULT_IDLE_LANE);
    for (size_t i = 0; i < machine->active.count; i++) {
        const Location *first = &at[i - i % machine->block_threads];
        if (at[i].object != first->object || at[i].offset != first->offset)
            machine_fault(machine, FAULT_ATOMIC_ORDER, NULL, i);
    }
}

void run_atomic(Machine *machine, const Stmt *stmt) {
    Scalar type = stmt->target->type->scalar;
    const uint64_t *values = value_of(machine, stmt->value);
    const Location *at = locate(machine, stmt->target, ACCESS_ATOMIC);
    if (stmt->by_subgroup)
        require_one_target(machine, at);
    // Adds and subtractions commute with each other.
    uint16_t operation = (uint16_t)(1 + (stmt->op == OP_SUB ? OP_ADD : stmt->op) * SCALAR_COUNT + type);
    for (size_t i = 0; i < machine->active.count; i++) {
        Object *object = at[i].object;
        if (object->viewed)
            machine_fault(machine, FAULT_PUNNING, NULL, i);
        object->accessed_directly = true;
        note_access(machine, NULL, i, &at[i], scalar_bits(type) / 8, ACCESS_ATOMIC, operation);
        uint64_t old = read_scalar(machine, NULL, i, &at[i], type);
        size_t byte = byte_at(machine, &at[i], machine->active.threads[i]);
        write_scalar(object->bytes + byte, object->states + byte, type,
                     combine(stmt->op, type, old, values[i]));
    }
}

// The lane that `lane` reads. One that would leave its segment reads itself, but a butterfly may reach back.
static uint32_t shuffle_source(const Stmt *stmt, uint32_t lane, uint32_t operand) {
    uint32_t first = lane & ~(stmt->width - 1u), last = first + stmt->width - 1;
    switch (stmt->warp) {
    case WARP_SHUFFLE: return first + operand % stmt->width;
    case WARP_SHUFFLE_UP: return lane >= first + operand ? lane - operand : lane;
    case WARP_SHUFFLE_DOWN: return lane + operand <= last ? lane + operand : lane;
    default: return (lane ^ operand) <= last ? lane ^ operand : lane;
    }
}

// What a lane gets from a vote, a match or a reduction over one warp's values.
static uint64_t warp_summary(const Stmt *stmt, const uint64_t *values, uint32_t size, uint32_t lane) {
    uint64_t lanes = 0, reduced = values[0];
    for (uint32_t i = 0; i < size; i++) {
        lanes |= (uint64_t)(stmt->warp == WARP_MATCH ? values[i] == values[lane] : values[i] != 0) << i;
        if (stmt->warp == WARP_REDUCE && i > 0)
            reduced = combine(stmt->op, stmt->value->type->scalar, reduced, values[i]);
    }
    switch (stmt->warp) {
    case WARP_ANY: return lanes != 0;
    case WARP_ALL: return lanes == (1ULL << size) - 1;
    case WARP_REDUCE: return reduced;
    default: return lanes;
    }
}

void run_warp(Machine *machine, const Stmt *stmt) {
    uint32_t size = MIN_OF(machine->block_threads, WARP_SIZE);
    require_whole(machine, size, FAULT_IDLE_LANE);
    const uint64_t *values = value_of(machine, stmt->value);
    const uint64_t *operands = stmt->args.count ? value_of(machine, stmt->args.items[0]) : NULL;
    uint64_t *results = values_new(machine, stmt->target->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        uint32_t lane = (uint32_t)(i % size);
        const uint64_t *warp = values + (i - lane);
        if (!operands) {
            results[i] =
                lane == 0 || stmt->warp == WARP_MATCH ? warp_summary(stmt, warp, size, lane) : results[i - 1];
            continue;
        }
        if (operands[i] >= WARP_SIZE)
            machine_fault(machine, FAULT_DOMAIN, NULL, i);
        uint32_t source = shuffle_source(stmt, lane, (uint32_t)operands[i]);
        if (source >= size)
            machine_fault(machine, FAULT_IDLE_LANE, NULL, i);
        results[i] = warp[source];
    }
    store_numbers(machine, stmt->target, results);
}
