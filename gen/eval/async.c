// Asynchronous copies and mbarriers. The bytes of a copy that no wait has covered, and those of an mbarrier,
// are reserved: any other access to them is a fault.
//
// Every thread of a group takes part in every phase of an mbarrier, and waits for one phase before it arrives
// in the next. No thread can then be more than a phase ahead, so lockstep stands for every schedule.
#include "gen/eval/machine.h"
#include "gen/ops/tensor.h"

enum { MAX_ARRIVALS = (1 << 20) - 1, MAX_COPIES = 64 };

typedef struct Mbarrier {
    struct Mbarrier *next;
    const uint8_t *bytes;
    uint64_t expected, pending;
    uint64_t first_state; // that of phase 0; no two mbarriers share a state
    uint32_t phase;
    uint32_t released;  // the group's epoch after its latest arrival
    bool is_unseen;     // a phase has ended, and the group has yet to wait for it
    const Stmt *tracks; // what has the present or that phase wait for copies
} Mbarrier;

typedef struct {
    const Stmt *stmt;
    Location at;
    uint32_t commits;        // by its thread, since it began
    const Mbarrier *tracker; // or NULL
} Copy;

typedef LIST_OF(Copy) CopyList;

struct Async {
    CopyList *copies; // by thread
    Mbarrier *mbarriers;
};

static CopyList *copies_of(Machine *machine, size_t position) {
    return &machine->async->copies[machine->active.threads[position]];
}

static void set_states(Machine *machine, size_t position, const Location *at, size_t size, ByteState state) {
    memset(at->object->states + byte_at(machine, at, machine->active.threads[position]), (int)state, size);
}

// ---- Copies ----

// The first byte of each thread's piece of the input.
static const uint8_t **sources_of(Machine *machine, const Stmt *stmt, uint32_t size) {
    const uint64_t *pointers = value_of(machine, stmt->args.items[1]);
    const Object *input = object_of(machine, machine->kernel->in);
    const uint8_t **sources = ARENA_ARRAY(&machine->scratch, const uint8_t *, machine->active.count);
    size_t furthest = 0;
    for (size_t i = 0; i < machine->active.count; i++) {
        Location at = pointer_target(machine, pointers[i], sizeof(uint32_t));
        size_t offset = at.offset + at.index * sizeof(uint32_t);
        if (at.object != input || offset % size)
            machine_fault(machine, at.object != input ? FAULT_BOUNDS : FAULT_MISALIGNED, NULL, i);
        sources[i] = input->bytes + offset;
        furthest = MAX_OF(furthest, offset);
    }
    const uint64_t *pieces =
        index_within(machine, &(Expr){.args = stmt->args}, 2, (uint32_t)(input->size - furthest) / size, 0);
    for (size_t i = 0; i < machine->active.count; i++)
        sources[i] += pieces[i] * size;
    return sources;
}

static void start_copies(Machine *machine, const Stmt *stmt) {
    const Instruction *row = stmt_instruction(stmt);
    const Location *at = locate_pointees(machine, stmt->args.items[0]);
    const uint8_t **sources = sources_of(machine, stmt, row->bytes);
    const uint64_t *limits = stmt->args.count > 3 ? value_of(machine, stmt->args.items[3]) : NULL;
    for (size_t i = 0; i < machine->active.count; i++) {
        uint64_t taken = !limits ? row->bytes : !row->is_ignorable ? limits[i] : limits[i] ? 0 : row->bytes;
        if (taken > row->bytes || copies_of(machine, i)->count == MAX_COPIES)
            machine_fault(machine, taken > row->bytes ? FAULT_DOMAIN : FAULT_STEPS, NULL, i);
        note_access(machine, NULL, i, &at[i], row->bytes, ACCESS_WRITE, 0);
        set_states(machine, i, &at[i], row->bytes, BYTE_RESERVED);
        size_t byte = byte_at(machine, &at[i], machine->active.threads[i]);
        memset(at[i].object->bytes + byte, 0, row->bytes);
        memcpy(at[i].object->bytes + byte, sources[i], taken);
        LIST_PUSH(&machine->memory, copies_of(machine, i), (Copy){stmt, at[i], 0, NULL});
    }
}

static void commit(Machine *machine) {
    for (size_t i = 0; i < machine->active.count; i++) {
        LIST_EACH(copy, copies_of(machine, i))
            copy->commits++;
    }
}

