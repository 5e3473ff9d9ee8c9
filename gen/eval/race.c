// Finds races. Each byte remembers who has read it, written it and updated it atomically. Two accesses are
// ordered only if one thread made both, or one group or one warp did with a barrier of theirs between them.
#include "gen/eval/machine.h"

enum { NOBODY = 0, SEVERAL = UINT16_MAX }; // others are stored plus one

typedef struct {
    uint32_t epoch, warp_epoch; // of the latest access
    uint16_t thread;            // in those epochs
    uint16_t warp;              // in the group's epoch
    uint16_t group;             // ever
} Mark;

struct History {
    Mark marks[ACCESS_KINDS];
    uint64_t operation; // of the atomics that are not yet ordered; SEVERAL if they differ
};

History *history_new(Machine *machine, size_t bytes) {
    return ARENA_ARRAY(&machine->memory, History, bytes);
}

// Of two accesses by one group. The epoch of `now` is the first that is not yet ordered.
static bool no_barrier_between(const Mark *earlier, const Mark *now) {
    return earlier->epoch >= now->epoch &&
           (earlier->warp != now->warp || earlier->warp_epoch == now->warp_epoch);
}

static bool is_unordered(const Mark *earlier, const Mark *now) {
    return earlier->group != NOBODY &&
           (earlier->group != now->group ||
            (no_barrier_between(earlier, now) && (earlier->thread != now->thread || now->thread == SEVERAL)));
}

static void add_mark(Mark *mark, const Mark *now, uint32_t epoch) {
    bool joins = mark->group != NOBODY && no_barrier_between(mark, now);
    mark->thread = joins && mark->thread != now->thread ? SEVERAL : now->thread;
    mark->warp = joins && mark->warp != now->warp ? SEVERAL : now->warp;
    mark->group = mark->group == NOBODY || mark->group == now->group ? now->group : SEVERAL;
    mark->epoch = epoch;
    mark->warp_epoch = now->warp_epoch;
}

static Fault conflict(const History *history, const Mark *now, AccessKind kind, uint64_t operation) {
    if (is_unordered(&history->marks[ACCESS_WRITE], now) ||
        (kind != ACCESS_READ && is_unordered(&history->marks[ACCESS_READ], now)))
        return FAULT_RACE;
    if (!is_unordered(&history->marks[ACCESS_ATOMIC], now))
        return FAULT_NONE;
    return kind != ACCESS_ATOMIC             ? FAULT_RACE
           : history->operation != operation ? FAULT_ATOMIC_ORDER
                                             : FAULT_NONE;
}

static void note(Machine *machine, const Expr *place, size_t position, const Location *at, size_t size,
                 AccessKind kind, uint64_t operation, bool by_warp) {
    const Var *var = at->object->var;
    uint32_t thread = machine->active.threads[position];
    uint16_t group = machine->group_of[thread];
    bool is_global = var->space == SPACE_GLOBAL;
    // A compiler may move an access through a restrict pointer across a barrier.
    uint32_t epoch = var->is_restrict ? 0 : machine->epochs[is_global][group];
    uint32_t warp = thread - lane_of(machine, thread);
    Mark now = {is_global ? epoch : machine->settled[group],
                var->is_restrict ? 0 : machine->warp_epochs[warp], by_warp ? SEVERAL : (uint16_t)(thread + 1),
                (uint16_t)(warp + 1), (uint16_t)(group + 1)};
    bool other_groups_reach = is_global && machine->thread_count > machine->block_threads;
    size_t first = byte_at(machine, at, thread);
    if (machine->async && memchr(at->object->states + first, BYTE_RESERVED, size))
        machine_fault(machine, FAULT_RESERVED, place, position);
    History *history = at->object->history + first;
    for (History *byte = history; byte < history + size; byte++) {
        Fault fault = conflict(byte, &now, kind, operation);
        if (fault)
            machine_fault(machine, fault == FAULT_RACE && var->is_restrict ? FAULT_RESTRICT : fault, place,
                          position);
        if (machine->previewing)
            continue;
        if (kind == ACCESS_ATOMIC) {
            const Mark *last = &byte->marks[ACCESS_ATOMIC];
            bool starts_afresh = last->group == NOBODY || (last->epoch < now.epoch && !other_groups_reach);
            byte->operation = starts_afresh || byte->operation == operation ? operation : SEVERAL;
        }
        add_mark(&byte->marks[kind], &now, epoch);
    }
}

void note_access(Machine *machine, const Expr *place, size_t position, const Location *at, size_t size,
                 AccessKind kind, uint64_t operation) {
    note(machine, place, position, at, size, kind, operation, false);
}

void note_warp_access(Machine *machine, size_t position, const Location *at, size_t size, AccessKind kind) {
    note(machine, NULL, position, at, size, kind, 0, true);
}

void forget_accesses(Machine *machine, size_t position, const Location *at, size_t size) {
    memset(at->object->history + byte_at(machine, at, machine->active.threads[position]), 0,
           size * sizeof(History));
}
