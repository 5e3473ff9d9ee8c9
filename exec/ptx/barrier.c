// A block's barriers (PTX ISA 9.7.13). A thread that has exited is not waited for.
#include "exec/ptx/check.h"
#include "exec/ptx/decoder.h"

// A step's variant: one of the first three, and the flag.
enum { COUNT_TRUE, ALL_TRUE, ANY_TRUE, IS_ALIGNED = 4 };
// Its sources.
enum { NUMBER, THREADS, VOTE };

typedef struct {
    Warp *warp;
    unsigned lane;
} Thread;

static const Step *move_to_waiting(Machine *machine, Thread thread) {
    return move_to(machine, thread.warp, thread.warp->waits_at[thread.lane]);
}

static size_t list_waiting(Machine *machine, uint64_t number, Thread *threads) {
    size_t count = 0;
    for (Warp *warp = machine->warps; warp < machine->warps + machine->warp_count; warp++) {
        LANES_EACH(lane, warp->at_barrier) {
            Thread thread = {warp, lane};
            const Step *step = move_to_waiting(machine, thread);
            if ((uint32_t)get_cell(machine, &step->sources[NUMBER], lane).value == number)
                threads[count++] = thread;
        }
    }
    return count;
}

static void check_same_barrier(Machine *machine, const Thread *threads, size_t count) {
    const Step *step = move_to_waiting(machine, threads[0]);
    Position first = machine->at;
    Site first_site = ptx_site(machine, threads[0].lane);
    for (size_t i = 1; i < count && step->variant & IS_ALIGNED && !machine->has_stopped; i++) {
        move_to_waiting(machine, threads[i]);
        if (machine->at.step != first.step || machine->at.frame->context != first.frame->context)
            ptx_stop_undefined(machine, ptx_site(machine, threads[i].lane), PTX_UNDEFINED_DIVERGENT_BARRIER,
                               "this barrier is not the one reached by %s",
                               ptx_describe_site(machine, first_site));
    }
}

// A thread that returns early is not waited for, and kernels rely on that. One that stored something further
// down the kernel before it exited has gone around the barrier instead.
static void check_none_went_around(Machine *machine, Thread waiter) {
    move_to_waiting(machine, waiter);
    const PtxInstruction *barrier = ptx_kernel_instruction(machine);
    Site site = ptx_site(machine, waiter.lane);
    for (Warp *warp = machine->warps; warp < machine->warps + machine->warp_count; warp++) {
        LANES_EACH(lane, ~warp->alive) {
            const PtxInstruction *store = warp->last_store[lane];
            if (store && (store->line != barrier->line ? store->line > barrier->line : store > barrier)) {
                Site other = {machine->block * machine->block_threads + warp->index * WARP_SIZE + lane, store,
                              store};
                ptx_stop_undefined(machine, site, PTX_UNDEFINED_DIVERGENT_BARRIER,
                                   "this barrier is skipped by %s", ptx_describe_site(machine, other));
                return;
            }
        }
        memset(warp->last_store, 0, sizeof warp->last_store);
    }
}

static void release(Machine *machine, uint64_t number) {
    Thread threads[MAX_BLOCK_THREADS];
    size_t count = list_waiting(machine, number, threads);
    if (machine->check && count > 0 && machine->barriers[number].expected == 0) {
        check_same_barrier(machine, threads, count);
        check_none_went_around(machine, threads[0]);
    }
    machine->barriers[number] = (Barrier){0};
    machine->barrier_time = ++machine->time;
    Cell votes = {0};
    for (size_t i = 0; i < count; i++) {
        Cell vote = get_cell(machine, &move_to_waiting(machine, threads[i])->sources[VOTE], threads[i].lane);
        votes.value += vote.value & 1;
        votes.unset |= vote.unset ? UINT64_MAX : 0;
    }
    uint64_t results[] = {
        [COUNT_TRUE] = votes.value, [ALL_TRUE] = votes.value == count, [ANY_TRUE] = votes.value > 0};
    for (const Thread *thread = threads; thread < threads + count; thread++) {
        const Step *step = move_to_waiting(machine, *thread);
        set_cell(machine, &step->target, thread->lane,
                 (Cell){results[step->variant & ~IS_ALIGNED], votes.unset});
        thread->warp->at_barrier &= ~lane_bit(thread->lane);
        ptx_add_strand(thread->warp, (Position){machine->at.frame, machine->at.step + 1},
                       lane_bit(thread->lane));
    }
}

