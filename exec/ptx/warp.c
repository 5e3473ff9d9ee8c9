// Shuffles, votes, matches and reductions (PTX ISA 9.7.9, 9.7.13). A lane waits until every living lane in
// its mask has come to an operation of the same kind with the same mask. It need not be the same instruction.
#include "exec/ptx/check.h"
#include "exec/ptx/decoder.h"

// A step's variant.
enum {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_BUTTERFLY,
    SHUFFLE_INDEX,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    REDUCE,
    SYNCHRONISE,
    WHOLE_WARP
};
// Its sources.
enum { VALUE, LANE_OPERAND, SEGMENTS, MASK };

// What the lanes of one operation bring to it.
typedef struct {
    Lanes lanes;
    Cell values[WARP_SIZE];
    uint64_t unset; // all ones if any value is uninitialised
} Group;

typedef struct {
    Cell value;
    bool flag; // the p of d|p
} Outcome;

static Outcome shuffle(Machine *machine, const Step *step, const Group *group, unsigned lane) {
    int b = (int)(defined_value(machine, &step->sources[LANE_OPERAND], lane, "picks a lane") & 31);
    uint64_t c = defined_value(machine, &step->sources[SEGMENTS], lane, "picks a lane");
    int segment = (int)(c >> 8 & 31);
    int self = (int)lane;
    int limit = (self & segment) | ((int)(c & 31) & ~segment);
    int sources[] = {self - b, self + b, self ^ b, (self & segment) | (b & ~segment)};
    int source = sources[step->variant];
    bool is_in_range = step->variant == SHUFFLE_UP ? source >= limit : source <= limit;
    if (!is_in_range)
        return (Outcome){group->values[lane], false};
    if (group->lanes & lane_bit((unsigned)source))
        return (Outcome){group->values[source], true};
    if (!machine->idle_shuffle.instruction)
        machine->idle_shuffle = ptx_site(machine, lane);
    return (Outcome){{GARBAGE, machine->trusts_idle_lanes ? 0 : UINT64_MAX}, true};
}

static Lanes lanes_holding(const Group *group, uint64_t value) {
    Lanes holding = 0;
    LANES_EACH(lane, group->lanes)
        holding |= group->values[lane].value == value ? lane_bit(lane) : 0;
    return holding;
}

static uint64_t reduce(const Step *step, const Group *group) {
    uint64_t result = group->values[first_lane(group->lanes)].value;
    LANES_EACH(lane, group->lanes & (group->lanes - 1))
        result = step->warp.combine->compute(step, result, group->values[lane].value, 0, 0);
    return result;
}

static uint64_t gather(const Step *step, const Group *group, unsigned lane) {
    switch (step->variant) {
    case VOTE_ALL: return lanes_holding(group, 0) == 0;
    case VOTE_ANY: return lanes_holding(group, 1) != 0;
    case VOTE_BALLOT: return lanes_holding(group, 1);
    case VOTE_UNIFORM: return lanes_holding(group, group->values[lane].value) == group->lanes;
    case MATCH_ANY: return lanes_holding(group, group->values[lane].value);
    case MATCH_ALL: return lanes_holding(group, group->values[lane].value) == group->lanes ? group->lanes : 0;
    case REDUCE: return reduce(step, group);
    default: return 0;
    }
}

// Each lane learns all that any of them knew, so the order is transitive.
static void order_accesses(Machine *machine, Lanes lanes) {
    Warp *warp = machine->warp;
    machine->time++;
    for (unsigned seen = 0; seen < WARP_SIZE; seen++) {
        uint32_t latest = lanes & lane_bit(seen) ? machine->time : 0;
        LANES_EACH(lane, lanes)
            latest = MAX_OF(latest, warp->synchronised[lane][seen]);
        LANES_EACH(lane, lanes)
            warp->synchronised[lane][seen] = latest;
    }
}

static void complete(Machine *machine, Lanes lanes) {
    Warp *warp = machine->warp;
    Group group = {.lanes = lanes};
    LANES_EACH(lane, lanes) {
        const Slot *slot = &move_to(machine, warp, warp->waits_at[lane])->sources[VALUE];
        group.values[lane] = get_cell(machine, slot, lane);
        group.values[lane].value &= LOW_BITS(slot->bits);
        group.unset |= group.values[lane].unset ? UINT64_MAX : 0;
    }
    LANES_EACH(lane, lanes) {
        const Step *step = move_to(machine, warp, warp->waits_at[lane]);
        bool is_shuffle = step->variant <= SHUFFLE_INDEX;
        Outcome outcome = is_shuffle ? shuffle(machine, step, &group, lane)
                                     : (Outcome){{gather(step, &group, lane), group.unset}, false};
        Cell flag = is_shuffle ? (Cell){outcome.flag, 0} : (Cell){outcome.value.value != 0, group.unset};
        set_cell(machine, &step->target, lane, outcome.value);
        set_cell(machine, &step->warp.second_target, lane, flag);
        ptx_add_strand(warp, (Position){machine->at.frame, machine->at.step + 1}, lane_bit(lane));
    }
    if (machine->check && machine->program.steps[machine->at.step].variant == SYNCHRONISE)
        order_accesses(machine, lanes);
    warp->at_warp_operation &= ~lanes;
}

