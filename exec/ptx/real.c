// The host rounds floats and doubles itself, under the mode asked for. A result for a narrower type is first
// rounded to odd as a double, which keeps all that the second rounding needs, and that one is done by hand.
#include "exec/ptx/real.h"

#include <fenv.h>
#include <math.h>

static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};

static void enter_mode(Rounding rounding) {
    if (rounding != ROUND_NEAREST)
        REQUIRE(fesetround(host_modes[rounding]) == 0);
}

static void leave_mode(Rounding rounding) {
    if (rounding != ROUND_NEAREST)
        REQUIRE(fesetround(FE_TONEAREST) == 0);
}

static uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static int exponent_bias(const Type *type) {
    return (1 << (type->bits - type->fraction_bits - 2)) - 1;
}

static uint64_t infinity_of(const Type *type) {
    return (real_sign(type) - 1) & ~LOW_BITS(type->fraction_bits);
}

double ptx_real_value(const Type *type, uint64_t bits) {
    if (type->bits == 64)
        return double_of_bits(bits);
    if (type->bits == 32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    uint64_t magnitude = bits & (real_sign(type) - 1);
    int exponent = (int)(magnitude >> type->fraction_bits);
    uint64_t digits = (magnitude & LOW_BITS(type->fraction_bits)) | (uint64_t)(exponent > 0)
                                                                        << type->fraction_bits;
    double value =
        ldexp((double)digits, MAX_OF(exponent, 1) - exponent_bias(type) - (int)type->fraction_bits);
    if (magnitude >= infinity_of(type))
        value = magnitude == infinity_of(type) ? INFINITY : NAN;
    return bits & real_sign(type) ? -value : value;
}

// e5m2 is the top of an f16. So is e4m3, one place lower and with a bias that is less by 8.
double ptx_byte_float_value(bool is_e5m2, uint64_t bits) {
    const Type *half = &ptx_types[TYPE_F16];
    if (is_e5m2)
        return ptx_real_value(half, bits << 8);
    return (bits & 0x7f) == 0x7f ? NAN
                                 : 0x1p8 * ptx_real_value(half, (bits & 0x80) << 8 | (bits & 0x7f) << 7);
}

double ptx_real_to_whole(double value, Rounding rounding) {
    switch (rounding) {
    case ROUND_ZERO: return trunc(value);
    case ROUND_DOWN: return floor(value);
    case ROUND_UP: return ceil(value);
    default: return nearbyint(value);
    }
}

static uint64_t round_by_hand(const Type *type, double value, Rounding rounding) {
    uint64_t sign = signbit(value) ? real_sign(type) : 0;
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : infinity_of(type));
    int exponent = MAX_OF(ilogb(value), 1 - exponent_bias(type));
    double digits = fabs(ptx_real_to_whole(ldexp(value, (int)type->fraction_bits - exponent), rounding));
    // The leading digit adds one to the exponent's field, as does a carry out of the fraction.
    uint64_t magnitude =
        ((uint64_t)(exponent + exponent_bias(type) - 1) << type->fraction_bits) + (uint64_t)digits;
    bool may_overflow = rounding == ROUND_NEAREST || rounding == (sign ? ROUND_DOWN : ROUND_UP);
    return sign | MIN_OF(magnitude, infinity_of(type) - !may_overflow);
}

uint64_t ptx_real_round(const Type *type, double value, Rounding rounding) {
    if (isnan(value))
        return type->bits == 64 ? UINT64_C(0xfff8000000000000) : real_sign(type) - 1;
    if (type->bits == 64)
        return bits_of_double(value);
    if (type->bits == 32 && rounding == ROUND_NEAREST)
        return bits_of_float((float)value);
    return round_by_hand(type, value, rounding);
}

// The operands and the result are volatile, so that the arithmetic stays between the changes of mode.
#define DEFINE_ARITHMETIC(name, T, fused, root)                                                              \
    static T name(RealOperation operation, volatile T a, volatile T b, volatile T c, Rounding rounding) {    \
        volatile T result;                                                                                   \
        enter_mode(rounding);                                                                                \
        switch (operation) {                                                                                 \
        case REAL_ADD: result = a + b; break;                                                                \
        case REAL_MULTIPLY: result = a * b; break;                                                           \
        case REAL_FUSED: result = fused(a, b, c); break;                                                     \
        case REAL_DIVIDE: result = a / b; break;                                                             \
        default: result = root(a); break;                                                                    \
        }                                                                                                    \
        leave_mode(rounding);                                                                                \
        return result;                                                                                       \
    }

DEFINE_ARITHMETIC(compute_float, float, fmaf, sqrtf)
DEFINE_ARITHMETIC(compute_double, double, fma, sqrt)

uint64_t ptx_real_compute(const Type *type, RealOperation operation, double a, double b, double c,
                          Rounding rounding) {
    if (type->bits == 32)
        return ptx_real_round(type, compute_float(operation, (float)a, (float)b, (float)c, rounding),
                              ROUND_NEAREST);
    double result = compute_double(operation, a, b, c, rounding);
    if (type->bits < 32) {
        double below = compute_double(operation, a, b, c, ROUND_DOWN);
        double above = compute_double(operation, a, b, c, ROUND_UP);
        if (below < above)
            result = bits_of_double(below) & 1 ? below : above;
    }
    return ptx_real_round(type, result, rounding);
}

uint64_t ptx_real_from_integer(const Type *type, Wide value, Rounding rounding) {
    uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);
    double sign = value < 0 ? -1 : 1;
    if (magnitude >> 53 == 0)
        return ptx_real_round(type, sign * (double)magnitude, rounding);
    // Both parts are exact as doubles.
    uint64_t low = magnitude & LOW_BITS(11);
    if (type->bits == 64)
        return ptx_real_compute(type, REAL_ADD, sign * (double)(magnitude - low), sign * (double)low, 0,
                                rounding);
    return ptx_real_round(type, sign * (double)((magnitude - low) | (uint64_t)(low != 0) << 11), rounding);
}

uint64_t ptx_real_finish(const Step *step, uint64_t bits) {
    const Type *type = step->type;
    if (step->flushes && type->bits < 64)
        bits = real_flush(type, bits);
    if (!step->saturates && !step->has_relu)
        return bits;
    double value = ptx_real_value(type, bits);
    if (isnan(value))
        return step->saturates ? 0 : bits;
    if (value <= 0)
        return 0;
    return step->saturates && value > 1 ? ptx_real_round(type, 1, ROUND_NEAREST) : bits;
}
