// IEEE arithmetic for every float type and rounding mode. A double holds any value of any of the types
// exactly.
#pragma once

#include "exec/ptx/step.h"

typedef enum { REAL_ADD, REAL_MULTIPLY, REAL_FUSED, REAL_DIVIDE, REAL_ROOT } RealOperation;

double ptx_real_value(const Type *type, uint64_t bits);
// A NaN becomes the type's canonical one.
uint64_t ptx_real_round(const Type *type, double value, Rounding rounding);
// Rounded once.
uint64_t ptx_real_compute(const Type *type, RealOperation operation, double a, double b, double c,
                          Rounding rounding);
uint64_t ptx_real_from_integer(const Type *type, Wide value, Rounding rounding);
double ptx_real_to_whole(double value, Rounding rounding);
// Of the 8-bit floats e4m3 and e5m2.
double ptx_byte_float_value(bool is_e5m2, uint64_t bits);

static inline uint64_t real_sign(const Type *type) {
    return UINT64_C(1) << (type->bits - 1);
}

// A subnormal becomes a zero of its sign.
static inline uint64_t real_flush(const Type *type, uint64_t bits) {
    return (bits & (real_sign(type) - 1)) >> type->fraction_bits ? bits : bits & real_sign(type);
}

// A source as the step sees it: .ftz does not apply to doubles.
static inline double real_source(const Step *step, const Type *type, uint64_t bits) {
    return ptx_real_value(type, step->flushes && type->bits < 64 ? real_flush(type, bits) : bits);
}

// Applies the step's .ftz, .sat and .relu to a result of its type.
uint64_t ptx_real_finish(const Step *step, uint64_t bits);
