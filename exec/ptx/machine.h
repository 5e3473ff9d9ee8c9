// The state of a run. Blocks run one after another, and the warps of a block take turns. The lanes of a warp
// that are at the same step of the same call form a strand, and run together.
#pragma once

#include "exec/ptx/program.h"
#include "exec/ptx/ptx.h"
#include "util/buffer.h"

enum {
    MAX_BLOCK_THREADS = 1024,
    BARRIER_COUNT = 16,
    MAX_COPY_BYTES = 16,
    GARBAGE = 0xa5, // what memory holds before it is written
};
#define MAX_RUN_BYTES (UINT64_C(1) << 30)

// A value, and which of its bits are uninitialised. Only a check keeps track of those.
typedef struct {
    uint64_t value, unset;
} Cell;

typedef struct History History;
typedef struct Pointers Pointers;

typedef struct {
    const char *name;
    uint8_t *bytes;
    uint64_t size;
    uint8_t *unset;    // when checking: a bit for each bit
    History **history; // when checking memory that threads share: by page
    uint32_t *shadow;  // when there are probes: see shadow.h
    uint64_t shadow_size;
    bool is_read_only, is_texture;
} Segment;

typedef struct Frame Frame;
struct Frame {
    Frame *caller; // in a spare frame, the next spare one
    const Routine *routine;
    uint32_t call; // the caller's step
    uint32_t depth;
    uint64_t context; // a hash of all the calls that led here
    uint32_t first_row;
    uint64_t local; // the address of its variables
    Lanes lanes;    // that have not returned
};

// A point in the run of a thread.
typedef struct {
    Frame *frame;
    uint32_t step;
} Position;

typedef struct {
    Position at;
    Lanes lanes;
} Strand;

typedef struct {
    Strand strands[WARP_SIZE]; // that can run
    unsigned strand_count, turn;
    unsigned index;
    Lanes alive, at_barrier, at_warp_operation;
    Position waits_at[WARP_SIZE];
    Lanes masks[WARP_SIZE]; // of the warp operations that lanes wait at
    Row *rows, *unset_rows;
    uint32_t row_count;
    Segment stacks[WARP_SIZE];
    // When checking.
    uint32_t synchronised[WARP_SIZE][WARP_SIZE]; // the time up to which one lane has seen another's accesses
    const PtxInstruction *last_store[WARP_SIZE]; // the kernel's instruction, since the last barrier
    uint32_t overwritten[WARP_SIZE];             // the shadow that the last store replaced
} Warp;

typedef struct {
    uint32_t arrived, expected; // threads; none are expected where it waits for the whole block
} Barrier;

// An asynchronous copy to shared memory that has not landed.
typedef struct {
    uint64_t to, mbarrier; // addresses; the second is 0 unless one tracks it, in `phase`
    uint32_t thread, size, phase;
    uint32_t commits; // by its thread, since it began
    uint8_t bytes[MAX_COPY_BYTES], unset[MAX_COPY_BYTES];
} Copy;

// Where a thread was.
typedef struct {
    uint32_t thread;                            // counted over the whole grid
    const PtxInstruction *instruction, *source; // the second has the line of the user's source
} Site;

struct Machine {
    Arena *arena;  // of the result
    Arena scratch; // freed after the run
    Program program;
    const Launch *launch;
    PtxResident *resident;
    bool check, approximates;
    Variation variation;
    uint64_t step_limit, bytes_held;
    PtxResult result;
    bool has_stopped;
    Buffer printed;
    const PtxInstruction *approximation; // one that has run

    Segment *regions; // the global variables, then one for each argument
    size_t region_count;
    Segment constants, shared;

    uint32_t block, block_threads, alive_threads;
    Warp *warps;
    unsigned warp_count;
    Barrier barriers[BARRIER_COUNT];
    bool has_counted_barrier;
    LIST_OF(Copy) copies;
    Frame *spare_frames;

