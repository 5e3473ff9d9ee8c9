// Atomics. Each is given a key, such that those with one key leave the same memory and the same results in
// any order. The search for races then faults on any two of different keys that nothing orders.
#include "gen/eval/machine.h"

#include "util/hash.h"

static uint64_t key_with(uint64_t key, uint64_t more) {
    return hash_mix(hash_mix(key) + more);
}

// Adds and subtractions commute with each other.
static uint64_t key_of_op(OpId op, Scalar type) {
    return key_with(op == OP_SUB ? OP_ADD : op, type);
}

static uint64_t key_of_word(const Machine *machine, const Location *at) {
    return key_with((uint64_t)(at->object - machine->objects), at->offset);
}

static void store_word(Machine *machine, size_t position, const Location *at, Scalar type, uint64_t key,
                       uint64_t word) {
    Object *object = at->object;
    if (object->viewed)
        machine_fault(machine, FAULT_PUNNING, NULL, position);
    object->accessed_directly = true;
    note_access(machine, NULL, position, at, scalar_bits(type) / 8, ACCESS_ATOMIC, key);
    size_t byte = byte_at(machine, at, machine->active.threads[position]);
    write_scalar(object->bytes + byte, object->states + byte, type, word);
}

static void update(Machine *machine, size_t position, const Location *at, Scalar type, OpId op,
                   uint64_t value) {
    uint64_t old = read_scalar(machine, NULL, position, at, type);
    store_word(machine, position, at, type, key_of_op(op, type), combine(op, type, old, value));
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
    const uint64_t *values = value_of(machine, stmt->value);
    const Location *at = locate(machine, stmt->target, ACCESS_ATOMIC);
    if (stmt->by_subgroup)
        require_one_target(machine, at);
    for (size_t i = 0; i < machine->active.count; i++)
        update(machine, i, &at[i], stmt->target->type->scalar, stmt->op, values[i]);
}

void run_fetch(Machine *machine, const Stmt *stmt) {
    Scalar type = stmt->value->type->scalar;
    size_t size = type_size(stmt->value->type);
    bool has_result = stmt->target && place_space(stmt->target) == SPACE_PRIVATE;
    const uint64_t *pointers = value_of(machine, stmt->args.items[0]),
                   *values = value_of(machine, stmt->value);
    const uint64_t *expected = stmt->fetch == FETCH_COMPARE ? value_of(machine, stmt->args.items[1]) : NULL;
    const Location *tallies =
        stmt->target && !has_result ? locate(machine, stmt->target, ACCESS_ATOMIC) : NULL;
    uint64_t *olds = values_new(machine, stmt->value->type);
    for (size_t i = 0; i < machine->active.count; i++) {
        Location at = pointer_target(machine, pointers[i], size);
        at.offset += (uint32_t)(at.index * size);
        uint64_t old = olds[i] = read_scalar(machine, NULL, i, &at, type), word, key;
        if (stmt->fetch < FETCH_EXCHANGE) {
            word = combine(stmt->op, type, old, values[i]);
            key = key_of_op(stmt->op, type);
        } else { // these commute only with their exact like
            word = !expected || old == expected[i] ? values[i] : old;
            key = key_with(key_with(OP_COUNT + stmt->fetch, values[i]), expected ? expected[i] : 0);
        }
        // A result is certain if no other thread comes, or if all that come leave the word as it is.
        if (has_result)
            key = key_with(UINT64_MAX, word == old ? MAX_THREADS : machine->active.threads[i]);
        // A tally must see the whole chain.
        if (tallies)
            key = key_with(key, key_of_word(machine, &tallies[i]));
        store_word(machine, i, &at, type, key, word);
        if (tallies)
            update(machine, i, &tallies[i], type, OP_XOR, old ^ word);
    }
    if (has_result)
        store_numbers(machine, stmt->target, olds);
}
