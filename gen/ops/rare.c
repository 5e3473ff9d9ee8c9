// The meanings of rare.def.
#include "gen/ops/half.h"
#include "gen/ops/meaning.h"

// The low or the high word of a product.
static uint64_t product_word(const Operands *x, uint64_t a, uint64_t b, bool is_high) {
    Operands factors = {.a = scalar_wrap(x->type, a), .b = scalar_wrap(x->type, b), .type = x->type};
    return is_high ? meaning_MUL_HI(&factors) : a * b;
}

// `carry` goes in, and comes out: 1 for a carry, and -1 for a borrow.
static uint64_t sum_along(const Operands *x, uint64_t a, int sign, uint64_t b, int *carry) {
    uint64_t mask = low_ones(scalar_bits(x->type));
    Exact sum = (Exact)(a & mask) + sign * (Exact)(b & mask) + *carry;
    *carry = (int)(sum >> scalar_bits(x->type));
    return (uint64_t)sum;
}

static uint64_t meaning_carry_chain(Operands *x) {
    uint64_t a = x->a, b = x->b, c = x->c;
    int carry = 0;
    uint64_t first = MODE(0) ? sum_along(x, product_word(x, a, b, MODE(0) == 2), 1, c, &carry)
                             : sum_along(x, a, 1, b, &carry);
    const uint64_t seconds[][2] = {
        {c, first}, {c, 0}, {product_word(x, b, c, false), first}, {product_word(x, b, c, true), a}};
    uint64_t second = sum_along(x, seconds[MODE(1)][0], 1, seconds[MODE(1)][1], &carry);
    const uint64_t thirds[] = {second, 0, product_word(x, second, a, false) + first,
                               product_word(x, second, a, true) + first};
    return thirds[MODE(2)] + (uint64_t)carry;
}

static uint64_t meaning_borrow_chain(Operands *x) {
    int carry = 0;
    uint64_t first = MODE(0) ? sum_along(x, 0, -1, x->a, &carry) : sum_along(x, x->a, -1, x->b, &carry);
    const uint64_t seconds[][2] = {{x->c, first}, {x->c, 0}, {0, x->c}, {x->b, x->c}};
    uint64_t second = sum_along(x, seconds[MODE(1)][0], -1, seconds[MODE(1)][1], &carry);
    const uint64_t thirds[] = {second, 0, first - second};
    return thirds[MODE(2)] + (uint64_t)carry;
}

static uint64_t meaning_carry_across(Operands *x) {
    int carry = 0, sign = MODE(1) ? -1 : 1;
    uint64_t value = sum_along(x, x->a, sign, x->b, &carry);
    if (MODE(0) == 2 || (x->c != 0) != MODE(0)) {
        carry *= (int)MODE(2);
        value = sum_along(x, value, sign, x->b, &carry);
    }
    return sum_along(x, value, sign, MODE(3) ? (uint64_t)carry : (uint32_t)carry, &carry);
}

static uint64_t meaning_pick_quarters(Operands *x) {
    unsigned bits = scalar_bits(x->type) / 4;
    uint64_t result = 0;
    for (unsigned place = 0; place < 4; place++) {
        unsigned quarter = (place + MODE(place)) % 8;
        result |= ((quarter < 4 ? x->a : x->b) >> quarter % 4 * bits & low_ones(bits)) << place * bits;
    }
    return result;
}

static uint64_t meaning_lop3_test(Operands *x) {
    const uint64_t thirds[] = {x->a, 1, 0x80000000};
    bool holds = (uint32_t)meaning_LOP3(&(Operands){x->a, x->b, thirds[MODE(3)], .d = x->modes & UINT8_MAX});
    return MODE(2) ? holds || x->c : holds && x->c;
}

static double flushed_bits(Scalar type, uint64_t bits) {
    double value = real_value(type, bits);
    return real_is_denormal(type, bits) ? copysign(0, value) : value;
}

static bool joined(const Operands *x, bool holds) {
    bool condition = (x->c != 0) != MODE(2);
    return MODE(1) == 0 ? holds && condition : MODE(1) == 1 ? holds || condition : holds != condition;
}

