// Loads, stores, atomics, fences and texture fetches (PTX ISA 9.7.9, 9.7.10, 9.7.13). One thread runs at a
// time, so every access is sequentially consistent, and hints on caches and scopes change nothing.
#include "exec/ptx/check.h"
#include "exec/ptx/freedom.h"
#include "exec/ptx/pointers.h"

static inline __attribute__((always_inline)) Place
locate_operand(Machine *machine, const Step *step, unsigned lane, unsigned size, unsigned access) {
    uint64_t address =
        defined_value(machine, &step->sources[0], lane, "is used as an address") + step->memory.offset;
    if (step->sources[0].bits == 32)
        address = (uint32_t)address;
    Place place = locate(machine, lane, step->memory.space, address, size, access);
    if (machine->pointers && place.segment)
        ptx_check_pointer(machine, lane, place, size, access, (uint32_t)(address >> TAG_SHIFT));
    return place;
}

Place ptx_locate_shared(Machine *machine, const Step *step, unsigned lane, unsigned size, unsigned access) {
    Place place = locate_operand(machine, step, lane, size, access);
    if (!place.segment || (place.space == PTX_SPACE_SHARED && size <= place.segment->size - place.offset))
        return place;
    ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_OUT_OF_BOUNDS,
                       "the address of %.80s is not in shared memory", step->instruction->opcode);
    return (Place){0};
}

static unsigned strength(const Step *step) {
    return (step->memory.is_strong ? ACCESS_STRONG : 0) | (step->memory.is_volatile ? ACCESS_VOLATILE : 0);
}

static void load(Machine *machine, const Step *step, Lanes lanes) {
    const Type *type = step->type;
    unsigned size = type->bits / 8;
    unsigned access = ACCESS_READ | strength(step);
    LANES_EACH(lane, lanes) {
        Place place = locate_operand(machine, step, lane, size * step->memory.count, access);
        if (!place.segment)
            return;
        for (uint32_t i = 0; i < step->memory.count; i++, place.offset += size) {
            if (machine->check)
                ptx_record_access(machine, lane, place, size, access, NULL);
            Cell cell = place_read(place, size);
            set_cell(machine, &step->memory.elements[i], lane,
                     (Cell){type_extend(type, cell.value), type_extend(type, cell.unset)});
        }
    }
}

static void store(Machine *machine, const Step *step, Lanes lanes) {
    unsigned size = step->type->bits / 8;
    unsigned access = ACCESS_WRITE | strength(step);
    LANES_EACH(lane, lanes) {
        Place place = locate_operand(machine, step, lane, size * step->memory.count, access);
        if (!place.segment)
            return;
        for (uint32_t i = 0; i < step->memory.count; i++, place.offset += size) {
            Cell cell = get_cell(machine, &step->memory.elements[i], lane);
            if (machine->check)
                ptx_record_access(machine, lane, place, size, access, &cell.value);
            place_write(place, size, cell);
        }
    }
}

// In the updates of atomics, a is the old value.
OPERATION(exchange, TAINT_ALL) {
    return b;
}

OPERATION(compare_and_swap, TAINT_ALL) {
    return (a ^ b) & step->type->mask ? a : c;
}

OPERATION(increment, TAINT_ALL) {
    return (uint32_t)a >= (uint32_t)b ? 0 : a + 1;
}

OPERATION(decrement, TAINT_ALL) {
    return (uint32_t)a == 0 || (uint32_t)a > (uint32_t)b ? b : a - 1;
}

static void update_atomically(Machine *machine, const Step *step, Lanes lanes) {
    unsigned size = step->type->bits / 8;
    Step arithmetic = *step;
    unsigned access =
        ACCESS_WRITE | ACCESS_STRONG | (step->memory.update == &compare_and_swap ? ACCESS_SWAP : 0);
    for (unsigned turn = 0; turn < WARP_SIZE; turn++) {
        unsigned lane = ptx_in_turn(machine, turn, WARP_SIZE);
        if (!(lanes & lane_bit(lane)))
            continue;
        Place place = locate_operand(machine, step, lane, size, access);
        if (!place.segment)
            return;
        if (machine->check)
            ptx_record_access(machine, lane, place, size, access, NULL);
        Cell old = place_read(place, size);
        Cell b = get_cell(machine, &step->sources[1], lane);
        Cell c = get_cell(machine, &step->sources[2], lane);
        // An f32 addition flushes subnormals in global memory, and keeps them in shared memory.
        arithmetic.flushes = type_is(step->type, F32) && place.space == PTX_SPACE_GLOBAL;
        // A sum that is rounded depends on the order of its terms.
        if (ptx_varies(machine, lane, FREEDOM_ORDER) && machine->variation.skew < SKEW_MIXED)
            arithmetic.rounding = (uint8_t)ptx_skewed_rounding(machine, old.value);
        Cell updated = {step->memory.update->compute(&arithmetic, old.value, b.value, c.value, 0),
                        old.unset | b.unset | c.unset ? UINT64_MAX : 0};
        place_write(place, size, step->memory.update == &exchange ? b : updated);
        set_cell(machine, &step->target, lane, old);
    }
}

