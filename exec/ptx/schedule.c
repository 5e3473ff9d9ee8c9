// Runs a block. Of a warp's strands, the one deepest in calls and earliest in the code goes first, so that
// lanes which have parted catch up and join again. A turn is limited, and each starts with another strand, so
// a thread that spins on a flag cannot starve the one that will set it.
#include "exec/ptx/check.h"
#include "exec/ptx/freedom.h"
#include "exec/ptx/pointers.h"

enum { TURN_STEPS = 4096 };

void ptx_add_strand(Warp *warp, Position at, Lanes lanes) {
    if (lanes == 0)
        return;
    for (Strand *strand = warp->strands; strand < warp->strands + warp->strand_count; strand++) {
        if (strand->at.step == at.step && strand->at.frame == at.frame) {
            strand->lanes |= lanes;
            return;
        }
    }
    REQUIRE(warp->strand_count < WARP_SIZE);
    warp->strands[warp->strand_count++] = (Strand){at, lanes};
}

static unsigned hindmost_strand(const Warp *warp) {
    unsigned best = 0;
    for (unsigned i = 1; i < warp->strand_count; i++) {
        Position a = warp->strands[i].at;
        Position b = warp->strands[best].at;
        if (a.frame->depth != b.frame->depth ? a.frame->depth > b.frame->depth : a.step < b.step)
            best = i;
    }
    return best;
}

// The next step at which another strand waits to be joined.
static uint32_t meeting_step(const Warp *warp, Position at) {
    uint32_t meeting = UINT32_MAX;
    for (const Strand *other = warp->strands; other < warp->strands + warp->strand_count; other++) {
        if (other->at.frame == at.frame && other->at.step > at.step)
            meeting = MIN_OF(meeting, other->at.step);
    }
    return meeting;
}

static Lanes guarded_lanes(Machine *machine, const Step *step, Lanes lanes) {
    const uint64_t *guard = machine->rows[step->guard.row];
    Lanes holds = 0;
    LANES_EACH(lane, lanes)
        holds |= (Lanes)(guard[lane] & 1) << lane;
    LANES_EACH(lane, machine->check ? lanes : 0)
        defined_value(machine, &step->guard, lane, "decides a branch");
    return step->is_guard_negated ? lanes & ~holds : holds;
}

// Runs until the strand meets another, or a step moves its lanes. Returns how many steps that took.
static uint32_t run_strand(Machine *machine, Warp *warp, Strand strand) {
    const Step *step = move_to(machine, warp, strand.at);
    uint32_t meeting = meeting_step(warp, strand.at);
    uint32_t index = strand.at.step;
    for (; index != meeting && !machine->has_stopped; index++, step++) {
        machine->at.step = index;
        Lanes lanes = step->guard.bits ? guarded_lanes(machine, step, strand.lanes) : strand.lanes;
        if (lanes == 0)
            continue;
        if (step->is_control) {
            ptx_add_strand(warp, (Position){strand.at.frame, index + 1}, strand.lanes & ~lanes);
            step->effect(machine, step, lanes);
            return index + 1 - strand.at.step;
        }
        if (step->effect)
            step->effect(machine, step, lanes);
        else if (machine->check)
            ptx_run_tainted(machine, step, lanes);
        else
            step->operation->run(machine->rows, step, lanes);
    }
    ptx_add_strand(warp, (Position){strand.at.frame, index}, strand.lanes);
    return index - strand.at.step;
}

static void take_turn(Machine *machine, Warp *warp) {
    for (uint32_t taken = 0; warp->strand_count > 0 && !machine->has_stopped;) {
        bool is_overdue = taken >= TURN_STEPS || machine->yields;
        machine->yields = false;
        unsigned chosen = is_overdue ? warp->turn++ % warp->strand_count : hindmost_strand(warp);
        Strand strand = warp->strands[chosen];
        if (machine->result.steps >= machine->step_limit) {
            move_to(machine, warp, strand.at);
            ptx_stop(machine, first_lane(strand.lanes), PTX_STEP_LIMIT,
                     "the kernel is still running after %llu steps", (unsigned long long)machine->step_limit);
            return;
        }
        warp->strand_count--;
        memmove(&warp->strands[chosen], &warp->strands[chosen + 1],
                (warp->strand_count - chosen) * sizeof strand);
        uint32_t steps = run_strand(machine, warp, strand);
        machine->result.steps += (uint64_t)steps * lane_count(strand.lanes);
        taken += steps;
        if (is_overdue)
            return;
    }
}

static void start_warp(Machine *machine, Warp *warp, const Routine *kernel, const Segment *parameters) {
    unsigned threads = MIN_OF(machine->block_threads - warp->index * WARP_SIZE, WARP_SIZE);
    warp->alive = (Lanes)LOW_BITS(threads);
    memset(warp->last_store, 0, sizeof warp->last_store);
    machine->warp = warp;
    Frame *frame = ptx_push_frame(machine, NULL, kernel, warp->alive);
    if (!frame)
        return;
    LANES_EACH(lane, warp->alive)
        ptx_segment_copy(&warp->stacks[lane], frame->local, parameters, 0, parameters->size);
    ptx_add_strand(warp, (Position){frame, kernel->starts[0]}, warp->alive);
}

void ptx_run_block(Machine *machine, const Routine *kernel, const Segment *parameters) {
    Segment *shared = &machine->shared;
    memset(shared->bytes, GARBAGE, shared->size);
    if (machine->check)
        memset(shared->unset, 0xff, shared->size);
    // Setting up counts too, or a vast grid of idle threads would outlast the limit.
    machine->result.steps += (shared->size + kernel->frame.end * machine->block_threads) / 256;
    memset(machine->barriers, 0, sizeof machine->barriers);
    machine->copies.count = 0;
    if (machine->pointers)
        ptx_pointers_start_block(machine);
    machine->alive_threads = machine->block_threads;
    for (unsigned i = 0; i < machine->warp_count; i++)
        start_warp(machine, &machine->warps[i], kernel, parameters);
    while (machine->alive_threads > 0 && !machine->has_stopped) {
        bool has_run = false;
        for (unsigned turn = 0; turn < machine->warp_count; turn++) {
            Warp *warp = &machine->warps[ptx_in_turn(machine, turn, machine->warp_count)];
            has_run |= warp->strand_count > 0;
            take_turn(machine, warp);
        }
        if (!has_run)
            ptx_report_deadlock(machine);
    }
}
