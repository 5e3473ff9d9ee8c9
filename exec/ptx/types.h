// PTX's types, by name.
#pragma once

#include "exec/ptx/lexer.h"

typedef enum {
    TYPE_B8,
    TYPE_B16,
    TYPE_B32,
    TYPE_B64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_S8,
    TYPE_S16,
    TYPE_S32,
    TYPE_S64,
    TYPE_PRED,
    TYPE_F32,
    TYPE_F64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_U16X2,
    TYPE_S16X2,
    TYPE_F16X2,
    TYPE_BF16X2,
    TYPE_F32X2,
    TYPE_B128,
    TYPE_COUNT
} TypeId;

// Sets of types.
enum {
    B32 = 1 << TYPE_B32,
    U32 = 1 << TYPE_U32,
    S32 = 1 << TYPE_S32,
    F32 = 1 << TYPE_F32,
    F64 = 1 << TYPE_F64,
    PRED = 1 << TYPE_PRED,
    BYTES = 1 << TYPE_B8 | 1 << TYPE_U8 | 1 << TYPE_S8,
    BITS_32_64 = B32 | 1 << TYPE_B64,
    BITS = 1 << TYPE_B16 | BITS_32_64,
    SIGNED = 1 << TYPE_S16 | S32 | 1 << TYPE_S64,
    UNSIGNED = 1 << TYPE_U16 | U32 | 1 << TYPE_U64,
    INTEGERS = SIGNED | UNSIGNED,
    INTEGERS_32 = U32 | S32,
    INTEGERS_32_64 = INTEGERS_32 | 1 << TYPE_U64 | 1 << TYPE_S64,
    PACKED_INTEGERS = 1 << TYPE_U16X2 | 1 << TYPE_S16X2,
    FLOATS = F32 | F64 | 1 << TYPE_F16 | 1 << TYPE_BF16,
    PACKED_HALVES = 1 << TYPE_F16X2 | 1 << TYPE_BF16X2,
    PACKED_FLOATS = PACKED_HALVES | 1 << TYPE_F32X2,
    SCALARS = BITS | INTEGERS | F32 | F64,
};

// For a packed type, all but `lanes` describes one lane.
typedef struct {
    char name[8];
    unsigned bits, lanes;
    unsigned fraction_bits; // 0 unless it is a float
    uint64_t mask;
    uint64_t sign; // the top bit of a signed integer; else 0
} Type;

extern const Type ptx_types[TYPE_COUNT];

// By its name without the dot; else NULL.
const Type *ptx_type_find(Span name);

static inline bool type_is(const Type *type, unsigned set) {
    return set >> (type - ptx_types) & 1;
}

static inline unsigned type_width(const Type *type) {
    return type->bits * type->lanes;
}

// The low bits of `value`, extended to 64 by the type's sign.
static inline uint64_t type_extend(const Type *type, uint64_t value) {
    return ((value & type->mask) ^ type->sign) - type->sign;
}

#define LOW_BITS(count) ((count) >= 64 ? UINT64_MAX : (UINT64_C(1) << (count) % 64) - 1)
