// cp.async and mbarrier (PTX ISA 9.7.9.25, 9.7.13.15). A copy lands as late as it may: when a wait covers it.
// Until then its destination holds garbage.
#include "exec/ptx/check.h"
#include "exec/ptx/decoder.h"

// A step's sources.
enum { ADDRESS, OPERAND, COPIED_BYTES };

// ---- Copies ----

static void start_copy(Machine *machine, const Step *step, Lanes lanes) {
    unsigned size = step->memory.count;
    LANES_EACH(lane, lanes) {
        uint64_t taken = defined_value(machine, &step->sources[COPIED_BYTES], lane, "sizes a copy");
        taken = step->sources[COPIED_BYTES].bits == 1 ? (taken ? 0 : size) : taken;
        if (taken > size) {
            ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_OUT_OF_BOUNDS,
                               "a copy of %u bytes takes %llu from its source", size,
                               (unsigned long long)taken);
            return;
        }
        Copy copy = {.to = ptx_locate_shared(machine, step, lane, size, ACCESS_WRITE).offset,
                     .thread = thread_in_block(machine, lane),
                     .size = size};
        uint64_t from = defined_value(machine, &step->sources[OPERAND], lane, "is used as an address");
        if (taken && from % size)
            locate(machine, lane, PTX_SPACE_GLOBAL, from, size, ACCESS_READ);
        for (unsigned i = 0; i < size && !machine->has_stopped; i++) {
            Place source =
                i < taken ? locate(machine, lane, PTX_SPACE_GLOBAL, from + i, 1, ACCESS_READ) : (Place){0};
            Place target = {&machine->shared, copy.to + i, PTX_SPACE_SHARED};
            Cell byte = source.segment ? place_read(source, 1) : (Cell){0};
            copy.bytes[i] = (uint8_t)byte.value;
            copy.unset[i] = (uint8_t)byte.unset;
            if (machine->check && source.segment)
                ptx_record_access(machine, lane, source, 1, ACCESS_READ, NULL);
            if (machine->check)
                ptx_record_access(machine, lane, target, 1, ACCESS_WRITE, NULL);
            place_write(target, 1, (Cell){GARBAGE, UINT8_MAX});
        }
        if (machine->has_stopped || !ptx_reserve(machine, sizeof copy))
            return;
        LIST_PUSH(&machine->scratch, &machine->copies, copy);
    }
}

static void land(Machine *machine, const Copy *copy, unsigned lane) {
    for (unsigned i = 0; i < copy->size; i++) {
        Place place = {&machine->shared, copy->to + i, PTX_SPACE_SHARED};
        if (machine->check && place_read(place, 1).unset != UINT8_MAX)
            ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_RACE,
                               "%s was written before this wait for a copy to it",
                               ptx_place_name(machine, place));
        // Only an mbarrier shows a copy to other threads.
        if (machine->check && !copy->mbarrier)
            ptx_record_access(machine, lane, place, 1, ACCESS_WRITE, NULL);
        place_write(place, 1, (Cell){copy->bytes[i], copy->unset[i]});
    }
    machine->bytes_held -= sizeof *copy;
}

// Each pass over the copies counts as steps, so that the limit holds however many there are.
static Copy *end_of_copies(Machine *machine) {
    machine->result.steps += machine->copies.count;
    return machine->copies.count ? machine->copies.items + machine->copies.count : machine->copies.items;
}

static bool is_of(const Machine *machine, const Copy *copy, Lanes lanes) {
    return copy->thread / WARP_SIZE == machine->warp->index && lanes & lane_bit(copy->thread % WARP_SIZE);
}

static void commit_group(Machine *machine, MAYBE_UNUSED const Step *step, Lanes lanes) {
    for (Copy *copy = machine->copies.items, *end = end_of_copies(machine); copy != end; copy++)
        copy->commits += is_of(machine, copy, lanes);
}

static void wait_for_groups(Machine *machine, const Step *step, Lanes lanes) {
    size_t kept = 0;
    for (Copy *copy = machine->copies.items, *end = end_of_copies(machine); copy != end; copy++) {
        if (is_of(machine, copy, lanes) && copy->commits > step->sources[OPERAND].constant)
            land(machine, copy, copy->thread % WARP_SIZE);
        else
            machine->copies.items[kept++] = *copy;
    }
    machine->copies.count = kept;
}

// ---- mbarriers ----

// How one is held in its 8 bytes.
typedef struct {
    uint64_t pending : 20, expected : 20, phase : 16, mark : 8;
} Mbarrier;
_Static_assert(sizeof(Mbarrier) == sizeof(uint64_t), "it fits");

