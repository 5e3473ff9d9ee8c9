// Comparison and selection (PTX ISA 9.7.6).
#include "exec/ptx/decoder.h"
#include "exec/ptx/real.h"

// In both comparisons, the variant is the set of relations that hold.
OPERATION(compare_integers, TAINT_ALL) {
    uint64_t x = type_rank(step->type, a), y = type_rank(step->type, b);
    return step->variant >> ((x >= y) + (x > y)) & 1;
}

OPERATION(compare_floats, TAINT_ALL) {
    double x = real_source(step, step->type, a);
    double y = real_source(step, step->type, b);
    return (step->variant & (x < y ? IS_LESS : x == y ? IS_EQUAL : x > y ? IS_GREATER : IS_UNORDERED)) != 0;
}

// Of the halves that start at bit c.
OPERATION(compare_halves, TAINT_ALL) {
    return compare_floats_value(step, a >> c & UINT16_MAX, b >> c & UINT16_MAX, 0, 0);
}

OPERATION(choose, TAINT_MOVE_TWO) {
    return c & 1 ? a : b;
}

unsigned ptx_take_comparison(Decoder *decoder, const Type *type) {
    // Each name's place in these lists is its set of relations, less one.
    static const char for_integers[] = "lt eq le gt ne ge";
    static const char for_unsigned[] = "lo eq ls hi ne hs";
    static const char for_floats[] = "lt eq le gt ne ge num nan ltu equ leu gtu neu geu";
    int place = type_is(type, UNSIGNED) ? ptx_take_optional(decoder, for_unsigned) : -1;
    if (place >= 0)
        return (unsigned)place + 1;
    unsigned relations = ptx_take_choice(decoder, type->fraction_bits ? for_floats : for_integers) + 1;
    decoder_require(decoder,
                    !type_is(type, BITS) || relations == IS_EQUAL || relations == (IS_LESS | IS_GREATER));
    return relations;
}

static void emit_comparison(Decoder *decoder, const Type *type, unsigned relations, Slot target, Slot a,
                            Slot b) {
    bool flushes = type->fraction_bits && ptx_take(decoder, "ftz");
    Step *step = EMIT(decoder, type->fraction_bits ? &compare_floats : &compare_integers, target, a, b);
    step->type = type;
    step->variant = (uint8_t)relations;
    step->flushes = flushes;
}

static void emit_halves(Decoder *decoder, const Type *type, unsigned relations, const Slot *results, Slot a,
                        Slot b) {
    decoder->step.type = type;
    decoder->step.variant = (uint8_t)relations;
    decoder->step.flushes = ptx_take(decoder, "ftz");
    for (unsigned half = 0; half < 2; half++)
        EMIT(decoder, &compare_halves, results[half], a, b, constant_slot(16ULL * half));
}

// For set and setp: `holds` is the comparison and `fails` its opposite, each combined with the last operand
// if any. For pairs, they are the comparisons of the low halves and of the high ones.
static void emit_test(Decoder *decoder, const Type *type, Slot holds, Slot fails) {
    static const Operation *const combinations[] = {&ptx_and, &ptx_or, &ptx_xor};
    unsigned relations = ptx_take_comparison(decoder, type);
    int combination = ptx_take_optional(decoder, "and or xor");
    const PtxOperand *operands = ptx_operands(decoder, combination < 0 ? 3 : 4);
    Slot a = ptx_source(decoder, &operands[1], type);
    Slot b = ptx_source(decoder, &operands[2], type);
    if (combination < 0 && fails.row == ROW_DISCARD && type->lanes <= 1) {
        emit_comparison(decoder, type, relations, holds, a, b);
        return;
    }
    Slot results[2] = {ptx_scratch(decoder, 1)};
    results[1] = ptx_scratch(decoder, 1);
    if (type->lanes > 1) {
        emit_halves(decoder, type, relations, results, a, b);
    } else {
        emit_comparison(decoder, type, relations, results[0], a, b);
        EMIT(decoder, &ptx_xor, results[1], results[0], constant_slot(1));
    }
    if (combination >= 0) {
        Slot other = ptx_source(decoder, &operands[3], &ptx_types[TYPE_PRED]);
        for (size_t i = 0; i < COUNT_OF(results); i++)
            EMIT(decoder, combinations[combination], results[i], results[i], other);
    }
    EMIT(decoder, &ptx_move, holds, results[0]);
    EMIT(decoder, &ptx_move, fails, results[1]);
}

static const PtxOperand *first_operand(Decoder *decoder) {
    return ptx_operands(decoder, decoder->instruction->operands.count == 4 ? 4 : 3);
}

static void decode_set_predicate(Decoder *decoder, const Opcode *opcode) {
    Slot targets[2];
    ptx_target_pair(decoder, first_operand(decoder), targets);
    emit_test(decoder, ptx_take_type(decoder, opcode->types), targets[0], targets[1]);
}

// The low half is c where a holds, and the high half where b does.
OPERATION(set_halves, TAINT_ALL) {
    return (c & UINT16_MAX) * ((a & 1) | (b & 1) << 16);
}

static void decode_set(Decoder *decoder, const Opcode *opcode) {
    const Type *result = ptx_take_type(decoder, INTEGERS | FLOATS | PACKED_HALVES);
    const Type *type = ptx_take_type(decoder, opcode->types);
    Slot truth = constant_slot(result->fraction_bits ? ptx_real_round(result, 1, ROUND_NEAREST) : UINT64_MAX);
    Slot holds = ptx_scratch(decoder, 1),
         high = type->lanes > 1 ? ptx_scratch(decoder, 1) : row_slot(ROW_DISCARD, 1);
    emit_test(decoder, type, holds, high);
    Slot target = ptx_target(decoder, first_operand(decoder));
    if (type->lanes > 1)
        EMIT(decoder, &set_halves, target, holds, high, truth);
    else
        EMIT(decoder, &choose, target, truth, constant_slot(0), holds);
}

static void decode_select_by_sign(Decoder *decoder, const Opcode *opcode) {
    const Type *type = ptx_take_type(decoder, opcode->types);
    const Type *tested = ptx_take_type(decoder, S32 | F32);
    const PtxOperand *operands = ptx_operands(decoder, 4);
    Slot a = ptx_source(decoder, &operands[1], type);
    Slot b = ptx_source(decoder, &operands[2], type);
    Slot c = ptx_source(decoder, &operands[3], tested);
    Slot holds = ptx_scratch(decoder, 1);
    emit_comparison(decoder, tested, IS_EQUAL | IS_GREATER, holds, c, constant_slot(0));
    EMIT(decoder, &choose, ptx_target(decoder, operands), a, b, holds);
}

const Opcode ptx_compare_opcodes[] = {
    {"setp", decode_set_predicate, SCALARS | FLOATS | PACKED_HALVES, NULL, NULL, 0},
    {"selp", ptx_decode_plain, SCALARS, &choose, "ttp", 0},
    {"set", decode_set, SCALARS | FLOATS | PACKED_HALVES, NULL, NULL, 0},
    {"slct", decode_select_by_sign, SCALARS, NULL, NULL, 0},
    {0},
};
