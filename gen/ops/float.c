// The meanings of float.def.
#include "gen/ops/meaning.h"

#define REAL(operand) real_value(x->type, x->operand)

uint64_t meaning_fdiv(Operands *x) {
    return real_bits(x->type, REAL(a) / REAL(b));
}

uint64_t meaning_fma(Operands *x) {
    if (x->type == SCALAR_F32)
        return real_bits(x->type, fmaf((float)REAL(a), (float)REAL(b), (float)REAL(c)));
    return real_bits(x->type, fma(REAL(a), REAL(b), REAL(c)));
}

#define AS_IN_LIBM(name)                                                                                     \
    uint64_t meaning_##name(Operands *x) {                                                                   \
        return real_bits(x->type, name(REAL(a)));                                                            \
    }
AS_IN_LIBM(sqrt)
AS_IN_LIBM(fabs)
AS_IN_LIBM(floor)
AS_IN_LIBM(ceil)
AS_IN_LIBM(trunc)
AS_IN_LIBM(rint)
AS_IN_LIBM(round)

// A NaN that was only moved may be a signalling one.
static bool may_signal(Scalar type, uint64_t bits) {
    return real_is_nan(type, bits) && !(bits >> (type == SCALAR_F32 ? 22 : 51) & 1);
}

static uint64_t extreme(Operands *x, bool b_wins) {
    if (may_signal(x->type, x->a) || may_signal(x->type, x->b) || (REAL(a) == REAL(b) && x->a != x->b))
        x->fault = FAULT_DOMAIN;
    return real_bits(x->type, b_wins || isnan(REAL(a)) ? REAL(b) : REAL(a));
}

uint64_t meaning_fmin(Operands *x) {
    return extreme(x, REAL(b) < REAL(a));
}

uint64_t meaning_fmax(Operands *x) {
    return extreme(x, REAL(b) > REAL(a));
}