enum { VALID = 0x5b, MAX_ARRIVALS = (1 << 20) - 1 };

static void store_mbarrier(Place place, Mbarrier mbarrier) {
    ptx_segment_fill(place.segment, place.offset, &mbarrier, sizeof mbarrier);
}

// The place has no segment if the run has stopped.
static Place find_mbarrier(Machine *machine, const Step *step, unsigned lane, Mbarrier *mbarrier) {
    Place place = ptx_locate_shared(machine, step, lane, sizeof *mbarrier, ACCESS_READ);
    if (!place.segment)
        return place;
    if (machine->check)
        ptx_record_access(machine, lane, place, sizeof *mbarrier, ACCESS_READ, NULL);
    memcpy(mbarrier, place.segment->bytes + place.offset, sizeof *mbarrier);
    if (mbarrier->mark == VALID)
        return place;
    ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_UNINITIALISED,
                       "an mbarrier in %s is not initialised", ptx_place_name(machine, place));
    return (Place){0};
}

static uint64_t arrival_count(Machine *machine, const Step *step, unsigned lane, uint64_t most) {
    uint64_t count = defined_value(machine, &step->sources[OPERAND], lane, "counts arrivals");
    if (count < 1 || count > most)
        ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_DIVERGENT_BARRIER,
                           "an mbarrier gets a count of %llu, and not of 1 to %llu",
                           (unsigned long long)count, (unsigned long long)most);
    return count & MAX_ARRIVALS;
}

// The variant is the mark that it leaves.
static void initialise(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        uint64_t count = arrival_count(machine, step, lane, MAX_ARRIVALS);
        Place place = ptx_locate_shared(machine, step, lane, sizeof(Mbarrier), ACCESS_WRITE);
        if (!place.segment)
            return;
        if (machine->check)
            ptx_record_access(machine, lane, place, sizeof(Mbarrier), ACCESS_WRITE, NULL);
        if (machine->check && step->variant == VALID && count % machine->block_threads)
            ptx_doubt(machine, lane, "a race: it is not checked which threads an mbarrier orders");
        store_mbarrier(place, (Mbarrier){count & MAX_ARRIVALS, count & MAX_ARRIVALS, 0, step->variant});
    }
}

// A variant of arrive.
enum { ARRIVES = 1, TRACKS_COPIES = 2 };

static void arrive(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        Mbarrier mbarrier;
        Place place = find_mbarrier(machine, step, lane, &mbarrier);
        if (!place.segment)
            return;
        for (Copy *copy = machine->copies.items,
                  *end = step->variant & TRACKS_COPIES ? end_of_copies(machine) : copy;
             copy != end; copy++) {
            if (is_of(machine, copy, lane_bit(lane)) && !copy->mbarrier) {
                copy->mbarrier = place.offset;
                copy->phase = mbarrier.phase;
            }
        }
        if (!(step->variant & ARRIVES))
            continue;
        uint64_t count = arrival_count(machine, step, lane, mbarrier.pending);
        set_cell(machine, &step->target, lane, (Cell){mbarrier.phase, 0});
        mbarrier.pending = (mbarrier.pending - count) & MAX_ARRIVALS;
        if (mbarrier.pending == 0) {
            mbarrier.pending = mbarrier.expected;
            mbarrier.phase++;
            machine->phase_time = ++machine->time;
        }
        store_mbarrier(place, mbarrier);
    }
}

static void land_tracked(Machine *machine, unsigned lane, uint64_t mbarrier, uint32_t open_phase) {
    size_t kept = 0;
    for (Copy *copy = machine->copies.items, *end = end_of_copies(machine); copy != end; copy++) {
        if (copy->mbarrier == mbarrier && copy->phase != open_phase)
            land(machine, copy, lane);
        else
            machine->copies.items[kept++] = *copy;
    }
    machine->copies.count = kept;
}

// The state that an arrival gives is its phase's number, so it has that phase's parity.
static void test_phase(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        Mbarrier mbarrier;
        Place place = find_mbarrier(machine, step, lane, &mbarrier);
        if (!place.segment)
            return;
        bool is_over =
            (defined_value(machine, &step->sources[OPERAND], lane, "names a phase") ^ mbarrier.phase) & 1;
        set_cell(machine, &step->target, lane, (Cell){is_over, 0});
        machine->yields |= !is_over;
        if (is_over) {
            machine->barrier_time = MAX_OF(machine->barrier_time, machine->phase_time);
            land_tracked(machine, lane, place.offset, mbarrier.phase);
        }
    }
}

