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

// A variant of 1 rounds to a whole number.
OPERATION(float_to_float, TAINT_ALL) {
    double value = real_source(step, step->source_type, a);
    if (step->variant)
        value = ptx_real_to_whole(value, step->rounding);
    return ptx_real_finish(step, ptx_real_round(step->type, value, step->rounding));
}

OPERATION(floats_to_pair, TAINT_ALL) {
    return float_to_float_value(step, a, 0, 0, 0) << step->type->bits |
           float_to_float_value(step, b, 0, 0, 0);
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
    step->variant = whole >= 0;
    if (!to->fraction_bits) {
        decoder_require(decoder, whole >= 0);
        return &float_to_integer;
    }
    decoder_require(decoder, rounding >= 0 || (from->fraction_bits && to->bits >= from->bits));
    if (!from->fraction_bits)
        return &integer_to_float;
    step->has_relu = ptx_take(decoder, "relu");
    return &float_to_float;
}

void ptx_decode_convert(Decoder *decoder, const Opcode *opcode) {
    if (ptx_take(decoder, "pack")) {
        decode_pack(decoder);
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
