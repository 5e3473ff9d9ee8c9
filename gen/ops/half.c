// The meanings of half.def.
#include "gen/ops/half.h"

#include "gen/ops/meaning.h"

enum { SIGN_BIT = 0x8000, HALF_BITS = 16 };
#define FORMAT_f16 HALF_F16
#define FORMAT_bf16 HALF_BF16

static unsigned infinity_bits(HalfFormat format) {
    return (SIGN_BIT - 1) >> format << format;
}

// The power of two of the least subnormal.
static int finest_step(HalfFormat format) {
    return format == HALF_F16 ? -24 : -133;
}

// Each binade above the subnormals doubles the step, and holds as many values.
double half_value(HalfFormat format, uint16_t bits) {
    unsigned size = bits & (SIGN_BIT - 1), doublings = MAX_OF(size >> format, 1) - 1;
    double value = size > infinity_bits(format) ? NAN
                   : size == infinity_bits(format)
                       ? INFINITY
                       : ldexp(size - (doublings << format), finest_step(format) + (int)doublings);
    return bits & SIGN_BIT ? -value : value;
}

uint16_t half_bits(HalfFormat format, double value, RoundingMode mode) {
    unsigned sign = !isnan(value) && signbit(value) ? SIGN_BIT : 0, infinity = infinity_bits(format);
    if (!isfinite(value))
        return (uint16_t)(sign | infinity);
    int doublings = value == 0 ? 0 : MAX_OF(ilogb(value) - (int)format - finest_step(format), 0);
    double steps = fabs(real_whole(ldexp(value, -finest_step(format) - doublings), mode));
    unsigned size = (unsigned)steps + ((unsigned)doublings << format);
    bool stays_finite = mode == ROUND_TO_ZERO || mode == (sign ? ROUND_UPWARD : ROUND_DOWNWARD);
    return (uint16_t)(sign | MIN_OF(size, infinity - stays_finite));
}

static uint64_t narrowed(Operands *x, HalfFormat format, double value, RoundingMode mode) {
    if (isnan(value))
        x->fault = FAULT_NAN_BITS;
    return half_bits(format, value, mode);
}

// A sum that the double does not hold goes to the neighbour with an odd last bit, which rounds to a narrower
// type as the true sum would.
static double sum_for_narrowing(double a, double b) {
    double sum = a + b, b_part = sum - a, lost = (a - (sum - b_part)) + (b - b_part);
    bool is_even = !(real_bits(SCALAR_F64, sum) & 1);
    return isfinite(sum) && lost != 0 && is_even ? nextafter(sum, lost * INFINITY) : sum;
}

// ---- Arithmetic ----

typedef struct {
    HalfFormat format;
    double a, b, c;
} Halves;

typedef uint64_t HalfMeaning(Operands *x, Halves halves);

static uint64_t for_each_half(Operands *x, HalfFormat format, HalfMeaning *meaning) {
    uint64_t result = 0;
    for (unsigned at = 0; at < scalar_bits(x->type); at += HALF_BITS) {
        Halves halves = {format, half_value(format, (uint16_t)(x->a >> at)),
                         half_value(format, (uint16_t)(x->b >> at)),
                         half_value(format, (uint16_t)(x->c >> at))};
        result |= meaning(x, halves) << at;
    }
    return result;
}

static double with_sign_mode(double value, unsigned mode) {
    return mode == 0 ? value : mode == 1 ? -value : fabs(value);
}

// The bound comes after rounding, which may give the -0 that it is unsure of.
static uint64_t bounded(Operands *x, HalfFormat format, double value, RoundingMode mode, double limit) {
    bool keeps_nan = isnan(value) && limit != 1;
    if (limit && !keeps_nan)
        value = real_clamped(x, isnan(value) ? 0 : half_value(format, half_bits(format, value, mode)), limit);
    return narrowed(x, format, value, mode);
}

static uint64_t half_binary(Operands *x, Halves halves) {
    double a = with_sign_mode(halves.a, MODE(2)), b = with_sign_mode(halves.b, MODE(3));
    double value = MODE(0) == 2 ? a * b : sum_for_narrowing(a, MODE(0) ? -b : b);
    return bounded(x, halves.format, value, ROUND_TO_NEAREST, MODE(1));
}

