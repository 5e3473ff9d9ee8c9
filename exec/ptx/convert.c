// cvt and cvt.pack (PTX ISA 9.7.9). A step's `type` is the destination's.
#include "exec/ptx/decoder.h"
#include "exec/ptx/real.h"

#include <math.h>

OPERATION(resize, TAINT_MOVE_ONE) {
    return type_extend(step->type, type_extend(step->source_type, a));
}

OPERATION(resize_saturating, TAINT_ALL) {
    return (uint64_t)clamp_to_width(type_number(step->source_type, a), step->type->bits, step->type->sign);
}

OPERATION(integer_to_float, TAINT_ALL) {
    return ptx_real_finish(
        step, ptx_real_from_integer(step->type, type_number(step->source_type, a), step->rounding));
}

OPERATION(float_to_integer, TAINT_ALL) {
    const Type *type = step->type;
    double value = ptx_real_to_whole(real_source(step, step->source_type, a), step->rounding);
    if (isnan(value)) {
        bool gives_top_bit = step->source_type->bits == 64 || type->bits == 64;
        return gives_top_bit ? type_extend(type, UINT64_C(1) << (type->bits - 1)) : 0;
    }
    return (uint64_t)clamp_to_width((Wide)fmax(fmin(value, 0x1p65), -0x1p65), type->bits, type->sign);
}

// The bits of its variant.
enum { MAKES_WHOLE = 1, STAYS_FINITE = 2, FLUSHES_SOURCE = 4 };

OPERATION(float_to_float, TAINT_ALL) {
    const Type *from = step->source_type;
    double value = real_source(step, from, step->variant & FLUSHES_SOURCE ? real_flush(from, a) : a);
    if (step->variant & MAKES_WHOLE)
        value = ptx_real_to_whole(value, step->rounding);
    uint64_t bits = ptx_real_round(step->type, value, step->rounding);
    bits -= step->variant & STAYS_FINITE && isinf(ptx_real_value(step->type, bits));
    return ptx_real_finish(step, bits);
}

OPERATION(floats_to_pair, TAINT_ALL) {
    return float_to_float_value(step, a, 0, 0, 0) << step->type->bits |
           float_to_float_value(step, b, 0, 0, 0);
}

// For 8-bit floats, the variant says whether they are e5m2. This searches for the nearest finite one.
static uint64_t byte_float_of(const Step *step, uint64_t source) {
    double value = ptx_real_value(step->source_type, source);
    uint64_t bits = 0, greatest = step->variant ? 0x7b : 0x7e;
    if (isnan(value) || (step->has_relu && value <= 0))
        return isnan(value) ? 0x7f : 0;
    for (uint64_t stride = 64; stride > 0; stride /= 2) {
        uint64_t next = bits + stride;
        if (next > greatest)
            continue;
        double middle =
            (ptx_byte_float_value(step->variant, next - 1) + ptx_byte_float_value(step->variant, next)) / 2;
        if (fabs(value) > middle || (fabs(value) == middle && next % 2 == 0))
            bits = next;
    }
    return bits | (signbit(value) ? 0x80 : 0);
}

OPERATION(to_byte_floats, TAINT_ALL) {
    bool is_pair = step->source_type->lanes > 1;
    return byte_float_of(step, is_pair ? a >> 16 : a) << 8 | byte_float_of(step, is_pair ? a : b);
}

static uint64_t half_of_byte_float(const Step *step, uint64_t bits) {
    return ptx_real_finish(
        step, ptx_real_round(step->type, ptx_byte_float_value(step->variant, bits), ROUND_NEAREST));
}

OPERATION(from_byte_floats, TAINT_ALL) {
    return half_of_byte_float(step, a >> 8) << 16 | half_of_byte_float(step, a);
}

// The variant is the width of each field.
OPERATION(pack_saturating, TAINT_ALL) {
    unsigned bits = step->variant;
    uint64_t high = (uint64_t)clamp_to_width(number_in(a, 32, true), bits, step->type->sign) & LOW_BITS(bits);
    uint64_t low = (uint64_t)clamp_to_width(number_in(b, 32, true), bits, step->type->sign) & LOW_BITS(bits);
    return (c << bits | high) << bits | low;
}