// A wait for groups shows a copy to its own thread alone, as a store there would. An mbarrier shows it to
// all.
static void finish_copies(Machine *machine, size_t position, const Mbarrier *tracker, uint64_t groups_left) {
    CopyList *copies = copies_of(machine, position);
    for (size_t i = copies->count; i--;) {
        const Copy *copy = &copies->items[i];
        size_t size = stmt_instruction(copy->stmt)->bytes;
        if (copy->tracker != tracker || (!tracker && copy->commits <= groups_left))
            continue;
        set_states(machine, position, &copy->at, size, BYTE_SET);
        if (tracker)
            forget_accesses(machine, position, &copy->at, size);
        else
            note_access(machine, NULL, position, &copy->at, size, ACCESS_WRITE, 0);
        LIST_REMOVE(copies, i, 1);
    }
}

// ---- mbarriers ----

static void initialise(Machine *machine, const Stmt *stmt) {
    const Location *at = locate_pointees(machine, stmt->args.items[0]);
    const uint64_t *counts = value_of(machine, stmt->args.items[1]);
    for (size_t i = 0; i < machine->active.count; i++) {
        if (counts[i] < 1 || counts[i] > MAX_ARRIVALS)
            machine_fault(machine, FAULT_DOMAIN, NULL, i);
        note_access(machine, NULL, i, &at[i], sizeof(uint64_t), ACCESS_WRITE, 0);
        set_states(machine, i, &at[i], sizeof(uint64_t), BYTE_RESERVED);
        Mbarrier *mbarrier = ARENA_NEW(&machine->memory, Mbarrier), *others = machine->async->mbarriers;
        *mbarrier =
            (Mbarrier){.next = others,
                       .bytes = at[i].object->bytes + byte_at(machine, &at[i], machine->active.threads[i]),
                       .expected = counts[i],
                       .pending = counts[i],
                       .first_state = others ? others->first_state + (1ULL << 32) : 0};
        machine->async->mbarriers = mbarrier;
    }
}

// The one that all of the group from `first` on points at. Each must have seen it initialised.
static Mbarrier *mbarrier_at(Machine *machine, const Location *at, size_t first) {
    const uint8_t *bytes =
        at[first].object->bytes + byte_at(machine, &at[first], machine->active.threads[first]);
    Mbarrier *mbarrier = machine->async->mbarriers;
    while (mbarrier && mbarrier->bytes != bytes)
        mbarrier = mbarrier->next;
    for (size_t i = first; i < first + machine->block_threads; i++) {
        if (!mbarrier || at[i].object != at[first].object || at[i].offset != at[first].offset)
            machine_fault(machine, mbarrier ? FAULT_DIVERGENT_BARRIER : FAULT_UNSET, NULL, i);
        set_states(machine, i, &at[i], 1, BYTE_SET);
        note_access(machine, NULL, i, &at[i], 1, ACCESS_READ, 0);
        set_states(machine, i, &at[i], 1, BYTE_RESERVED);
    }
    return mbarrier;
}

// The state's bytes, which read_scalar would refuse.
static uint64_t read_state(Machine *machine, const Expr *variable, size_t position) {
    const Object *object = object_of(machine, variable->var);
    size_t first = machine->active.threads[position] * sizeof(uint64_t);
    for (size_t i = 0; i < sizeof(uint64_t); i++) {
        if (object->states[first + i] != BYTE_RESERVED)
            machine_fault(machine, FAULT_PHASE, NULL, position);
    }
    uint64_t state;
    memcpy(&state, object->bytes + first, sizeof state);
    return state;
}

static void write_state(Machine *machine, const Expr *variable, size_t position, uint64_t state) {
    const Object *object = object_of(machine, variable->var);
    size_t first = machine->active.threads[position] * sizeof state;
    memcpy(object->bytes + first, &state, sizeof state);
    memset(object->states + first, BYTE_RESERVED, sizeof state);
}

static void arrive(Machine *machine, const Stmt *stmt, Mbarrier *mbarrier, size_t first,
                   const uint64_t *counts) {
    for (size_t i = first; i < first + machine->block_threads; i++) {
        uint64_t count = counts ? counts[i] : 1;
        if (mbarrier->is_unseen || count < 1 || count > mbarrier->pending)
            machine_fault(machine, FAULT_PHASE, NULL, i);
        if (stmt->target)
            write_state(machine, stmt->target, i, mbarrier->first_state + mbarrier->phase);
        LIST_EACH(copy, copies_of(machine, i))
            copy->tracker = stmt->target || copy->tracker ? copy->tracker : mbarrier;
        mbarrier->pending -= stmt->target || stmt->bits ? count : 0;
    }
    if (stmt->target)
        mbarrier->released = ++machine->epochs[0][machine->group_of[machine->active.threads[first]]];
    else
        mbarrier->tracks = stmt;
    if (mbarrier->pending == 0) {
        mbarrier->pending = mbarrier->expected;
        mbarrier->phase++;
        mbarrier->is_unseen = true;
    }
}

