// Declares the meaning that each row of the table names, and what the meanings share.
#pragma once

#include "gen/ops/real.h"

#define OP(id, name, result, operands, types, flags, family, meaning, ...) Meaning meaning;
#include "gen/ops/all.def"
#undef OP

// Holds any sum of two operands, and any product but that of two u64.
typedef __int128 Exact;

static inline Exact exact(Scalar type, uint64_t value) {
    return scalar_is_signed(type) ? (Exact)(int64_t)value : (Exact)value;
}

static inline bool exact_fits(Scalar type, Exact value) {
    return exact(type, scalar_wrap(type, (uint64_t)value)) == value;
}

static inline uint64_t exact_saturate(Scalar type, Exact value) {
    return exact_fits(type, value) ? (uint64_t)value : value < 0 ? scalar_min(type) : scalar_max(type);
}

// The type that C does T's arithmetic in.
static inline Scalar promoted_type(const Operands *x) {
    return !x->in_vector && scalar_bits(x->type) < 32 ? SCALAR_I32 : x->type;
}

static inline uint64_t low_ones(unsigned count) {
    return count >= 64 ? UINT64_MAX : (1ULL << count) - 1;
}