static void decode_pack(Decoder *decoder) {
    int narrow = ptx_take_optional(decoder, "u2 s2 u4 s4");
    const Type *field =
        narrow >= 0 ? &ptx_types[narrow % 2 ? TYPE_S8 : TYPE_U8]
                    : ptx_take_type(decoder, 1 << TYPE_U8 | 1 << TYPE_S8 | 1 << TYPE_U16 | 1 << TYPE_S16);
    decoder->step.type = field;
    decoder->step.variant = (uint8_t)(narrow >= 0 ? 2u << narrow / 2 : field->bits);
    decoder_require(decoder, ptx_take(decoder, "sat"));
    ptx_take_type(decoder, S32);
    if (field->bits < 16)
        ptx_take_type(decoder, B32);
    ptx_emit_plain(decoder, &pack_saturating, field->bits < 16 ? "uuu" : "uu");
}

// Only narrowing saturates, and it must.
static void decode_byte_floats(Decoder *decoder, bool is_e5m2) {
    Step *step = &decoder->step;
    bool narrows = ptx_take(decoder, "satfinite");
    const Type *other = step->type = step->source_type =
        ptx_take_type(decoder, 1 << TYPE_F16X2 | (narrows ? F32 : 0));
    size_t count = other->lanes > 1 ? 1 : 2;
    const PtxOperand *operands = ptx_operands(decoder, 1 + count);
    decoder_require(decoder, ptx_take(decoder, "rn"));
    step->has_relu = ptx_take(decoder, "relu");
    step->variant = is_e5m2;
    Slot sources[2];
    for (size_t i = 0; i < count; i++)
        sources[i] = ptx_source(decoder, &operands[i + 1], narrows ? other : &ptx_types[TYPE_B16]);
    ptx_emit(decoder, narrows ? &to_byte_floats : &from_byte_floats, ptx_target(decoder, operands), sources,
             count);
}

enum { HALVES = (FLOATS | PACKED_FLOATS) & ~(F32 | F64) };

static const Operation *choose_conversion(Decoder *decoder, const Type *to, const Type *from) {
    Step *step = &decoder->step;
    step->saturates = ptx_take(decoder, "sat");
    if (!to->fraction_bits && !from->fraction_bits)
        return step->saturates ? &resize_saturating : &resize;
    // .ftz touches only f32 values, and a step has one flag for both ends.
    bool has_half = type_is(to, HALVES) || type_is(from, HALVES);
    step->flushes = !has_half && ptx_take(decoder, "ftz");
    int whole = from->fraction_bits ? ptx_take_optional(decoder, "rni rzi rmi rpi") : -1;
    int rounding = whole >= 0 ? whole : ptx_take_optional(decoder, "rn rz rm rp");
    step->rounding = (uint8_t)MAX_OF(rounding, 0);
    step->variant = whole >= 0 ? MAKES_WHOLE : 0;
    if (!to->fraction_bits) {
        decoder_require(decoder, whole >= 0);
        return &float_to_integer;
    }
    decoder_require(decoder, rounding >= 0 || (from->fraction_bits && to->bits >= from->bits));
    if (!from->fraction_bits)
        return &integer_to_float;
    step->has_relu = ptx_take(decoder, "relu");
    if (has_half && type_is(from, F32)) {
        step->variant |= ptx_take(decoder, "satfinite") ? STAYS_FINITE : 0;
        step->variant |= ptx_take(decoder, "ftz") ? FLUSHES_SOURCE : 0;
    }
    return &float_to_float;
}

void ptx_decode_convert(Decoder *decoder, const Opcode *opcode) {
    if (ptx_take(decoder, "pack")) {
        decode_pack(decoder);
        return;
    }
    int byte_format = ptx_take_optional(decoder, "e4m3x2 e5m2x2");
    if (byte_format >= 0) {
        decode_byte_floats(decoder, byte_format);
        return;
    }
    const Type *to = decoder->step.type = ptx_take_type(decoder, opcode->types | PACKED_HALVES);
    const Type *from = decoder->step.source_type =
        ptx_take_type(decoder, to->lanes > 1 ? F32 : opcode->types);
    const Operation *operation = choose_conversion(decoder, to, from);
    const PtxOperand *operands = ptx_operands(decoder, 1 + to->lanes);
    Slot a = ptx_source(decoder, &operands[1], from);
    Slot target = ptx_target(decoder, operands);
    if (to->lanes > 1)
        EMIT(decoder, &floats_to_pair, target, a, ptx_source(decoder, &operands[2], from));
    else
        EMIT(decoder, operation, target, a);
}