static void release_full_barriers(Machine *machine) {
    for (uint64_t number = 0; number < BARRIER_COUNT; number++) {
        const Barrier *barrier = &machine->barriers[number];
        if (barrier->arrived > 0 &&
            barrier->arrived >= (barrier->expected ? barrier->expected : machine->alive_threads))
            release(machine, number);
    }
}

static void count_arrivals(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        uint64_t number = defined_value(machine, &step->sources[NUMBER], lane, "names a barrier");
        if (number >= BARRIER_COUNT) {
            ptx_stop(machine, lane, PTX_FAULT, "there is no barrier %llu", (unsigned long long)number);
            return;
        }
        Barrier *barrier = &machine->barriers[number];
        barrier->arrived++;
        barrier->expected =
            (uint32_t)defined_value(machine, &step->sources[THREADS], lane, "sizes a barrier");
        machine->has_counted_barrier |= barrier->expected > 0;
    }
    release_full_barriers(machine);
}

static void arrive_and_go_on(Machine *machine, const Step *step, Lanes lanes) {
    ptx_add_strand(machine->warp, (Position){machine->at.frame, machine->at.step + 1}, lanes);
    count_arrivals(machine, step, lanes);
}

static void arrive_and_wait(Machine *machine, const Step *step, Lanes lanes) {
    machine->warp->at_barrier |= lanes;
    LANES_EACH(lane, lanes)
        machine->warp->waits_at[lane] = machine->at;
    count_arrivals(machine, step, lanes);
}

void ptx_release_waiters(Machine *machine) {
    ptx_complete_warp_operations(machine);
    release_full_barriers(machine);
}

void ptx_report_deadlock(Machine *machine) {
    Thread stuck = {0};
    for (Warp *warp = machine->warps; warp < machine->warps + machine->warp_count; warp++) {
        if (warp->at_warp_operation || (!stuck.warp && warp->at_barrier))
            stuck = (Thread){
                warp, first_lane(warp->at_warp_operation ? warp->at_warp_operation : warp->at_barrier)};
    }
    REQUIRE(stuck.warp);
    move_to_waiting(machine, stuck);
    bool is_in_warp = stuck.warp->at_warp_operation != 0;
    const char *problem = is_in_warp ? "a lane named in this warp operation's mask never joins it"
                                     : "some threads never reach this barrier";
    if (machine->has_counted_barrier) // a GPU counts whole warps, where we count threads
        ptx_stop(machine, stuck.lane, PTX_UNSUPPORTED, "the interpreter cannot follow this barrier's count");
    else if (machine->check)
        ptx_stop_undefined(machine, ptx_site(machine, stuck.lane),
                           is_in_warp ? PTX_UNDEFINED_IDLE_LANE : PTX_UNDEFINED_DIVERGENT_BARRIER, "%s",
                           problem);
    else
        ptx_stop(machine, stuck.lane, PTX_STEP_LIMIT, "%s", problem);
}

// bar.sync a{, b}; bar.arrive a, b; bar.red.op d, a{, b}, c.
static void decode_barrier(Decoder *decoder, const Opcode *opcode) {
    enum { SYNC, ARRIVE, REDUCE };
    if (ptx_take(decoder, "warp")) {
        ptx_decode_warp_barrier(decoder);
        return;
    }
    ptx_take(decoder, "cta");
    unsigned kind = ptx_take_choice(decoder, "sync arrive red");
    size_t reduces = kind == REDUCE;
    size_t has_count = decoder->instruction->operands.count > 1 + 2 * reduces;
    const PtxOperand *operands = ptx_operands(decoder, 1 + 2 * reduces + has_count);
    Step *step = &decoder->step;
    if (reduces) {
        step->variant = (uint8_t)ptx_take_choice(decoder, "popc and or");
        ptx_take_type(decoder, step->variant == COUNT_TRUE ? U32 : PRED);
        step->sources[VOTE] = ptx_source(decoder, &operands[2 + has_count], &ptx_types[TYPE_PRED]);
        step->target = ptx_target(decoder, operands);
    }
    step->variant |= (uint8_t)(ptx_take(decoder, "aligned") ? IS_ALIGNED : opcode->variant);
    for (size_t i = 0; i <= has_count; i++)
        step->sources[i] = ptx_source(decoder, &operands[reduces + i], &ptx_types[TYPE_U32]);
    ptx_emit_effect(decoder, kind == ARRIVE ? arrive_and_go_on : arrive_and_wait)->is_control = true;
}

const Opcode ptx_barrier_opcodes[] = {
    {"bar", decode_barrier, 0, NULL, NULL, IS_ALIGNED},
    {"barrier", decode_barrier, 0, NULL, NULL, 0},
    {0},
};