static uint64_t half_fma(Operands *x, Halves halves) {
    static const double limits[] = {0, INFINITY, 1};
    double value =
        sum_for_narrowing(with_sign_mode(halves.a, MODE(2)) * halves.b, with_sign_mode(halves.c, MODE(3)));
    return bounded(x, halves.format, value, ROUND_TO_NEAREST, limits[MODE(1)]);
}

static uint64_t half_extreme(Operands *x, Halves halves) {
    double a = with_sign_mode(halves.a, MODE(2)), b = with_sign_mode(halves.b, MODE(3));
    return narrowed(x, halves.format, MODE(1) && isunordered(a, b) ? NAN : real_extreme(a, b, MODE(0)),
                    ROUND_TO_NEAREST);
}

static uint64_t half_sign(Operands *x, Halves halves) {
    return narrowed(x, halves.format, with_sign_mode(halves.a, MODE(0) + 1), ROUND_TO_NEAREST);
}

static uint64_t half_compare(Operands *x, Halves halves) {
    return real_relation(MODE(0), halves.a, halves.b) ? UINT16_MAX : 0;
}

static HalfFormat chosen_format(const Operands *x) {
    return MODE(2) ? HALF_BF16 : HALF_F16;
}

static uint64_t half_xorsign(Operands *x, Halves halves) {
    double size = real_extreme(fabs(halves.a), fabs(halves.b), MODE(0));
    return narrowed(x, halves.format, !signbit(halves.a) == !signbit(halves.b) ? size : -size,
                    ROUND_TO_NEAREST);
}

double half_flushed(double value) {
    return fabs(value) < 0x1p-14 ? copysign(0, value) : value;
}

// A double holds any sum of two, and one that is subnormal needs no rounding.
double half_flushed_result(unsigned mode, double a, double b) {
    a = half_flushed(a);
    b = half_flushed(b);
    const double results[] = {a + b, a - b, real_extreme(a, b, false), real_extreme(a, b, true), -a, fabs(a)};
    return half_flushed(results[mode]);
}

static uint64_t half_flushing(Operands *x, Halves halves) {
    return narrowed(x, halves.format, half_flushed_result(MODE(0), halves.a, halves.b), ROUND_TO_NEAREST);
}

// ---- Conversions ----

static uint64_t narrowed_modified(Operands *x, uint64_t bits) {
    enum { FINITE, FINITE_RECTIFIED, RECTIFIED, FLUSHED };
    HalfFormat format = chosen_format(x);
    double value = real_value(x->type, bits),
           most = half_value(format, (uint16_t)(infinity_bits(format) - 1));
    if (MODE(1) <= FINITE_RECTIFIED && fabs(value) > most)
        value = copysign(most, value);
    if (MODE(1) == FLUSHED && real_is_denormal(x->type, bits))
        value = copysign(0, value);
    return bounded(x, format, value, MODE(0), MODE(1) == FINITE || MODE(1) == FLUSHED ? 0 : INFINITY);
}

static uint64_t from_number(Operands *x, HalfFormat format) {
    if (scalar_is_float(x->type))
        return bounded(x, format, REAL(a), MODE(0), MODE(1));
    Exact value = exact(x->type, x->a), low = value % (1 << 16);
    return bounded(x, format, sum_for_narrowing((double)(value - low), (double)low), MODE(0), MODE(1));
}

static uint64_t from_two_floats(Operands *x, HalfFormat format) {
    double limit = MODE(1) ? INFINITY : 0;
    uint64_t high = bounded(x, format, REAL(a), MODE(0), limit);
    return high << HALF_BITS | bounded(x, format, REAL(b), MODE(0), limit);
}

static uint64_t meaning_f16_to_int(Operands *x) {
    static const Scalar ranges[] = {SCALAR_I32, SCALAR_U32, SCALAR_I16, SCALAR_U16, SCALAR_I8, SCALAR_U8};
    Operands in_range = {.result = ranges[MODE(1)]};
    return real_to_integer(&in_range, real_whole(half_value(HALF_F16, (uint16_t)x->a), MODE(0)));
}

#define OP DEFINE_MEANING
#include "gen/ops/half.def"
