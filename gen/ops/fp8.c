// The meanings of fp8.def. Mode 0 picks the format, and mode 1 is .relu.
#include "gen/ops/half.h"
#include "gen/ops/meaning.h"

enum { SIGN_BIT = 0x80, E5M2_INFINITY = 0x7c };

static const struct { int fraction_bits, finest_step, greatest; } formats[] = {{3, -9, 0x7e}, {2, -16, 0x7b}};

double fp8_value(bool is_e5m2, uint8_t bits) {
    int fraction = formats[is_e5m2].fraction_bits, size = bits & (SIGN_BIT - 1);
    int doublings = MAX_OF(size >> fraction, 1) - 1;
    double value = ldexp(size - (doublings << fraction), formats[is_e5m2].finest_step + doublings);
    if (size > formats[is_e5m2].greatest)
        value = size == E5M2_INFINITY ? INFINITY : NAN;
    return bits & SIGN_BIT ? -value : value;
}

static double without_nan(Operands *x, double value) {
    if (isnan(value))
        x->fault = FAULT_NAN_BITS;
    return isnan(value) ? INFINITY : value;
}

static uint64_t narrow(Operands *x, double value) {
    int fraction = formats[MODE(0)].fraction_bits, finest = formats[MODE(0)].finest_step;
    double size = fmin(fabs(value), fp8_value(MODE(0), (uint8_t)formats[MODE(0)].greatest));
    int doublings = size == 0 ? 0 : MAX_OF(ilogb(size) - fraction - finest, 0);
    unsigned bits = (unsigned)rint(ldexp(size, -finest - doublings)) + ((unsigned)doublings << fraction);
    if (!signbit(value))
        return bits;
    // The bound comes after rounding, which may give the -0 that it is unsure of.
    return MODE(1) ? (uint64_t)real_clamped(x, -(double)bits, INFINITY) : bits | SIGN_BIT;
}

static uint64_t narrow_pair(Operands *x, double high, double low) {
    uint64_t bits = narrow(x, without_nan(x, high));
    return bits << 8 | narrow(x, without_nan(x, low));
}

static uint64_t widen(Operands *x, uint8_t bits) {
    double value = without_nan(x, fp8_value(MODE(0), bits));
    return half_bits(HALF_F16, MODE(1) ? real_clamped(x, value, INFINITY) : value, ROUND_TO_NEAREST);
}

#define OP DEFINE_MEANING
#include "gen/ops/fp8.def"
