#include "exec/ptx/types.h"

#include <string.h>

#define PLAIN_TYPE(name, bits, lanes)                                                                        \
    { name, bits, lanes, 0, LOW_BITS(bits), 0 }
#define SIGNED_TYPE(name, bits, lanes)                                                                       \
    { name, bits, lanes, 0, LOW_BITS(bits), UINT64_C(1) << ((bits)-1) }
#define FLOAT_TYPE(name, bits, lanes, fraction)                                                              \
    { name, bits, lanes, fraction, LOW_BITS(bits), 0 }

const Type ptx_types[TYPE_COUNT] = {
    [TYPE_B8] = PLAIN_TYPE("b8", 8, 1),
    [TYPE_B16] = PLAIN_TYPE("b16", 16, 1),
    [TYPE_B32] = PLAIN_TYPE("b32", 32, 1),
    [TYPE_B64] = PLAIN_TYPE("b64", 64, 1),
    [TYPE_U8] = PLAIN_TYPE("u8", 8, 1),
    [TYPE_U16] = PLAIN_TYPE("u16", 16, 1),
    [TYPE_U32] = PLAIN_TYPE("u32", 32, 1),
    [TYPE_U64] = PLAIN_TYPE("u64", 64, 1),
    [TYPE_S8] = SIGNED_TYPE("s8", 8, 1),
    [TYPE_S16] = SIGNED_TYPE("s16", 16, 1),
    [TYPE_S32] = SIGNED_TYPE("s32", 32, 1),
    [TYPE_S64] = SIGNED_TYPE("s64", 64, 1),
    [TYPE_PRED] = PLAIN_TYPE("pred", 1, 1),
    [TYPE_F32] = FLOAT_TYPE("f32", 32, 1, 23),
    [TYPE_F64] = FLOAT_TYPE("f64", 64, 1, 52),
    [TYPE_F16] = FLOAT_TYPE("f16", 16, 1, 10),
    [TYPE_BF16] = FLOAT_TYPE("bf16", 16, 1, 7),
    [TYPE_U16X2] = PLAIN_TYPE("u16x2", 16, 2),
    [TYPE_S16X2] = SIGNED_TYPE("s16x2", 16, 2),
    [TYPE_F16X2] = FLOAT_TYPE("f16x2", 16, 2, 10),
    [TYPE_BF16X2] = FLOAT_TYPE("bf16x2", 16, 2, 7),
    [TYPE_F32X2] = FLOAT_TYPE("f32x2", 32, 2, 23),
    [TYPE_B128] = PLAIN_TYPE("b128", 64, 2),
};

const Type *ptx_type_find(Span name) {
    char padded[sizeof ptx_types[0].name] = {0};
    if (name.length >= sizeof padded)
        return NULL;
    memcpy(padded, name.text, name.length);
    for (const Type *type = ptx_types; type < ptx_types + TYPE_COUNT; type++) {
        if (memcmp(type->name, padded, sizeof padded) == 0)
            return type;
    }
    return NULL;
}