    // What is running.
    Warp *warp;
    Position at;
    Row *rows, *unset_rows; // of that frame; the second is NULL unless checking
    bool yields;            // it waits in a loop for other threads

    // When checking. Time passes only when threads synchronise.
    uint32_t time, barrier_time, phase_time, fence_time, published_time;
    bool trusts_idle_lanes;
    Site idle_shuffle;  // the first that read an idle lane
    Pointers *pointers; // once a probe has run
};

static inline unsigned first_lane(Lanes lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned lane_count(Lanes lanes) {
    return (unsigned)__builtin_popcount(lanes);
}

static inline Lanes lane_bit(unsigned lane) {
    return UINT32_C(1) << lane;
}

static inline uint32_t thread_in_block(const Machine *machine, unsigned lane) {
    return machine->warp->index * WARP_SIZE + lane;
}

static inline uint32_t coordinate(uint32_t index, const uint32_t size[3], unsigned axis) {
    for (unsigned lower = 0; lower < axis; lower++)
        index /= size[lower];
    return index % size[axis];
}

static inline Cell get_cell(const Machine *machine, const Slot *slot, unsigned lane) {
    if (slot->row == ROW_CONSTANT)
        return (Cell){slot->constant, 0};
    return (Cell){machine->rows[slot->row][lane],
                  machine->check ? machine->unset_rows[slot->row][lane] & LOW_BITS(slot->bits) : 0};
}

static inline void set_cell(Machine *machine, const Slot *slot, unsigned lane, Cell cell) {
    machine->rows[slot->row][lane] = cell.value;
    if (machine->check)
        machine->unset_rows[slot->row][lane] = cell.unset;
}

// Makes a position of a warp the one that is running, and returns its step.
static inline const Step *move_to(Machine *machine, Warp *warp, Position at) {
    machine->warp = warp;
    machine->at = at;
    machine->rows = warp->rows + at.frame->first_row;
    machine->unset_rows = machine->check ? warp->unset_rows + at.frame->first_row : NULL;
    return &machine->program.steps[at.step];
}

// stop.c. The first stop decides the result. The message goes on to name the thread and the source line.
Site ptx_site(const Machine *machine, unsigned lane);
const char *ptx_describe_site(Machine *machine, Site site);
void ptx_stop(Machine *machine, unsigned lane, PtxStatus status, const char *format, ...) PRINTF_LIKE(4, 5);
// Undefined behaviour; or, when not checking, a fault.
void ptx_stop_undefined(Machine *machine, Site site, PtxUndefined kind, const char *format, ...)
    PRINTF_LIKE(4, 5);
// For what is no thread's doing.
void ptx_refuse(Machine *machine, PtxStatus status, const char *format, ...) PRINTF_LIKE(3, 4);
void ptx_doubt(Machine *machine, unsigned lane, const char *text);
void ptx_stop_approximate(Machine *machine);
// Counts memory that is about to be allocated. False, and stopped, if the run would hold too much.
bool ptx_reserve(Machine *machine, uint64_t bytes);

// schedule.c
void ptx_run_block(Machine *machine, const Routine *kernel, const Segment *parameters);
void ptx_add_strand(Warp *warp, Position at, Lanes lanes);

// control.c. Makes a frame for the lanes, below the running one or as the first; NULL if stopped.
Frame *ptx_push_frame(Machine *machine, Frame *caller, const Routine *routine, Lanes lanes);

// barrier.c. Lets go whoever need no longer wait, after lanes of the running warp have exited.
void ptx_release_waiters(Machine *machine);
void ptx_report_deadlock(Machine *machine);

// warp.c
void ptx_complete_warp_operations(Machine *machine);

// printf.c. The two addresses are generic. Returns how many arguments it printed.
uint32_t ptx_printf(Machine *machine, unsigned lane, uint64_t format, uint64_t arguments);
// Appends a string of the kernel's.
bool ptx_read_string(Machine *machine, unsigned lane, uint64_t address, size_t limit, Buffer *text);
