// The meanings of convert.def.
#include "gen/ops/meaning.h"

// Straight to the result's type: going through double would round a 64-bit integer twice.
static uint64_t integer_to_real(const Operands *x) {
    bool is_signed = scalar_is_signed(x->type);
    if (x->result == SCALAR_F32)
        return real_bits(SCALAR_F32, is_signed ? (float)(int64_t)x->a : (float)x->a);
    return real_bits(SCALAR_F64, is_signed ? (double)(int64_t)x->a : (double)x->a);
}

uint64_t real_to_integer(Operands *x, double value) {
    Exact whole = isnan(value) ? 0 : (Exact)fmax(fmin(value, 0x1p65), -0x1p65);
    if (isnan(value) || !exact_fits(x->result, whole))
        x->fault = FAULT_CONVERSION;
    return exact_saturate(x->result, whole);
}

uint64_t meaning_convert(Operands *x) {
    if (!scalar_is_float(x->type))
        return scalar_is_float(x->result) ? integer_to_real(x) : x->a;
    return scalar_is_float(x->result) ? real_bits(x->result, REAL(a)) : real_to_integer(x, REAL(a));
}

uint64_t meaning_convert_sat(Operands *x) {
    return exact_saturate(x->result, exact(x->type, x->a));
}

static uint64_t pack_saturated(const Operands *x, Scalar half) {
    return exact_saturate(half, exact(x->type, x->a)) << 16 |
           (exact_saturate(half, exact(x->type, x->b)) & 0xffff);
}

uint64_t meaning_pack_sat_s16(Operands *x) {
    return pack_saturated(x, SCALAR_I16);
}

uint64_t meaning_pack_sat_u16(Operands *x) {
    return pack_saturated(x, SCALAR_U16);
}

uint64_t meaning_pack_sat_narrow(Operands *x) {
    unsigned bits = 8 >> MODE(1);
    Exact least = MODE(0) ? -(1 << (bits - 1)) : 0, most = least + (1 << bits) - 1;
    uint64_t packed = x->c;
    for (int i = 0; i < 2; i++) {
        Exact value = exact(x->type, i ? x->b : x->a);
        packed = packed << bits | ((uint64_t)MIN_OF(MAX_OF(value, least), most) & low_ones(bits));
    }
    return packed;
}

uint64_t meaning_extend_in_register(Operands *x) {
    return scalar_wrap(scalar_integer(8 << MODE(1), MODE(0)), x->a);
}

uint64_t meaning_saturate_in_register(Operands *x) {
    return exact_saturate(scalar_integer(8 << MODE(1), MODE(0)), exact(x->type, x->a));
}

uint64_t meaning_pick_halves(Operands *x) {
    unsigned bits = scalar_bits(x->type) / 2;
    const uint64_t halves[] = {x->a, x->a >> bits, x->b, x->b >> bits};
    return halves[MODE(1) ^ 2] << bits | (halves[MODE(0)] & low_ones(bits));
}

uint64_t meaning_bitcast(Operands *x) {
    if (!scalar_is_float(x->type) || !real_is_nan(x->type, x->a))
        return x->a;
    if (x->a == real_computed_nan(x->type))
        x->fault = FAULT_NAN_BITS;
    if (!x->guarded && !x->fault)
        return x->a;
    return x->type == SCALAR_F32 ? 0x7fc00000 : 0x7ff8000000000000;
}

uint64_t meaning_identity(Operands *x) {
    return x->a;
}
