// Float arithmetic (PTX ISA 9.7.3, 9.7.4). An add or a mul with no rounding mode may be fused by ptxas; here
// it never is. Only a GPU knows the bits that an approximate instruction gives, so a run that meets one has
// no result unless close values will do.
#include "exec/ptx/freedom.h"
#include "exec/ptx/real.h"

#include <math.h>

static double operand(const Step *step, uint64_t bits) {
    return real_source(step, step->type, bits);
}

static uint64_t compute(const Step *step, RealOperation operation, double a, double b, double c) {
    return ptx_real_finish(step, ptx_real_compute(step->type, operation, a, b, c, step->rounding));
}

SHARED_OPERATION(ptx_float_add, TAINT_ALL) {
    return compute(step, REAL_ADD, operand(step, a), operand(step, b), 0);
}

OPERATION(subtract, TAINT_ALL) {
    return compute(step, REAL_ADD, operand(step, a), -operand(step, b), 0);
}

OPERATION(multiply, TAINT_ALL) {
    return compute(step, REAL_MULTIPLY, operand(step, a), operand(step, b), 0);
}

OPERATION(multiply_add, TAINT_ALL) {
    return compute(step, REAL_FUSED, operand(step, a), operand(step, b), operand(step, c));
}

OPERATION(divide, TAINT_ALL) {
    return compute(step, REAL_DIVIDE, operand(step, a), operand(step, b), 0);
}

OPERATION(reciprocal, TAINT_ALL) {
    return compute(step, REAL_DIVIDE, 1, operand(step, a), 0);
}

OPERATION(square_root, TAINT_ALL) {
    return compute(step, REAL_ROOT, operand(step, a), 0, 0);
}

// The ISA leaves a NaN's bits open in these two. Compilers use them for integer operations on the sign bit,
// so the choice that can raise no false alarm is to change only that bit.
OPERATION(absolute, TAINT_BITWISE) {
    return ptx_real_finish(step, a & ~real_sign(step->type));
}

OPERATION(negate, TAINT_BITWISE) {
    return ptx_real_finish(step, a ^ real_sign(step->type));
}

OPERATION(copy_sign, TAINT_MOVE_TWO) {
    return (a & real_sign(step->type)) | (b & ~real_sign(step->type));
}

enum { TAKES_LARGER = 1, KEEPS_NAN = 2, XORS_SIGNS = 4 };

OPERATION(extreme, TAINT_ALL) {
    double x = operand(step, a);
    double y = operand(step, b);
    double result, sign = 1;
    if (step->variant & XORS_SIGNS) {
        sign = (a ^ b) & real_sign(step->type) ? -1 : 1;
        x = fabs(x);
        y = fabs(y);
    }
    if (isnan(x) || isnan(y)) {
        result = step->variant & KEEPS_NAN ? NAN : isnan(x) ? y : x;
    } else {
        bool is_less = x < y || (x == y && signbit(x));
        result = is_less != (step->variant & TAKES_LARGER) ? x : y;
    }
    return ptx_real_round(step->type, sign * result, ROUND_NEAREST);
}

OPERATION(extreme_of_three, TAINT_ALL) {
    return extreme_value(step, extreme_value(step, a, b, 0, 0), c, 0, 0);
}

static const char float_classes[] = "finite infinite number notanumber normal subnormal";

OPERATION(test_class, TAINT_ALL) {
    double value = operand(step, a);
    bool is_subnormal = value != 0 && ptx_real_value(step->type, real_flush(step->type, a)) == 0;
    // Zero counts as normal.
    bool answers[] = {
        isfinite(value), isinf(value), !isnan(value), isnan(value), isfinite(value) && !is_subnormal,
        is_subnormal};
    return answers[step->variant];
}

enum { INVERSE_ROOT, SINE, COSINE, LOGARITHM, POWER, HYPERBOLIC_TANGENT };

OPERATION(estimate, TAINT_ALL) {
    static double (*const functions[])(double) = {sqrt, sin, cos, log2, exp2, tanh};
    double value = functions[step->variant](operand(step, a));
    return ptx_real_finish(
        step, ptx_real_round(step->type, step->variant == INVERSE_ROOT ? 1 / value : value, ROUND_NEAREST));
}

// A check goes on with a close value, since it may yet find undefined behaviour.
static void note_approximation(Machine *machine, const Step *step, MAYBE_UNUSED Lanes lanes) {
    if (machine->approximates)
        return;
    machine->approximation = step->instruction;
    if (!machine->check)
        ptx_stop_approximate(machine);
}

// A product that is fused into a sum lies between its two roundings.
static void multiply_loosely(Machine *machine, const Step *step, Lanes lanes) {
    Step skewed = *step;
    LANES_EACH(lane, lanes) {
        Cell a = get_cell(machine, &step->sources[0], lane), b = get_cell(machine, &step->sources[1], lane);
        skewed.rounding = ptx_varies(machine, lane, FREEDOM_FUSION)
                              ? (uint8_t)ptx_skewed_rounding(machine, (a.value + b.value) & step->type->mask)
                              : ROUND_NEAREST;
        set_cell(machine, &step->target, lane,
                 (Cell){multiply_value(&skewed, a.value, b.value, 0, 0), a.unset | b.unset ? UINT64_MAX : 0});
    }
}

