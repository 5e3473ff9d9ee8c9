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

// Of two accesses by one group.
static bool no_barrier_between(const Mark *earlier, const Mark *now) {
    return earlier->epoch == now->epoch &&
           (earlier->warp != now->warp || earlier->warp_epoch == now->warp_epoch);
}

static bool is_unordered(const Mark *earlier, const Mark *now) {
    return earlier->group != NOBODY && (earlier->group != now->group ||
                                        (no_barrier_between(earlier, now) && earlier->thread != now->thread));
}

static void add_mark(Mark *mark, const Mark *now) {
    bool joins = mark->group != NOBODY && no_barrier_between(mark, now);
    mark->thread = joins && mark->thread != now->thread ? SEVERAL : now->thread;
    mark->warp = joins && mark->warp != now->warp ? SEVERAL : now->warp;
    mark->group = mark->group == NOBODY || mark->group == now->group ? now->group : SEVERAL;
    mark->epoch = now->epoch;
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

void note_access(Machine *machine, const Expr *place, size_t position, const Location *at, size_t size,
                 AccessKind kind, uint64_t operation) {
    const Var *var = at->object->var;
    uint32_t thread = machine->active.threads[position];
    uint16_t group = machine->group_of[thread];
    bool is_global = var->space == SPACE_GLOBAL;
    // A compiler may move an access through a restrict pointer across a barrier.
    uint32_t epoch = var->is_restrict ? 0 : machine->epochs[is_global][group];
    uint32_t warp = thread - lane_of(machine, thread);
    Mark now = {epoch, var->is_restrict ? 0 : machine->warp_epochs[warp], (uint16_t)(thread + 1),
                (uint16_t)(warp + 1), (uint16_t)(group + 1)};
    bool other_groups_reach = is_global && machine->thread_count > machine->block_threads;
    History *history = at->object->history + byte_at(machine, at, thread);
    for (History *byte = history; byte < history + size; byte++) {
        Fault fault = conflict(byte, &now, kind, operation);
        if (fault)
            machine_fault(machine, fault == FAULT_RACE && var->is_restrict ? FAULT_RESTRICT : fault, place,
                          position);
        if (machine->previewing)
            continue;
        if (kind == ACCESS_ATOMIC) {
            const Mark *last = &byte->marks[ACCESS_ATOMIC];
            bool starts_afresh = last->group == NOBODY || (last->epoch != epoch && !other_groups_reach);
            byte->operation = starts_afresh || byte->operation == operation ? operation : SEVERAL;
        }
        add_mark(&byte->marks[kind], &now);
    }
}