// Whether the thread names the phase that ended last. Else it must name the present one.
static bool names_ended_phase(Machine *machine, const Stmt *stmt, const Mbarrier *mbarrier, size_t position,
                              const uint64_t *parities) {
    uint64_t age = parities ? parities[position] ^ mbarrier->phase % 2
                            : mbarrier->first_state + mbarrier->phase -
                                  read_state(machine, stmt->args.items[1], position);
    if (age > MIN_OF(mbarrier->phase, 1))
        machine_fault(machine, FAULT_PHASE, NULL, position);
    return age;
}

static void wait_for_phase(Machine *machine, const Stmt *stmt, Mbarrier *mbarrier, size_t first,
                           const uint64_t *parities) {
    for (size_t i = first; i < first + machine->block_threads; i++) {
        if (!names_ended_phase(machine, stmt, mbarrier, i, parities))
            machine_fault(machine, FAULT_PHASE, NULL, i);
        if (mbarrier->is_unseen)
            finish_copies(machine, i, mbarrier, 0);
    }
    if (!mbarrier->is_unseen)
        return;
    uint32_t *settled = &machine->settled[machine->group_of[machine->active.threads[first]]];
    *settled = MAX_OF(*settled, mbarrier->released);
    mbarrier->is_unseen = false;
    mbarrier->tracks = NULL;
}

static void run_on_mbarriers(Machine *machine, const Stmt *stmt) {
    const Instruction *row = stmt_instruction(stmt);
    require_whole(machine, machine->block_threads, FAULT_DIVERGENT_BARRIER);
    const Location *at = locate_pointees(machine, stmt->args.items[0]);
    uint64_t *operands = row->operands[1] == '1' ? value_of(machine, stmt->args.items[1]) : NULL;
    for (size_t first = 0; first < machine->active.count; first += machine->block_threads) {
        Mbarrier *mbarrier = mbarrier_at(machine, at, first);
        if (row->action == ACTION_WAIT)
            wait_for_phase(machine, stmt, mbarrier, first, operands);
        else if (row->action != ACTION_TEST)
            arrive(machine, stmt, mbarrier, first, operands);
        else if (mbarrier->is_unseen)
            machine_fault(machine, FAULT_PHASE, NULL, first);
        for (size_t i = first; row->action == ACTION_TEST && operands && i < first + machine->block_threads;
             i++)
            operands[i] = names_ended_phase(machine, stmt, mbarrier, i, operands);
    }
    if (row->action == ACTION_TEST)
        store_numbers(machine, stmt->target, operands);
}

void run_instruction(Machine *machine, const Stmt *stmt) {
    if (!machine->async) {
        machine->async = ARENA_NEW(&machine->memory, Async);
        machine->async->copies = ARENA_ARRAY(&machine->memory, CopyList, machine->thread_count);
    }
    switch (stmt_instruction(stmt)->action) {
    case ACTION_MULTIPLY:
    case ACTION_LOAD:
    case ACTION_STORE:
    case ACTION_TRANSPOSE: run_matrix(machine, stmt); break;
    case ACTION_COPY: start_copies(machine, stmt); break;
    case ACTION_COMMIT: commit(machine); break;
    case ACTION_WAIT_GROUP:
        if (stmt->instruction == INSTRUCTION_WAIT_ALL)
            commit(machine);
        for (size_t i = 0; i < machine->active.count; i++)
            finish_copies(machine, i, NULL, stmt->bits);
        break;
    case ACTION_INIT: initialise(machine, stmt); break;
    case ACTION_ARRIVE:
    case ACTION_TRACK:
    case ACTION_WAIT:
    case ACTION_TEST: run_on_mbarriers(machine, stmt); break;
    }
}

void require_all_awaited(Machine *machine) {
    const Stmt *left = NULL;
    for (const Mbarrier *mbarrier = machine->async->mbarriers; mbarrier; mbarrier = mbarrier->next)
        left = mbarrier->tracks ? mbarrier->tracks : left;
    for (uint32_t thread = 0; thread < machine->thread_count; thread++)
        left = machine->async->copies[thread].count ? machine->async->copies[thread].items->stmt : left;
    machine->stmt = left;
    if (left)
        machine_fault(machine, FAULT_UNAWAITED, NULL, 0);
}