static void complete_whole_warp(Machine *machine, Lanes lanes) {
    Warp *warp = machine->warp;
    const Step *step = move_to(machine, warp, warp->waits_at[first_lane(lanes)]);
    Lanes here = 0;
    LANES_EACH(lane, lanes) {
        Position at = warp->waits_at[lane];
        here |= at.step == machine->at.step ? lane_bit(lane) : 0;
        ptx_add_strand(warp, (Position){at.frame, at.step + 1}, lane_bit(lane));
    }
    warp->at_warp_operation &= ~lanes;
    if (here == UINT32_MAX)
        step->memory.for_whole_warp(machine, step, lanes);
    else
        ptx_stop_undefined(machine, ptx_site(machine, first_lane(lanes)), PTX_UNDEFINED_IDLE_LANE,
                           "only the lanes 0x%08x come to %.80s", here, step->instruction->opcode);
}

void ptx_complete_warp_operations(Machine *machine) {
    Warp *warp = machine->warp;
    const Step *steps = machine->program.steps;
    for (Lanes left = warp->at_warp_operation; left;) {
        unsigned leader = first_lane(left);
        Lanes alike = 0;
        LANES_EACH(lane, left) {
            if (warp->masks[lane] == warp->masks[leader] &&
                steps[warp->waits_at[lane].step].variant == steps[warp->waits_at[leader].step].variant)
                alike |= lane_bit(lane);
        }
        if (alike == (warp->masks[leader] & warp->alive))
            (steps[warp->waits_at[leader].step].variant == WHOLE_WARP ? complete_whole_warp
                                                                      : complete)(machine, alike);
        left &= ~alike;
    }
}

static void join(Machine *machine, const Step *step, Lanes lanes) {
    Warp *warp = machine->warp;
    LANES_EACH(lane, lanes) {
        warp->masks[lane] =
            (Lanes)defined_value(machine, &step->sources[MASK], lane, "is used as a warp's mask");
        warp->waits_at[lane] = machine->at;
        if (!(warp->masks[lane] & lane_bit(lane))) {
            ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_IDLE_LANE,
                               "a lane is not in its own warp operation's mask, 0x%08x", warp->masks[lane]);
            return;
        }
    }
    warp->at_warp_operation |= lanes;
    ptx_complete_warp_operations(machine);
}

static void read_active_lanes(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes)
        set_cell(machine, &step->target, lane, (Cell){lanes, 0});
}

// The operands are a target and `source_count` sources, unless there are none; then comes the mask.
static void emit_join(Decoder *decoder, unsigned variant, const Type *type, size_t source_count) {
    size_t mask_at = source_count ? source_count + 1 : 0;
    const PtxOperand *operands = ptx_operands(decoder, mask_at + 1);
    Step *step = &decoder->step;
    decoder_require(decoder, ptx_take(decoder, "sync"));
    for (size_t i = 0; i < source_count; i++)
        step->sources[i] = ptx_source(decoder, &operands[i + 1], type);
    step->sources[MASK] = ptx_source(decoder, &operands[mask_at], &ptx_types[TYPE_B32]);
    Slot targets[2] = {step->target, step->target};
    if (source_count)
        ptx_target_pair(decoder, operands, targets);
    step->target = targets[0];
    step->warp.second_target = targets[1];
    step->type = type;
    step->variant = (uint8_t)variant;
    ptx_emit_effect(decoder, join)->is_control = true;
}

void ptx_emit_whole_warp(Decoder *decoder, Effect *effect) {
    Step *step = ptx_emit_effect(decoder, join);
    step->sources[MASK] = constant_slot(UINT32_MAX);
    step->variant = WHOLE_WARP;
    step->memory.for_whole_warp = effect;
    step->is_control = true;
}

void ptx_decode_warp_barrier(Decoder *decoder) {
    emit_join(decoder, SYNCHRONISE, &ptx_types[TYPE_B32], 0);
}

static void decode_shuffle(Decoder *decoder, const Opcode *opcode) {
    unsigned mode = ptx_take_choice(decoder, "up down bfly idx");
    emit_join(decoder, SHUFFLE_UP + mode, ptx_take_type(decoder, opcode->types), 3);
}

static void decode_vote(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    unsigned variant = VOTE_ALL + ptx_take_choice(decoder, "all any uni ballot");
    ptx_take_type(decoder, variant == VOTE_BALLOT ? B32 : PRED);
    emit_join(decoder, variant, &ptx_types[TYPE_PRED], 1);
}

static void decode_match(Decoder *decoder, const Opcode *opcode) {
    unsigned mode = ptx_take_choice(decoder, "any all");
    emit_join(decoder, MATCH_ANY + mode, ptx_take_type(decoder, opcode->types), 1);
}

static void decode_reduce(Decoder *decoder, const Opcode *opcode) {
    static const Operation *const combinations[] = {&ptx_add, &ptx_minimum, &ptx_maximum,
                                                    &ptx_and, &ptx_or,      &ptx_xor};
    decoder->step.warp.combine = combinations[ptx_take_choice(decoder, "add min max and or xor")];
    emit_join(decoder, REDUCE, ptx_take_type(decoder, opcode->types), 1);
}

static void decode_active_mask(Decoder *decoder, const Opcode *opcode) {
    ptx_take_type(decoder, opcode->types);
    decoder->step.target = ptx_target(decoder, ptx_operands(decoder, 1));
    ptx_emit_effect(decoder, read_active_lanes);
}

const Opcode ptx_warp_opcodes[] = {
    {"shfl", decode_shuffle, B32, NULL, NULL, 0},
    {"vote", decode_vote, 0, NULL, NULL, 0},
    {"match", decode_match, BITS_32_64, NULL, NULL, 0},
    {"redux", decode_reduce, INTEGERS_32 | B32, NULL, NULL, 0},
    {"activemask", decode_active_mask, B32, NULL, NULL, 0},
    {0},
};
