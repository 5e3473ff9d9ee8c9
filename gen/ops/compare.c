// The meanings of compare.def, and of the DPX rows that are made of them.
#include "gen/ops/meaning.h"

static bool less(Scalar type, uint64_t a, uint64_t b) {
    if (scalar_is_float(type))
        return real_value(type, a) < real_value(type, b);
    return scalar_is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t smaller(Scalar type, uint64_t a, uint64_t b) {
    return less(type, a, b) ? a : b;
}

static uint64_t larger(Scalar type, uint64_t a, uint64_t b) {
    return less(type, a, b) ? b : a;
}

uint64_t meaning_eq(Operands *x) {
    return scalar_is_float(x->type) ? real_value(x->type, x->a) == real_value(x->type, x->b) : x->a == x->b;
}

uint64_t meaning_ne(Operands *x) {
    return !meaning_eq(x);
}

uint64_t meaning_lt(Operands *x) {
    return less(x->type, x->a, x->b);
}

uint64_t meaning_le(Operands *x) {
    return meaning_lt(x) || meaning_eq(x);
}

uint64_t meaning_gt(Operands *x) {
    return less(x->type, x->b, x->a);
}

uint64_t meaning_ge(Operands *x) {
    return meaning_gt(x) || meaning_eq(x);
}

uint64_t meaning_mask_eq(Operands *x) {
    return -meaning_eq(x);
}

uint64_t meaning_mask_ne(Operands *x) {
    return -meaning_ne(x);
}

uint64_t meaning_mask_lt(Operands *x) {
    return -meaning_lt(x);
}

uint64_t meaning_mask_le(Operands *x) {
    return -meaning_le(x);
}

uint64_t meaning_mask_gt(Operands *x) {
    return -meaning_gt(x);
}

uint64_t meaning_mask_ge(Operands *x) {
    return -meaning_ge(x);
}

uint64_t meaning_logic_and(Operands *x) {
    return x->a && x->b;
}

uint64_t meaning_logic_or(Operands *x) {
    return x->a || x->b;
}

uint64_t meaning_logic_not(Operands *x) {
    return !x->a;
}

uint64_t meaning_select(Operands *x) {
    return x->a ? x->b : x->c;
}

uint64_t meaning_pick(Operands *x) {
    return (int64_t)x->c < 0 ? x->b : x->a;
}

uint64_t meaning_add_if(Operands *x) {
    return x->a ? x->b + x->c : x->b;
}

uint64_t meaning_apply_if(Operands *x) {
    uint64_t b = x->b, c = x->c;
    const uint64_t results[] = {b - c, b * c, smaller(x->type, b, c), larger(x->type, b, c), b & c,
                                b | c, b ^ c};
    return (x->a != 0) != MODE(1) ? results[MODE(0)] : b;
}

static bool joined_relation(const Operands *x, bool opposite) {
    bool holds = integer_relation(MODE(0), exact(x->type, x->a), exact(x->type, x->b)) != opposite;
    bool condition = (x->c != 0) != MODE(2);
    return MODE(1) == 0 ? holds && condition : MODE(1) == 1 ? holds || condition : holds != condition;
}

uint64_t meaning_relate_twice(Operands *x) {
    return joined_relation(x, false) + 2 * joined_relation(x, true);
}

uint64_t meaning_relate_to_mask(Operands *x) {
    return !joined_relation(x, false) ? 0 : MODE(3) ? real_bits(SCALAR_F32, 1) : UINT32_MAX;
}

uint64_t meaning_min(Operands *x) {
    return smaller(x->type, x->a, x->b);
}

uint64_t meaning_max(Operands *x) {
    return larger(x->type, x->a, x->b);
}

uint64_t meaning_clamp(Operands *x) {
    if (less(x->type, x->c, x->b))
        x->fault = FAULT_DOMAIN;
    return smaller(x->type, meaning_max(x), x->c);
}

uint64_t meaning_abs(Operands *x) {
    if (scalar_bits(x->type) >= 32 && x->a == scalar_min(x->type))
        x->fault = FAULT_OVERFLOW;
    return (int64_t)x->a < 0 ? -x->a : x->a;
}

uint64_t meaning_abs_diff(Operands *x) {
    return meaning_max(x) - meaning_min(x);
}

uint64_t meaning_sad(Operands *x) {
    return meaning_abs_diff(x) + x->c;
}

uint64_t meaning_min3(Operands *x) {
    return smaller(x->type, meaning_min(x), x->c);
}

uint64_t meaning_max3(Operands *x) {
    return larger(x->type, meaning_max(x), x->c);
}

uint64_t meaning_min_relu(Operands *x) {
    return larger(x->type, meaning_min(x), 0);
}

uint64_t meaning_max_relu(Operands *x) {
    return larger(x->type, meaning_max(x), 0);
}

uint64_t meaning_min3_relu(Operands *x) {
    return larger(x->type, meaning_min3(x), 0);
}

uint64_t meaning_max3_relu(Operands *x) {
    return larger(x->type, meaning_max3(x), 0);
}

uint64_t meaning_add_min(Operands *x) {
    return smaller(x->type, scalar_wrap(x->type, meaning_add(x)), x->c);
}

uint64_t meaning_add_max(Operands *x) {
    return larger(x->type, scalar_wrap(x->type, meaning_add(x)), x->c);
}
