// Statements that wait for other threads: barriers, group algorithms and warp operations.
#include "gen/eval/machine.h"

void require_whole(Machine *machine, uint32_t size, Fault fault) {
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

static uint64_t identity_of(OpId op, Scalar type) {
    return op == OP_MIN   ? scalar_max(type)
           : op == OP_MAX ? scalar_min(type)
           : op == OP_AND ? scalar_wrap(type, UINT64_MAX)
                          : op == OP_MUL;
}

// Replaces one group's values by its results.
static void apply_algorithm(const Stmt *stmt, uint64_t *values, uint32_t size) {
    GroupAlgorithm algorithm = stmt->algorithm;
    Scalar type = stmt->value->type->scalar;
    uint64_t total = identity_of(stmt->op, type), ayes = 0;
    for (uint32_t i = 0; i < size; i++) {
        ayes += values[i] != 0;
        if (algorithm >= GROUP_BROADCAST)
            continue;
        uint64_t before = total;
        total = combine(stmt->op, type, total, values[i]);
        values[i] = algorithm == GROUP_EXCLUSIVE_SCAN ? before : total;
    }
    if (algorithm == GROUP_INCLUSIVE_SCAN || algorithm == GROUP_EXCLUSIVE_SCAN)
        return;
    uint64_t outcome = algorithm == GROUP_REDUCE      ? total
                       : algorithm == GROUP_BROADCAST ? values[stmt->bits % size]
                       : algorithm == GROUP_ANY       ? ayes > 0
                                                      : ayes == (algorithm == GROUP_ALL ? size : 0);
    for (uint32_t i = 0; i < size; i++)
        values[i] = outcome;
}

void run_barrier(Machine *machine, const Stmt *stmt) {
    uint32_t size = machine->block_threads;
    require_whole(machine, size, FAULT_DIVERGENT_BARRIER);
    uint64_t *votes = stmt->value ? value_of(machine, stmt->value) : NULL;
    for (size_t first = 0; first < machine->active.count; first += size) {
        if (votes && stmt_is_algorithm(stmt)) {
            apply_algorithm(stmt, votes + first, size);
            continue;
        }
        uint16_t group = machine->group_of[machine->active.threads[first]];
        machine->settled[group] = ++machine->epochs[0][group];
        machine->epochs[1][group] += stmt->fences_global;
        uint64_t outcome = stmt->op == OP_AND;
        for (size_t i = first; votes && i < first + size; i++)
            outcome = combine(stmt->op, SCALAR_I32, outcome, votes[i] != 0);
        for (size_t i = first; votes && i < first + size; i++)
            votes[i] = outcome;
    }
    if (votes)
        store_numbers(machine, stmt->target, votes);
}

// The active threads of one warp.
typedef struct {
    size_t first, end; // their positions in the crowd
    uint32_t lanes;
    size_t position[WARP_SIZE]; // by lane
} Warp;

static Warp warp_from(const Machine *machine, size_t first) {
    const uint32_t *threads = machine->active.threads;
    uint32_t base = threads[first] - lane_of(machine, threads[first]);
    uint32_t size = MIN_OF(machine->block_threads, WARP_SIZE);
    Warp warp = {.first = first, .end = first};
    for (; warp.end < machine->active.count && threads[warp.end] < base + size; warp.end++) {
        warp.lanes |= 1u << (threads[warp.end] - base);
        warp.position[threads[warp.end] - base] = warp.end;
    }
    return warp;
}

// Each thread's mask. It names the thread's own lane, and only lanes that are here with the same mask. All
// the lanes of a mask thus meet the same operations in the same order, under any schedule.
static const uint64_t *masks_of(Machine *machine, const Stmt *stmt) {
    uint32_t size = MIN_OF(machine->block_threads, WARP_SIZE);
    const Expr *stated = stmt_warp_mask(stmt);
    require_whole(machine, stated ? 1 : size, FAULT_IDLE_LANE);
    if (!stated) {
        uint64_t *whole = values_new(machine, type_scalar(SCALAR_U32));
        for (size_t i = 0; i < machine->active.count; i++)
            whole[i] = (1ULL << size) - 1;
        return whole;
    }
    const uint64_t *masks = value_of(machine, stated);
    for (Warp warp = {0}; warp.end < machine->active.count;) {
        warp = warp_from(machine, warp.end);
        for (size_t i = warp.first; i < warp.end; i++) {
            bool agrees =
                masks[i] >> lane_of(machine, machine->active.threads[i]) & 1 && !(masks[i] & ~warp.lanes);
            for (uint64_t left = masks[i]; agrees && left; left &= left - 1)
                agrees = masks[warp.position[__builtin_ctzll(left)]] == masks[i];
            if (!agrees)
                machine_fault(machine, FAULT_IDLE_LANE, NULL, i);
        }
    }
    return masks;
}

void run_warp_sync(Machine *machine, const Stmt *stmt) {
    masks_of(machine, stmt);
    for (size_t i = 0; !stmt->value && i < machine->active.count; i++)
        machine->warp_epochs[machine->active.threads[i]]++;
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

// What the lane that holds `own` gets from a vote, a match or a reduction among the lanes of `mask`.
static uint64_t warp_summary(const Stmt *stmt, const Warp *warp, const uint64_t *values, uint64_t mask,
                             uint64_t own) {
    uint64_t lanes = 0, reduced = 0;
    for (uint64_t left = mask; left; left &= left - 1) {
        int lane = __builtin_ctzll(left);
        uint64_t value = values[warp->position[lane]];
        lanes |= (uint64_t)(stmt->warp == WARP_MATCH ? value == own : value != 0) << lane;
        if (stmt->warp == WARP_REDUCE)
            reduced = left == mask ? value : combine(stmt->op, stmt->value->type->scalar, reduced, value);
    }
    switch (stmt->warp) {
    case WARP_ANY: return lanes != 0;
    case WARP_ALL: return lanes == mask;
    case WARP_REDUCE: return reduced;
    default: return lanes;
    }
}

void run_warp(Machine *machine, const Stmt *stmt) {
    const uint64_t *masks = masks_of(machine, stmt), *values = value_of(machine, stmt->value);
    const uint64_t *operands = stmt->warp <= WARP_SHUFFLE_XOR ? value_of(machine, stmt->args.items[0]) : NULL;
    uint64_t *results = values_new(machine, stmt->target->type);
    Warp warp = {0};
    for (size_t i = 0; i < machine->active.count; i++) {
        if (i == warp.end)
            warp = warp_from(machine, i);
        if (!operands) {
            bool is_known = i > warp.first && masks[i] == masks[i - 1] && stmt->warp != WARP_MATCH;
            results[i] = is_known ? results[i - 1] : warp_summary(stmt, &warp, values, masks[i], values[i]);
            continue;
        }
        if (operands[i] >= WARP_SIZE)
            machine_fault(machine, FAULT_DOMAIN, NULL, i);
        uint32_t source =
            shuffle_source(stmt, lane_of(machine, machine->active.threads[i]), (uint32_t)operands[i]);
        if (!(masks[i] >> source & 1))
            machine_fault(machine, FAULT_IDLE_LANE, NULL, i);
        results[i] = values[warp.position[source]];
    }
    store_numbers(machine, stmt->target, results);
}
