// The evaluator's state, shared by the files of this folder.
//
// All threads run in lockstep: a statement is executed once, for the threads that have reached it, and each
// expression gives an array of values. That pays for walking the tree once instead of once a thread, and
// makes "the whole group is at this barrier" a plain count. Lockstep is one legal schedule among many; it
// stands for them all, because any two accesses whose order could matter are reported as a race.
#pragma once

#include "gen/eval/tuner.h"
#include "util/address_map.h"

#include <setjmp.h>

// The state of each byte. Only an instruction may touch a reserved one: see async.c.
typedef enum { BYTE_UNSET, BYTE_SET, BYTE_MOVED_NAN, BYTE_COMPUTED_NAN, BYTE_RESERVED } ByteState;

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC, ACCESS_KINDS } AccessKind;

typedef struct History History;
typedef struct Async Async;

// A variable's storage: an instance for each thread, for each group, or one in all.
typedef struct {
    const Var *var;
    size_t size; // of an instance
    uint8_t *bytes, *states;
    History *history;   // for each byte, where threads share it and can write
    const Type *viewed; // shared memory: the pointer-cast type that it has been accessed through
    bool accessed_directly;
} Object;

// Where a place is, for one thread.
typedef struct {
    Object *object;
    uint32_t offset;       // in the thread's instance
    uint32_t index, count; // its position in the array that it is an element of; else 0 and 1
} Location;

// A record's bytes and their states, for each active thread in turn.
typedef struct {
    uint8_t *bytes, *states;
} Blob;

typedef struct {
    uint32_t *threads; // ascending
    size_t count;
} Crowd;

typedef struct {
    Crowd members;     // the threads in this call
    size_t jumping;    // how many wait for a label
    const Stmt *loop;  // what `continue` refers to
    const Stmt *outer; // what `break` refers to
    Var *result;       // where `return` puts its value
} Frame;

// Present while a kernel is being repaired.
typedef struct {
    Kernel *kernel;
    const Tuner *tuner;
    AddressMap visited;
    bool stale; // a repair may have changed what ran before it
} Repair;

struct Machine {
    const Kernel *kernel;
    const Observer *observer;
    Repair *repair;
    Arena memory;  // lasts for the run
    Arena scratch; // lasts for a statement
    uint32_t thread_count, block_threads;
    uint16_t *group_of;
    Object *objects;     // by variable id, then one for each helper's result
    uint32_t *epochs[2]; // for each group, the barriers passed that order shared and global memory
    uint32_t *settled; // the first epoch of shared memory that is not ordered before the present: an arrival
                       // at an mbarrier starts an epoch, but only the wait orders the last one
    uint32_t *warp_epochs;    // for the first thread of each warp, the barriers of its own that it has passed
    uint64_t *stored_members; // for each record that is a union, the members stored so far
    uintptr_t *waits_for;     // for each thread: 0 if it is active, else the point that it resumes at
    Async *async;             // once an instruction has run
    Crowd active;
    Frame *frame;
    const Stmt *stmt;
    unsigned tangled; // enclosing statements that threads entered at different points
    // A NaN's bits survive a move. But once one has been compared or computed on, what looks like a move may
    // not be one: a compiler turns `x > c ? c : x` into a minimum, whose NaN is unspecified.
    bool nan_bits_are_unspecified;
    bool previewing;
    uint64_t most_steps;
    Evaluation result;
    jmp_buf *on_fault;
};

enum { MAX_STEPS = 40 * 1000 * 1000 };

// eval.c
Evaluation machine_run(Arena *arena, const Kernel *kernel, const Observer *observer, Repair *repair,
                       uint64_t most_steps);
// `position` is in the active crowd.
_Noreturn void machine_fault(Machine *machine, Fault fault, const Expr *expr, size_t position);

// control.c
void run_function(Machine *machine, const Function *function, Var *result);

// call.c
void run_assignment(Machine *machine, const Stmt *stmt);
void run_call(Machine *machine, const Stmt *stmt);

// collective.c
void run_barrier(Machine *machine, const Stmt *stmt);
void run_warp(Machine *machine, const Stmt *stmt);
void run_warp_sync(Machine *machine, const Stmt *stmt);
// Faults unless the active threads are whole runs of `size` neighbours, that all came the same way.
void require_whole(Machine *machine, uint32_t size, Fault fault);

// matrix.c
void run_matrix(Machine *machine, const Stmt *stmt);

// async.c
void run_instruction(Machine *machine, const Stmt *stmt);
// At the kernel's end.
void require_all_awaited(Machine *machine);

// atomic.c
void run_atomic(Machine *machine, const Stmt *stmt);
void run_fetch(Machine *machine, const Stmt *stmt);

// Wrapping.
static inline uint64_t combine(OpId op, Scalar type, uint64_t a, uint64_t b) {
    return op_apply(op, &(Operands){.a = a, .b = b, .type = type, .result = type, .guarded = true});
}

static inline uint32_t lane_of(const Machine *machine, uint32_t thread) {
    return thread % machine->block_threads % WARP_SIZE;
}

// value.c. Values are laid out as in Samples.
uint64_t *values_new(Machine *machine, const Type *type);
uint64_t *value_of(Machine *machine, const Expr *expr);
Blob blob_of(Machine *machine, const Expr *record);

// place.c
Location *locate(Machine *machine, const Expr *place, AccessKind kind);
uint64_t *pointers_to(Machine *machine, const Expr *address);
// The whole array that a pointer may move in.
Location pointer_target(Machine *machine, uint64_t pointer, size_t element_size);
// What the pointers point at, for an instruction to reach.
Location *locate_pointees(Machine *machine, const Expr *pointer);
// Faults unless each index, plus `extra`, is under `limit`.
uint64_t *index_within(Machine *machine, const Expr *owner, size_t arg, uint32_t limit, uint32_t extra);

// memory.c
Object *object_of(Machine *machine, const Var *var);
uint64_t *load_numbers(Machine *machine, const Expr *place);
void store_numbers(Machine *machine, const Expr *place, const uint64_t *values);
Blob load_record(Machine *machine, const Expr *place);
void store_record(Machine *machine, const Expr *place, Blob blob);
void write_scalar(uint8_t *bytes, uint8_t *states, Scalar scalar, uint64_t value);
uint64_t read_scalar(Machine *machine, const Expr *place, size_t position, const Location *at, Scalar scalar);

// The position of a location's first byte in its object's arrays.
static inline size_t byte_at(const Machine *machine, const Location *at, uint32_t thread) {
    Space space = at->object->var->space;
    size_t instance = space == SPACE_PRIVATE ? thread : space == SPACE_SHARED ? machine->group_of[thread] : 0;
    return instance * at->object->size + at->offset;
}

// race.c
History *history_new(Machine *machine, size_t bytes);
// Notes an access of `size` bytes, and faults if it races. Atomics of one `operation` may come in any order.
void note_access(Machine *machine, const Expr *place, size_t position, const Location *at, size_t size,
                 AccessKind kind, uint64_t operation);

// For an access that any lanes of the thread's warp may make.
void note_warp_access(Machine *machine, size_t position, const Location *at, size_t size, AccessKind kind);
// For bytes whose accesses so far are ordered before all that follow.
void forget_accesses(Machine *machine, size_t position, const Location *at, size_t size);

// repair.c
void repair_first_visit(Machine *machine, const Stmt *stmt);
void repair_guard(Machine *machine, const Expr *operation);
// Wraps the operand into [0, limit).
void repair_index(Machine *machine, const Expr *owner, size_t arg, uint32_t limit);
