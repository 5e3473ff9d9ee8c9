// Logic, shifts and bit fields (PTX ISA 9.7.1, 9.7.8), and prmt.
#include "exec/ptx/decoder.h"

#define NOT_FOUND UINT32_MAX

SHARED_OPERATION(ptx_and, TAINT_AND) {
    return a & b;
}

SHARED_OPERATION(ptx_or, TAINT_OR) {
    return a | b;
}

SHARED_OPERATION(ptx_xor, TAINT_BITWISE) {
    return a ^ b;
}

OPERATION(invert, TAINT_BITWISE) {
    return ~a;
}

OPERATION(is_zero, TAINT_ALL) {
    return (a & step->type->mask) == 0;
}

OPERATION(look_up_bits, TAINT_BITWISE) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++) {
        if (d >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return result;
}

OPERATION(shift_left, TAINT_MOVE_ONE) {
    return (uint32_t)b < 64 ? a << (uint32_t)b : 0;
}

SHARED_OPERATION(ptx_shift_right, TAINT_MOVE_ONE) {
    uint64_t fill = a & step->type->sign ? UINT64_MAX : 0;
    return (uint32_t)b < 64 ? ((type_extend(step->type, a) ^ fill) >> (uint32_t)b) ^ fill : fill;
}

static unsigned count_up_to_32(const Step *step, uint64_t count) {
    return step->wraps ? count & 31 : MIN_OF((uint32_t)count, 32);
}

OPERATION(funnel_shift, TAINT_MOVE_TWO) {
    uint64_t pair = b << 32 | (uint32_t)a;
    unsigned count = count_up_to_32(step, c);
    return step->variant ? pair >> count : pair << count >> 32;
}

OPERATION(count_ones, TAINT_ALL) {
    return (uint64_t)__builtin_popcountll(a & step->type->mask);
}

static unsigned significant_bits(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

OPERATION(count_leading_zeros, TAINT_ALL) {
    return step->type->bits - significant_bits(a & step->type->mask);
}

OPERATION(find_top_bit, TAINT_ALL) {
    unsigned length = significant_bits((a & step->type->sign ? ~a : a) & step->type->mask);
    if (length == 0)
        return NOT_FOUND;
    return step->variant ? step->type->bits - length : length - 1;
}

OPERATION(find_nth_bit, TAINT_ALL) {
    int64_t offset = number_in(c, 32, true);
    uint32_t position = (uint32_t)b;
    if (offset == 0)
        return position < 32 && (a >> position & 1) ? position : NOT_FOUND;
    int direction = offset > 0 ? 1 : -1;
    for (; position < 32; position += (uint32_t)direction) {
        if (a >> position & 1)
            offset -= direction;
        if (offset == 0)
            return position;
    }
    return NOT_FOUND;
}

OPERATION(reverse_bits, TAINT_MOVE_ONE) {
    uint64_t reversed = __builtin_bswap64(a);
    reversed = (reversed & 0x0f0f0f0f0f0f0f0f) << 4 | (reversed >> 4 & 0x0f0f0f0f0f0f0f0f);
    reversed = (reversed & 0x3333333333333333) << 2 | (reversed >> 2 & 0x3333333333333333);
    reversed = (reversed & 0x5555555555555555) << 1 | (reversed >> 1 & 0x5555555555555555);
    return reversed >> (64 - step->type->bits);
}

static uint64_t extend_low_bits(uint64_t value, unsigned count, bool is_signed) {
    if (count == 0)
        return 0;
    bool is_negative = is_signed && (value >> (MIN_OF(count, 64) - 1) & 1);
    return is_negative ? value | ~LOW_BITS(count) : value & LOW_BITS(count);
}

OPERATION(extract_field, TAINT_MOVE_ONE) {
    return extend_low_bits(ptx_shift_right_value(step, a, b & 255, 0, 0), c & 255, step->type->sign);
}

OPERATION(insert_field, TAINT_MOVE_TWO) {
    unsigned position = c & 255;
    if (position >= 64)
        return b;
    uint64_t field = LOW_BITS(d & 255) << position;
    return (b & ~field) | (a << position & field);
}

OPERATION(extend_field, TAINT_MOVE_ONE) {
    return extend_low_bits(a, count_up_to_32(step, b), step->type->sign);
}

OPERATION(make_mask, TAINT_ALL) {
    return LOW_BITS(count_up_to_32(step, b)) << count_up_to_32(step, a);
}

// The modes of prmt, as the selectors that they stand for, by the low two bits of c.
static const char permute_modes[] = "f4e b4e rc8 ecl ecr rc16";
static const uint16_t mode_selectors[][4] = {
    {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123}, {0x0000, 0x1111, 0x2222, 0x3333},
    {0x3210, 0x3211, 0x3222, 0x3333}, {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
};

OPERATION(permute_bytes, TAINT_MOVE_TWO) {
    uint64_t pair = b << 32 | (uint32_t)a;
    uint64_t selectors = step->variant ? mode_selectors[step->variant - 1][c & 3] : c;
    uint64_t result = 0;
    for (unsigned at = 0; at < 32; at += 8, selectors >>= 4) {
        uint64_t byte = pair >> (selectors & 7) * 8 & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << at;
    }
    return result;
}

static void decode_clamped(Decoder *decoder, const Opcode *opcode) {
    decoder->step.wraps = ptx_take_choice(decoder, "clamp wrap");
    ptx_decode_plain(decoder, opcode);
}

static void decode_funnel(Decoder *decoder, const Opcode *opcode) {
    decoder->step.variant = (uint8_t)ptx_take_choice(decoder, "l r");
    decode_clamped(decoder, opcode);
}

// With .and or .or, a second result says whether the first is not zero, joined with the last operand.
static void decode_look_up(Decoder *decoder, const Opcode *opcode) {
    int combination = ptx_take_optional(decoder, "and or");
    if (combination < 0) {
        ptx_decode_plain(decoder, opcode);
        return;
    }
    const Type *type = decoder->step.type = ptx_take_type(decoder, opcode->types);
    const PtxOperand *operands = ptx_operands(decoder, 6);
    Slot targets[2], sources[4], bits = ptx_scratch(decoder, 32), holds = ptx_scratch(decoder, 1);
    ptx_target_pair(decoder, operands, targets);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        sources[i] = ptx_source(decoder, &operands[1 + i], type);
    Slot other = ptx_source(decoder, &operands[5], &ptx_types[TYPE_PRED]);
    ptx_emit(decoder, &look_up_bits, bits, sources, COUNT_OF(sources));
    EMIT(decoder, &is_zero, holds, bits);
    EMIT(decoder, &ptx_xor, holds, holds, constant_slot(1));
    EMIT(decoder, combination ? &ptx_or : &ptx_and, targets[1], holds, other);
    EMIT(decoder, &ptx_move, targets[0], bits);
}

static void decode_find(Decoder *decoder, const Opcode *opcode) {
    decoder->step.variant = ptx_take(decoder, "shiftamt");
    ptx_decode_plain(decoder, opcode);
}

static void decode_permute(Decoder *decoder, const Opcode *opcode) {
    decoder->step.variant = (uint8_t)(ptx_take_optional(decoder, permute_modes) + 1);
    ptx_decode_plain(decoder, opcode);
}

const Opcode ptx_bit_opcodes[] = {
    {"and", ptx_decode_plain, BITS | PRED, &ptx_and, "tt", 0},
    {"or", ptx_decode_plain, BITS | PRED, &ptx_or, "tt", 0},
    {"xor", ptx_decode_plain, BITS | PRED, &ptx_xor, "tt", 0},
    {"not", ptx_decode_plain, BITS | PRED, &invert, "t", 0},
    {"cnot", ptx_decode_plain, BITS, &is_zero, "t", 0},
    {"lop3", decode_look_up, B32, &look_up_bits, "tttt", 0},
    {"shl", ptx_decode_plain, BITS, &shift_left, "tu", 0},
    {"shr", ptx_decode_plain, BITS | INTEGERS, &ptx_shift_right, "tu", 0},
    {"shf", decode_funnel, B32, &funnel_shift, "ttu", 0},
    {"popc", ptx_decode_plain, BITS_32_64, &count_ones, "t", 0},
    {"clz", ptx_decode_plain, BITS_32_64, &count_leading_zeros, "t", 0},
    {"bfind", decode_find, INTEGERS_32_64, &find_top_bit, "t", 0},
    {"fns", ptx_decode_plain, B32, &find_nth_bit, "tuu", 0},
    {"brev", ptx_decode_plain, BITS_32_64, &reverse_bits, "t", 0},
    {"bfe", ptx_decode_plain, INTEGERS_32_64, &extract_field, "tuu", 0},
    {"bfi", ptx_decode_plain, BITS_32_64, &insert_field, "ttuu", 0},
    {"szext", decode_clamped, INTEGERS_32, &extend_field, "tu", 0},
    {"bmsk", decode_clamped, B32, &make_mask, "uu", 0},
    {"prmt", decode_permute, B32, &permute_bytes, "ttt", 0},
    {0},
};