static void fence(Machine *machine, MAYBE_UNUSED const Step *step, MAYBE_UNUSED Lanes lanes) {
    machine->fence_time = ++machine->time;
}

// A texture's handle is the address of its words. They have one channel, and beyond them a GPU reads zeros.
static void fetch_texel(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        uint64_t handle = defined_value(machine, &step->sources[0], lane, "is used as a texture");
        uint64_t index = defined_value(machine, &step->sources[1], lane, "is used as an address");
        uint64_t region = (handle - GLOBAL_START) >> REGION_SHIFT;
        if (region >= machine->region_count || !machine->regions[region].is_texture) {
            ptx_stop(machine, lane, PTX_FAULT, "a fetch from what is no texture");
            return;
        }
        Segment *texture = &machine->regions[region];
        bool is_inside = index < texture->size / 4;
        if (machine->check && !is_inside)
            ptx_stop_undefined(machine, ptx_site(machine, lane), PTX_UNDEFINED_OUT_OF_BOUNDS,
                               "texel %d is outside the %llu of %s", (int)number_in(index, 32, true),
                               (unsigned long long)texture->size / 4, texture->name);
        for (uint32_t i = 0; i < step->memory.count; i++) {
            Cell cell = is_inside && i == 0 ? place_read((Place){texture, index * 4, PTX_SPACE_GLOBAL}, 4)
                                            : (Cell){0};
            set_cell(machine, &step->memory.elements[i], lane, cell);
        }
    }
}

PtxSpace ptx_take_space(Decoder *decoder) {
    static const PtxSpace spaces[] = {PTX_SPACE_GENERIC, PTX_SPACE_GLOBAL, PTX_SPACE_PARAM,
                                      PTX_SPACE_LOCAL,   PTX_SPACE_SHARED, PTX_SPACE_CONST,
                                      PTX_SPACE_SHARED,  PTX_SPACE_PARAM,  PTX_SPACE_PARAM};
    return spaces[ptx_take_optional(decoder,
                                    "global param local shared const shared::cta param::entry param::func") +
                  1];
}

// Returns whether the access is strong.
static bool take_ordering(Decoder *decoder) {
    enum { WEAK, VOLATILE, RELAXED, FIRST_FENCING };
    int ordering = ptx_take_optional(decoder, "weak volatile relaxed acquire release acq_rel sc");
    ptx_take_optional(decoder, "cta gpu sys cluster");
    if (ordering >= FIRST_FENCING)
        ptx_emit_effect(decoder, fence);
    return ordering > WEAK;
}

static void take_cache_hints(Decoder *decoder) {
    ptx_take(decoder, "nc");
    ptx_take_optional(decoder, "ca cg cs lu cv wb wt");
    ptx_take_optional(decoder,
                      "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate");
    ptx_take_optional(decoder, "L2::64B L2::128B L2::256B");
}

void ptx_decode_address(Decoder *decoder, const PtxOperand *address) {
    PtxSpace space = ptx_take_space(decoder);
    decoder_require(decoder, address->kind == PTX_OPERAND_ADDRESS && address->items.count == 1);
    if (decoder->has_failed)
        return;
    const PtxOperand *base = address->items.items;
    const PtxVariable *variable = base->variable;
    uint64_t offset = address->value;
    Slot slot;
    if (variable && is_in_frame(variable)) {
        slot = row_slot(ROW_FRAME, 64);
        offset += decoder->program->addresses[variable->id] + base->value;
    } else {
        bool is_short =
            base->kind == PTX_OPERAND_REGISTER && decoder->function->registers.items[base->index].bits == 32;
        slot = ptx_source(decoder, base, &ptx_types[is_short ? TYPE_U32 : TYPE_U64]);
    }
    decoder->step.sources[0] = slot;
    decoder->step.memory.offset = offset;
    decoder->step.memory.space = variable && space == PTX_SPACE_GENERIC ? variable->space : space;
}

static void decode_elements(Decoder *decoder, const PtxOperand *operand, bool are_targets) {
    uint32_t count = 1u << (ptx_take_optional(decoder, "v2 v4 v8") + 1);
    bool is_vector = operand->kind == PTX_OPERAND_VECTOR;
    decoder_require(decoder, count == (is_vector ? operand->items.count : 1) &&
                                 count * decoder->step.type->bits <= 8 * LOAD_SLACK);
    Slot *elements = ARENA_ARRAY(decoder->arena, Slot, count);
    for (uint32_t i = 0; i < count && !decoder->has_failed; i++) {
        const PtxOperand *element = is_vector ? &operand->items.items[i] : operand;
        elements[i] =
            are_targets ? ptx_target(decoder, element) : ptx_source(decoder, element, decoder->step.type);
    }
    decoder->step.memory.count = count;
    decoder->step.memory.elements = elements;
}

