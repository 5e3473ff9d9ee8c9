// The meanings of rounding.def. The host's own arithmetic rounds, under the mode asked for.
#include "gen/ops/meaning.h"

#include <fenv.h>
#include <float.h>

typedef enum { SUM, DIFFERENCE, PRODUCT, FUSED, QUOTIENT, ROOT, RECIPROCAL, SAME } Formula;

enum { ROUNDING_PLACE, FLUSH_PLACE, SATURATION_PLACE };

static void round_as(unsigned mode) {
    static const int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    REQUIRE(fesetround(directions[mode]) == 0);
}

// Rounding twice in one direction is as good as once. To nearest, it is as good in all but a fused sum.
static double formula_value(Formula formula, bool is_single, double a, double b, double c) {
    switch (formula) {
    case SUM: return a + b;
    case DIFFERENCE: return a - b;
    case PRODUCT: return a * b;
    case FUSED: return is_single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case QUOTIENT: return a / b;
    case ROOT: return sqrt(a);
    case RECIPROCAL: return 1 / a;
    default: return a;
    }
}

// Volatile keeps the arithmetic between the two changes of mode.
static double rounded(const Operands *x, Formula formula, volatile double a, volatile double b,
                      volatile double c) {
    bool is_single = x->result == SCALAR_F32;
    round_as(MODE(ROUNDING_PLACE));
    volatile double wide = formula_value(formula, is_single, a, b, c);
    volatile float narrow = (float)wide;
    round_as(0);
    return is_single ? narrow : wide;
}

// The nearest float, or its neighbour if that lies on the wrong side of the integer.
static uint64_t integer_rounded(Operands *x) {
    Exact value = exact(x->type, x->a);
    double nearest = real_value(x->result, MEANING(CONVERT));
    unsigned mode = MODE(ROUNDING_PLACE);
    bool goes_up = mode == ROUND_UPWARD || (mode == ROUND_TO_ZERO && value < 0);
    if (mode != ROUND_TO_NEAREST && (goes_up ? (Exact)nearest < value : (Exact)nearest > value)) {
        float way = goes_up ? INFINITY : -INFINITY;
        nearest = x->result == SCALAR_F32 ? nextafterf((float)nearest, way) : nextafter(nearest, way);
    }
    return real_bits(x->result, nearest);
}

static uint64_t meaning_convert_rounded(Operands *x) {
    if (!scalar_is_float(x->type))
        return integer_rounded(x);
    if (scalar_is_float(x->result))
        return real_bits(x->result, rounded(x, SAME, REAL(a), 0, 0));
    return real_to_integer(x, real_whole(REAL(a), MODE(ROUNDING_PLACE)));
}

static double flushed(double value) {
    return fabs(value) < FLT_MIN ? copysign(0, value) : value;
}

static double flushed_if_asked(const Operands *x, double value) {
    return MODE(FLUSH_PLACE) && x->type == SCALAR_F32 ? flushed(value) : value;
}

static uint64_t modified(Operands *x, Formula formula) {
    double value = rounded(x, formula, flushed_if_asked(x, REAL(a)), flushed_if_asked(x, REAL(b)),
                           flushed_if_asked(x, REAL(c)));
    if (MODE(FLUSH_PLACE) && formula > DIFFERENCE && fabs(value) == FLT_MIN)
        x->fault = FAULT_DOMAIN;
    value = MODE(FLUSH_PLACE) ? flushed(value) : value;
    return real_bits(x->result, MODE(SATURATION_PLACE) ? real_clamped(x, value, 1) : value);
}

static uint64_t meaning_unary_flushed(Operands *x) {
    double a = flushed(REAL(a));
    const double results[] = {a, -a, fabs(a), floor(a), ceil(a)};
    return real_bits(x->type, results[MODE(0)]);
}

static uint64_t meaning_extreme_modified(Operands *x) {
    double a = flushed_if_asked(x, REAL(a)), b = flushed_if_asked(x, REAL(b));
    return real_bits(x->type, MODE(2) && isunordered(a, b) ? NAN : real_extreme(a, b, MODE(0)));
}

static uint64_t meaning_set_float(Operands *x) {
    return real_bits(x->type,
                     real_relation(MODE(0), flushed_if_asked(x, REAL(a)), flushed_if_asked(x, REAL(b))));
}

#define OP DEFINE_MEANING
#include "gen/ops/rounding.def"