static bool joined_floats(const Operands *x, bool opposite) {
    bool flushes = MODE(3) && x->type == SCALAR_F32;
    return joined(x, opposite != real_relation(MODE(0), flushes ? flushed_bits(x->type, x->a) : REAL(a),
                                               flushes ? flushed_bits(x->type, x->b) : REAL(b)));
}

// Place 3 takes turns between the formats, and its fifth mode flushes.
static HalfFormat compared_format(const Operands *x) {
    return MODE(3) % 2 ? HALF_BF16 : HALF_F16;
}

static bool joined_half(const Operands *x, unsigned at) {
    double a = half_value(compared_format(x), (uint16_t)(x->a >> at));
    double b = half_value(compared_format(x), (uint16_t)(x->b >> at));
    return joined(x, MODE(3) == 4 ? real_relation(MODE(0), half_flushed(a), half_flushed(b))
                                  : real_relation(MODE(0), a, b));
}

static uint64_t half_one(const Operands *x) {
    return half_bits(compared_format(x), 1, ROUND_TO_NEAREST);
}

static uint64_t meaning_relate_to_half(Operands *x) {
    bool holds =
        scalar_is_float(x->type) ? real_relation(MODE(0), REAL(a), REAL(b)) : integer_relation(MODE(0), A, B);
    return joined(x, holds) * half_one(x);
}

static uint64_t meaning_relate_halves_to_mask(Operands *x) {
    if (x->type == SCALAR_U16)
        return joined_half(x, 0) ? UINT32_MAX : 0;
    uint64_t truth = MODE(3) / 2 == 1 ? half_one(x) : UINT16_MAX;
    return joined_half(x, 0) * truth | joined_half(x, 16) * truth << 16;
}

static uint64_t meaning_classify_finely(Operands *x) {
    bool is_subnormal = real_is_denormal(x->type, x->a);
    const bool answers[] = {!isnan(REAL(a)), is_subnormal, isfinite(REAL(a)) && !is_subnormal};
    return answers[MODE(0)];
}

static uint64_t meaning_extreme_xorsign(Operands *x) {
    double values[] = {MODE(1) ? flushed_bits(x->type, x->a) : REAL(a),
                       MODE(1) ? flushed_bits(x->type, x->b) : REAL(b)};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        x->fault = isnan(values[i]) ? FAULT_NAN_BITS : x->fault;
        values[i] = isnan(values[i]) ? 0 : values[i];
    }
    double size = real_extreme(fabs(values[0]), fabs(values[1]), MODE(0));
    return real_bits(x->type, !signbit(values[0]) == !signbit(values[1]) ? size : -size);
}

// Place 1 chooses the sign, and how often to halve the result's width.
static uint64_t saturated_whole(const Operands *x, double value) {
    unsigned bits = scalar_bits(x->result) >> MODE(1) / 2;
    Operands in_range = {.result = scalar_integer(bits, MODE(1) % 2 == 0)};
    if (isnan(value) && (bits == 64 || x->type == SCALAR_F64))
        return scalar_wrap(in_range.result, 1ULL << (bits - 1));
    return real_to_integer(&in_range, real_whole(value, MODE(0)));
}

static uint64_t meaning_float_to_int(Operands *x) {
    if (x->type == SCALAR_U16)
        return saturated_whole(x, half_value(MODE(2) ? HALF_BF16 : HALF_F16, (uint16_t)x->a));
    return saturated_whole(x, MODE(2) && x->type == SCALAR_F32 ? flushed_bits(x->type, x->a) : REAL(a));
}

static double rounded_to(HalfFormat format, double value, RoundingMode mode) {
    return isnan(value) ? value : half_value(format, half_bits(format, value, mode));
}

static uint64_t meaning_half_to_other(Operands *x) {
    double value = half_value(MODE(1) ? HALF_BF16 : HALF_F16, (uint16_t)x->a);
    return real_bits(SCALAR_F32, rounded_to(MODE(1) ? HALF_F16 : HALF_BF16, value, MODE(0)));
}

static uint64_t meaning_f16_flushed(Operands *x) {
    double result = half_flushed_result(MODE(0), half_value(HALF_F16, (uint16_t)x->a),
                                        half_value(HALF_F16, (uint16_t)x->b));
    return real_bits(SCALAR_F32, rounded_to(HALF_F16, result, ROUND_TO_NEAREST));
}

#define OP DEFINE_MEANING
#include "gen/ops/rare.def"
