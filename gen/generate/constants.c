// Edge values, for constants and for inputs.
#include "gen/generate/generator.h"

#include "gen/ops/half.h"

static uint64_t near(Pcg *random, uint64_t value) {
    return pcg_percent(random, 50) ? value : value + pcg_between(random, 0, 4) - 2;
}

static uint64_t integer_edge(Pcg *random, unsigned bits) {
    static const uint32_t weights[] = {12, 8, 8, 14, 8, 8, 6, 5, 10, 9, 12};
    unsigned bit = pcg_below(random, bits);
    unsigned narrower = 8u << pcg_below(random, (uint32_t)__builtin_ctz(bits / 4));
    switch (pcg_weighted(random, weights, COUNT_OF(weights))) {
    case 0: return pcg_below(random, 4);
    case 1: return pcg_below(random, 66);
    case 2: return -(uint64_t)pcg_between(random, 1, 4);
    case 3: return near(random, 1ULL << (bits - 1));
    case 4: return near(random, 1ULL << bit);
    case 5: return (1ULL << bit) - 1;
    case 6: return -(1ULL << bit);
    case 7: return ((1ULL << bit) - 1) << pcg_below(random, bits);
    case 8: {
        // The edge of a narrower type, with any extension.
        uint64_t edge = near(random, 1ULL << (narrower - pcg_below(random, 2)) % 64);
        return pcg_percent(random, 30) ? -edge : edge;
    }
    case 9: {
        uint64_t lanes = 0;
        for (unsigned at = 0; at < bits; at += narrower) {
            uint64_t lane = narrower < bits ? integer_edge(random, narrower) : pcg_next64(random);
            lanes |= scalar_wrap(scalar_integer(narrower, false), lane) << at;
        }
        return lanes;
    }
    default: return pcg_next64(random);
    }
}

static uint64_t float_edge(Pcg *random, Scalar scalar) {
    static const double notable[] = {
        0.0,    1.0,    0.5,    1.5,    2.5,    3.0,      0.1,      255.0,          0x1p15,    0x1p23,
        0x1p24, 0x1p31, 0x1p32, 0x1p52, 0x1p63, 0x1p-126, 0x1p-149, 0x1.fffffep127, 0x1p-1022, INFINITY};
    uint64_t sign = (uint64_t)pcg_percent(random, 35) << (scalar_bits(scalar) - 1), bits;
    uint32_t kind = pcg_below(random, 10);
    if (kind < 4) {
        bits = real_bits(scalar, notable[pcg_below(random, COUNT_OF(notable))]);
        bits += pcg_percent(random, 20) ? pcg_below(random, 3) - 1ULL : 0;
    } else if (kind < 6) {
        bits = real_bits(scalar, pcg_below(random, 200) / 4.0);
    } else {
        double digits = pcg_next(random) * 0x1p-32;
        bits = real_bits(scalar, ldexp(digits, (int)pcg_below(random, 40) - 8));
    }
    bits = scalar_wrap(scalar, bits ^ sign);
    // NaNs still arise, from bit-casts and arithmetic.
    return real_is_nan(scalar, bits) ? sign : bits;
}

uint64_t edge_value(Pcg *random, Scalar scalar) {
    if (scalar_is_float(scalar))
        return float_edge(random, scalar);
    return scalar_wrap(scalar, integer_edge(random, scalar_bits(scalar)));
}

// Integers make poor 16-bit floats: nearly all are subnormal, or NaN.
static bool wants_halves(Generator *g, Scalar scalar) {
    return uses(g, FEATURE_HALF) && scalar >= SCALAR_I16 && scalar <= SCALAR_U32 && chance(g, 60);
}

static uint64_t edge_halves(Pcg *random, Scalar scalar) {
    HalfFormat format = pcg_percent(random, 60) ? HALF_F16 : HALF_BF16;
    uint64_t halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] = half_bits(format, real_value(SCALAR_F32, float_edge(random, SCALAR_F32)), ROUND_TO_ZERO);
    return scalar_wrap(scalar, halves[pcg_percent(random, 70)] << 16 | halves[0]);
}

// Equal, adjacent or opposite to the value: where comparisons and folding rules have their corners.
static uint64_t related_value(Pcg *random, uint64_t value) {
    switch (pcg_below(random, 6)) {
    case 0: return value + 1;
    case 1: return value - 1;
    case 2: return -value;
    case 3: return ~value;
    default: return value;
    }
}

void fill_input(Generator *g, uint32_t column, Scalar scalar, uint32_t first_row) {
    const Var *in = g->kernel->in;
    unsigned bits = scalar_bits(scalar);
    bool holds_halves = wants_halves(g, scalar);
    for (uint32_t row = first_row; row < var_rows(in); row++) {
        uint32_t *words = &g->kernel->input[(size_t)row * var_columns(in)];
        uint64_t value = (holds_halves ? edge_halves : edge_value)(&g->random, scalar);
        if (column > 0 && bits <= 32 && chance(g, 10)) {
            uint32_t neighbour = words[below(g, column)];
            value = related_value(&g->random, neighbour);
        }
        // A narrow input is cut from a word, and what is cut off must not matter.
        if (bits < 32 && chance(g, 50))
            value ^= (uint64_t)pcg_next(&g->random) << bits;
        words[column] = (uint32_t)value;
        if (bits == 64)
            words[column + 1] = (uint32_t)(value >> 32);
    }
}

Expr *make_constant(Generator *g, const Type *type) {
    if (type->kind == TYPE_VECTOR && chance(g, 60)) {
        Expr *vector = expr_const(g->kernel, type, 0);
        LIST_EACH(lane, &vector->args)
            *lane = make_constant(g, type_scalar(type->scalar));
        return vector;
    }
    uint64_t value = (wants_halves(g, type->scalar) ? edge_halves : edge_value)(&g->random, type->scalar);
    if (!scalar_is_float(type->scalar)) {
        uint64_t *recent = &PICK_FROM(g, g->constants);
        if (*recent && chance(g, 20))
            value = related_value(&g->random, *recent);
        *recent = value;
    }
    return expr_const(g->kernel, type, value);
}