static void take_type_and_flush(Decoder *decoder, const Opcode *opcode) {
    decoder->step.type = ptx_take_type(decoder, opcode->types);
    decoder->step.flushes = ptx_take(decoder, "ftz");
}

static void decode_arithmetic(Decoder *decoder, const Opcode *opcode) {
    take_type_and_flush(decoder, opcode);
    int rounding = ptx_take_optional(decoder, "rn rz rm rp");
    decoder->step.rounding = (uint8_t)MAX_OF(rounding, 0);
    decoder->step.saturates = ptx_take(decoder, "sat");
    decoder->step.has_relu = ptx_take(decoder, "relu");
    decoder_require(decoder, rounding >= 0 || opcode->operation != &multiply_add);
    ptx_emit_plain(decoder, opcode->operation, opcode->sources);
    Program *program = decoder->program;
    if (program->freedom == FREEDOM_FUSION && opcode->operation == &multiply && rounding < 0 &&
        decoder->step.type->lanes <= 1)
        program->steps[program->step_count - 1].effect = multiply_loosely;
}

static void decode_division(Decoder *decoder, const Opcode *opcode) {
    take_type_and_flush(decoder, opcode);
    bool is_approximate = ptx_take_optional(decoder, "approx full") >= 0;
    if (is_approximate)
        ptx_emit_effect(decoder, note_approximation);
    else
        decoder->step.rounding = (uint8_t)ptx_take_choice(decoder, "rn rz rm rp");
    ptx_emit_plain(decoder, opcode->operation, opcode->sources);
    if (is_approximate)
        ptx_emit_error(decoder, 2.5, 0);
}

static void decode_estimate(Decoder *decoder, const Opcode *opcode) {
    take_type_and_flush(decoder, opcode);
    decoder_require(decoder, ptx_take(decoder, "approx"));
    decoder->step.variant = (uint8_t)opcode->variant;
    ptx_emit_effect(decoder, note_approximation);
    ptx_emit_plain(decoder, &estimate, "t");
    bool is_absolute = opcode->variant >= SINE && opcode->variant <= LOGARITHM;
    ptx_emit_error(decoder, opcode->variant == HYPERBOLIC_TANGENT ? 4096 : 2, is_absolute ? 0x1p-20 : 0);
}

static void decode_sign(Decoder *decoder, const Opcode *opcode) {
    take_type_and_flush(decoder, opcode);
    ptx_emit_plain(decoder, opcode->operation, "t");
}

static void decode_extreme(Decoder *decoder, const Opcode *opcode) {
    take_type_and_flush(decoder, opcode);
    decoder->step.variant = (uint8_t)(opcode->variant | (ptx_take(decoder, "NaN") ? KEEPS_NAN : 0));
    if (ptx_take(decoder, "xorsign")) {
        decoder_require(decoder, ptx_take(decoder, "abs"));
        decoder->step.variant |= XORS_SIGNS;
    }
    bool has_three = decoder->instruction->operands.count == 4;
    ptx_emit_plain(decoder, has_three ? &extreme_of_three : &extreme, has_three ? "ttt" : "tt");
}

static void decode_test(Decoder *decoder, const Opcode *opcode) {
    decoder->step.variant = (uint8_t)ptx_take_choice(decoder, float_classes);
    ptx_decode_plain(decoder, opcode);
}

enum { ANY_FLOAT = FLOATS | PACKED_FLOATS };

const Opcode ptx_float_opcodes[] = {
    {"add", decode_arithmetic, ANY_FLOAT, &ptx_float_add, "tt", 0},
    {"sub", decode_arithmetic, ANY_FLOAT, &subtract, "tt", 0},
    {"mul", decode_arithmetic, ANY_FLOAT, &multiply, "tt", 0},
    {"fma", decode_arithmetic, ANY_FLOAT, &multiply_add, "ttt", 0},
    {"mad", decode_arithmetic, F32 | F64, &multiply_add, "ttt", 0},
    {"div", decode_division, F32 | F64, &divide, "tt", 0},
    {"rcp", decode_division, F32 | F64, &reciprocal, "t", 0},
    {"sqrt", decode_division, F32 | F64, &square_root, "t", 0},
    {"abs", decode_sign, ANY_FLOAT, &absolute, NULL, 0},
    {"neg", decode_sign, ANY_FLOAT, &negate, NULL, 0},
    {"min", decode_extreme, ANY_FLOAT, NULL, NULL, 0},
    {"max", decode_extreme, ANY_FLOAT, NULL, NULL, TAKES_LARGER},
    {"copysign", ptx_decode_plain, F32 | F64, &copy_sign, "tt", 0},
    {"testp", decode_test, F32 | F64, &test_class, "t", 0},
    {"rsqrt", decode_estimate, F32 | F64, NULL, NULL, INVERSE_ROOT},
    {"sin", decode_estimate, F32, NULL, NULL, SINE},
    {"cos", decode_estimate, F32, NULL, NULL, COSINE},
    {"lg2", decode_estimate, F32, NULL, NULL, LOGARITHM},
    {"ex2", decode_estimate, ANY_FLOAT, NULL, NULL, POWER},
    {"tanh", decode_estimate, ANY_FLOAT, NULL, NULL, HYPERBOLIC_TANGENT},
    {0},
};
