// Between the bits of a 16-bit or 8-bit float and the number that they stand for.
#pragma once

#include "gen/ops/real.h"

// Each is the number of its fraction's bits.
typedef enum { HALF_BF16 = 7, HALF_F16 = 10 } HalfFormat;

double half_value(HalfFormat format, uint16_t bits);
// A NaN becomes +infinity.
uint16_t half_bits(HalfFormat format, double value, RoundingMode mode);
// Of an f16's value: a subnormal becomes a zero of its sign.
double half_flushed(double value);
// Of add, sub, min, max, neg or abs with .ftz, before it is rounded to f16.
double half_flushed_result(unsigned mode, double a, double b);
// fp8.c. Of e4m3 or e5m2.
double fp8_value(bool is_e5m2, uint8_t bits);
