// The meanings of arithmetic.def.
#include "gen/ops/meaning.h"

#define A exact(x->type, x->a)
#define B exact(x->type, x->b)
#define C exact(x->type, x->c)
#define REAL(operand) real_value(x->type, x->operand)

static uint64_t checked_for_overflow(Operands *x, Exact result) {
    Scalar type = promoted_type(x);
    if (scalar_is_signed(type) && !exact_fits(type, result))
        x->fault = FAULT_OVERFLOW;
    return (uint64_t)result;
}

// For two u64 it is right modulo 2^128, and may look negative.
static Exact product(const Operands *x) {
    return (Exact)((unsigned __int128)A * (unsigned __int128)B);
}

uint64_t meaning_add(Operands *x) {
    return scalar_is_float(x->type) ? real_bits(x->type, REAL(a) + REAL(b)) : checked_for_overflow(x, A + B);
}

uint64_t meaning_sub(Operands *x) {
    return scalar_is_float(x->type) ? real_bits(x->type, REAL(a) - REAL(b)) : checked_for_overflow(x, A - B);
}

uint64_t meaning_mul(Operands *x) {
    return scalar_is_float(x->type) ? real_bits(x->type, REAL(a) * REAL(b))
                                    : checked_for_overflow(x, product(x));
}

uint64_t meaning_neg(Operands *x) {
    return scalar_is_float(x->type) ? real_bits(x->type, -REAL(a)) : checked_for_overflow(x, -A);
}

uint64_t meaning_mad(Operands *x) {
    return x->a * x->b + x->c;
}

static bool division_faults(Operands *x) {
    if (x->b == 0 || (scalar_is_signed(x->type) && x->a == scalar_min(x->type) && x->b == UINT64_MAX))
        x->fault = FAULT_DIVISION;
    return x->fault;
}

uint64_t meaning_div(Operands *x) {
    if (division_faults(x))
        return x->a;
    return scalar_is_signed(x->type) ? (uint64_t)((int64_t)x->a / (int64_t)x->b) : x->a / x->b;
}

uint64_t meaning_rem(Operands *x) {
    if (division_faults(x))
        return x->b == 0 ? x->a : 0;
    return scalar_is_signed(x->type) ? (uint64_t)((int64_t)x->a % (int64_t)x->b) : x->a % x->b;
}

uint64_t meaning_mul_hi(Operands *x) {
    return (uint64_t)(product(x) >> scalar_bits(x->type));
}

uint64_t meaning_mad_hi(Operands *x) {
    return checked_for_overflow(x, exact(x->type, meaning_mul_hi(x)) + C);
}

uint64_t meaning_mul_wide(Operands *x) {
    return x->a * x->b;
}

uint64_t meaning_upsample(Operands *x) {
    return x->a << scalar_bits(x->type) | x->b;
}

static Exact low_24_bits(Scalar type, uint64_t value) {
    return scalar_is_signed(type) ? (int64_t)(value << 40) >> 40 : (int64_t)(value & 0xffffff);
}

static Exact product_of_24_bits(const Operands *x) {
    return low_24_bits(x->type, x->a) * low_24_bits(x->type, x->b);
}

uint64_t meaning_mul24(Operands *x) {
    if (low_24_bits(x->type, x->a) != A || low_24_bits(x->type, x->b) != B)
        x->fault = FAULT_DOMAIN;
    return checked_for_overflow(x, product_of_24_bits(x));
}

uint64_t meaning_mad24(Operands *x) {
    return checked_for_overflow(x, exact(x->type, meaning_mul24(x)) + C);
}

uint64_t meaning_mul24_hi(Operands *x) {
    return (uint64_t)(product_of_24_bits(x) >> 16);
}

uint64_t meaning_mad24_hi(Operands *x) {
    return meaning_mul24_hi(x) + x->c;
}

uint64_t meaning_mad_hi_sat(Operands *x) {
    uint64_t high = MODE(0) ? meaning_mul24_hi(x) : meaning_mul_hi(x);
    return exact_saturate(x->type, exact(x->type, scalar_wrap(x->type, high)) + C);
}

static bool carries(Scalar type, uint64_t a, uint64_t b) {
    uint64_t mask = low_ones(scalar_bits(type));
    return ((a + b) & mask) < (a & mask);
}

uint64_t meaning_add_carry(Operands *x) {
    return x->c + x->d + carries(x->type, x->a, x->b);
}

uint64_t meaning_sub_borrow(Operands *x) {
    return x->c - x->d - (x->a < x->b);
}

uint64_t meaning_mad_carry(Operands *x) {
    return meaning_mul_hi(x) + x->d + carries(x->type, x->a * x->b, x->c);
}

uint64_t meaning_add_sat(Operands *x) {
    return exact_saturate(x->type, A + B);
}

uint64_t meaning_sub_sat(Operands *x) {
    return exact_saturate(x->type, A - B);
}

uint64_t meaning_neg_sat(Operands *x) {
    return exact_saturate(x->type, -A);
}

uint64_t meaning_abs_sat(Operands *x) {
    return exact_saturate(x->type, A < 0 ? -A : A);
}

uint64_t meaning_mad_sat(Operands *x) {
    if (x->type == SCALAR_U64 && meaning_mul_hi(x) != 0)
        return UINT64_MAX;
    return exact_saturate(x->type, product(x) + C);
}

uint64_t meaning_hadd(Operands *x) {
    return (uint64_t)((A + B) >> 1);
}

uint64_t meaning_rhadd(Operands *x) {
    return (uint64_t)((A + B + 1) >> 1);
}

// Halves round away from zero.
uint64_t meaning_average(Operands *x) {
    return A + B < 0 ? meaning_hadd(x) : meaning_rhadd(x);
}

// Part number `part` of a word that is cut into parts of `bits` bits, extended by T's signedness.
static uint64_t word_part(const Operands *x, uint64_t word, unsigned bits, unsigned part) {
    return scalar_wrap(scalar_integer(bits, scalar_is_signed(x->type)), word >> bits * part);
}

static uint64_t dot_product(const Operands *x, unsigned a_bits, unsigned first_byte) {
    uint64_t sum = x->c;
    for (unsigned i = 0; i < 32 / a_bits; i++)
        sum += word_part(x, x->a, a_bits, i) * word_part(x, x->b, 8, first_byte + i);
    return sum;
}

uint64_t meaning_dp4a(Operands *x) {
    return dot_product(x, 8, 0);
}

uint64_t meaning_dp2a_lo(Operands *x) {
    return dot_product(x, 16, 0);
}

uint64_t meaning_dp2a_hi(Operands *x) {
    return dot_product(x, 16, 2);
}