// ---- Decoding ----

static void decode_mbarrier(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    enum { INIT, INVALIDATE, ARRIVE, TEST, TRY };
    unsigned kind = ptx_take_choice(decoder, "init inval arrive test_wait try_wait");
    size_t given = decoder->instruction->operands.count, first = kind >= ARRIVE;
    bool has_operand = kind == ARRIVE ? given == 3 : kind != INVALIDATE, has_hint = kind == TRY && given == 4;
    const PtxOperand *operands = ptx_operands(decoder, first + 1 + has_operand + has_hint);
    Step *step = &decoder->step;
    ptx_take_type(decoder, 1 << TYPE_B64);
    if (first && ptx_take(decoder, kind == ARRIVE ? "release" : "acquire"))
        ptx_take(decoder, "cta");
    bool takes_state = kind >= TEST && !ptx_take(decoder, "parity");
    ptx_decode_address(decoder, &operands[first]);
    step->sources[OPERAND] =
        has_operand ? ptx_source(decoder, &operands[first + 1], &ptx_types[takes_state ? TYPE_B64 : TYPE_U32])
                    : constant_slot(1);
    if (first)
        step->target = ptx_target(decoder, operands);
    step->variant = kind == INIT ? VALID : kind == ARRIVE ? ARRIVES : 0;
    ptx_emit_effect(decoder, kind >= TEST ? test_phase : kind == ARRIVE ? arrive : initialise);
}

// cp.async.ca [to], [from], size{, bytes taken or a predicate that takes none}
static void decode_copy(Decoder *decoder) {
    bool is_partial = decoder->instruction->operands.count == 4;
    const PtxOperand *operands = ptx_operands(decoder, 3 + is_partial), *from = &operands[1];
    uint64_t size = operands[2].value;
    ptx_take_choice(decoder, "ca cg");
    ptx_take_optional(decoder, "L2::64B L2::128B L2::256B");
    decoder_require(decoder, ptx_take(decoder, "global") && from->kind == PTX_OPERAND_ADDRESS &&
                                 from->items.count == 1 && operands[2].kind == PTX_OPERAND_INTEGER &&
                                 (size == 4 || size == 8 || size == MAX_COPY_BYTES));
    if (decoder->has_failed)
        return;
    Step *step = &decoder->step;
    Slot source = ptx_scratch(decoder, 64);
    EMIT(decoder, &ptx_add, source, ptx_source(decoder, from->items.items, &ptx_types[TYPE_U64]),
         constant_slot(from->value));
    const PtxOperand *taken = &operands[2 + is_partial];
    bool is_predicate =
        taken->kind == PTX_OPERAND_REGISTER && decoder->function->registers.items[taken->index].bits == 1;
    step->sources[COPIED_BYTES] = ptx_source(decoder, taken, &ptx_types[is_predicate ? TYPE_PRED : TYPE_U32]);
    ptx_decode_address(decoder, operands);
    step->sources[OPERAND] = source;
    step->memory.count = (uint32_t)size;
    ptx_emit_effect(decoder, start_copy);
}

static void decode_async(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    enum { COPY = -1, COMMIT, WAIT_ALL, WAIT, MBARRIER };
    decoder_require(decoder, ptx_take(decoder, "async"));
    int kind = ptx_take_optional(decoder, "commit_group wait_all wait_group mbarrier");
    if (kind == COPY) {
        decode_copy(decoder);
        return;
    }
    const PtxOperand *operands = ptx_operands(decoder, kind >= WAIT);
    if (kind == MBARRIER) {
        ptx_take_type(decoder, 1 << TYPE_B64);
        decoder_require(decoder, ptx_take(decoder, "arrive"));
        ptx_decode_address(decoder, operands);
        decoder->step.sources[OPERAND] = constant_slot(1);
        ptx_emit_effect(decoder, arrive)->variant =
            TRACKS_COPIES | (ptx_take(decoder, "noinc") ? ARRIVES : 0);
        return;
    }
    decoder_require(decoder, kind != WAIT || operands->kind == PTX_OPERAND_INTEGER);
    if (kind != WAIT)
        ptx_emit_effect(decoder, commit_group);
    if (kind != COMMIT)
        ptx_emit_effect(decoder, wait_for_groups)->sources[OPERAND] =
            constant_slot(kind == WAIT ? operands->value : 0);
}

const Opcode ptx_async_opcodes[] = {
    {"cp", decode_async, 0, NULL, NULL, 0},
    {"mbarrier", decode_mbarrier, 0, NULL, NULL, 0},
    {0},
};