enum { LOADS, STORES };

static void decode_transfer(Decoder *decoder, const Opcode *opcode) {
    bool is_load = opcode->variant == LOADS;
    const PtxOperand *operands = ptx_operands(decoder, 2);
    decoder->step.type = ptx_take_type(decoder, opcode->types);
    decode_elements(decoder, &operands[!is_load], is_load);
    ptx_decode_address(decoder, &operands[is_load]);
    decoder->step.memory.is_volatile = strstr(decoder->instruction->opcode, ".volatile") != NULL;
    decoder->step.memory.is_strong = take_ordering(decoder);
    take_cache_hints(decoder);
    ptx_emit_effect(decoder, is_load ? load : store);
}

static const Operation *take_update(Decoder *decoder, const Type *type) {
    static const Operation *const updates[] = {&ptx_add,     &ptx_and,         &ptx_or,    &ptx_xor,
                                               &ptx_minimum, &ptx_maximum,     &increment, &decrement,
                                               &exchange,    &compare_and_swap};
    if (!type->fraction_bits)
        return updates[ptx_take_choice(decoder, "add and or xor min max inc dec exch cas")];
    decoder_require(decoder, ptx_take(decoder, "add") && ptx_take(decoder, "noftz") == (type->bits == 16));
    return &ptx_float_add;
}

// red is atom without its first operand.
static void decode_atomic(Decoder *decoder, const Opcode *opcode) {
    size_t first = opcode->variant == LOADS;
    const Type *type = decoder->step.type = ptx_take_type(decoder, opcode->types);
    const Operation *update = take_update(decoder, type);
    size_t value_count = update == &compare_and_swap ? 2 : 1;
    const PtxOperand *operands = ptx_operands(decoder, first + 1 + value_count);
    for (size_t i = 1; i <= value_count; i++)
        decoder->step.sources[i] = ptx_source(decoder, &operands[first + i], type);
    ptx_decode_address(decoder, &operands[first]);
    take_ordering(decoder);
    if (first)
        decoder->step.target = ptx_target(decoder, operands);
    ptx_emit_effect(decoder, update_atomically)->memory.update = update;
}

static void decode_fence(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    ptx_operands(decoder, 0);
    ptx_take(decoder, "gl");
    take_ordering(decoder);
    ptx_emit_effect(decoder, fence);
}

static void decode_prefetch(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    ptx_take_space(decoder);
    ptx_take_choice(decoder, "L1 L2");
}

static void decode_texture(Decoder *decoder, const Opcode *opcode) {
    const PtxOperand *operands = ptx_operands(decoder, 2);
    decoder->step.type = ptx_take_type(decoder, opcode->types);
    const Type *index_type = ptx_take_type(decoder, S32);
    decoder_require(decoder, ptx_take(decoder, "1d") && operands[1].kind == PTX_OPERAND_ADDRESS &&
                                 operands[1].items.count == 2);
    decode_elements(decoder, &operands[0], true);
    if (decoder->has_failed)
        return;
    const PtxOperand *handle = &operands[1].items.items[0];
    const PtxOperand *index = handle + 1;
    if (index->kind == PTX_OPERAND_VECTOR && index->items.count > 0)
        index = index->items.items;
    decoder->step.sources[0] = ptx_source(decoder, handle, &ptx_types[TYPE_U64]);
    decoder->step.sources[1] = ptx_source(decoder, index, index_type);
    ptx_emit_effect(decoder, fetch_texel);
}

enum { ATOMIC_TYPES = BITS | INTEGERS_32_64 | FLOATS };

const Opcode ptx_memory_opcodes[] = {
    {"ld", decode_transfer, SCALARS | BYTES, NULL, NULL, LOADS},
    {"st", decode_transfer, SCALARS | BYTES, NULL, NULL, STORES},
    {"ldu", decode_transfer, SCALARS | BYTES, NULL, NULL, LOADS},
    {"atom", decode_atomic, ATOMIC_TYPES, NULL, NULL, LOADS},
    {"red", decode_atomic, ATOMIC_TYPES, NULL, NULL, STORES},
    {"membar", decode_fence, 0, NULL, NULL, 0},
    {"fence", decode_fence, 0, NULL, NULL, 0},
    {"prefetch", decode_prefetch, 0, NULL, NULL, 0},
    {"tex", decode_texture, INTEGERS_32, NULL, NULL, 0},
    {0},
};
