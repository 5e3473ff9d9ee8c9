// The meanings of bits.def. Those of PTX instructions follow the manual's chapters on integer arithmetic,
// logic and shifts, and data movement.
#include "gen/ops/meaning.h"

#define WIDTH scalar_bits(x->type)
#define UNSIGNED_A (x->a & low_ones(WIDTH))

uint64_t meaning_and(Operands *x) {
    return x->a & x->b;
}

uint64_t meaning_or(Operands *x) {
    return x->a | x->b;
}

uint64_t meaning_xor(Operands *x) {
    return x->a ^ x->b;
}

uint64_t meaning_not(Operands *x) {
    return ~x->a;
}

uint64_t meaning_bitselect(Operands *x) {
    return (x->a & ~x->c) | (x->b & x->c);
}

uint64_t meaning_lop3(Operands *x) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++) {
        if (x->d >> row & 1)
            result |= (row & 4 ? x->a : ~x->a) & (row & 2 ? x->b : ~x->b) & (row & 1 ? x->c : ~x->c);
    }
    return result;
}

static unsigned shift_count(Operands *x) {
    if (x->b >= WIDTH)
        x->fault = FAULT_SHIFT;
    return x->b & (WIDTH - 1);
}

static uint64_t shift_right(const Operands *x, unsigned count) {
    return (uint64_t)(exact(x->type, x->a) >> count);
}

// C99 6.5.7: a signed left operand must not be negative, and the result must fit.
uint64_t meaning_shl(Operands *x) {
    unsigned count = shift_count(x);
    Scalar type = promoted_type(x);
    Exact value = exact(x->type, x->a);
    if (value < 0)
        x->fault = FAULT_SHIFT;
    else if (!x->fault && scalar_is_signed(type) && !exact_fits(type, value << count))
        x->fault = FAULT_OVERFLOW;
    return x->a << count;
}

uint64_t meaning_shr(Operands *x) {
    return shift_right(x, shift_count(x));
}

uint64_t meaning_shl_clamp(Operands *x) {
    return x->b < WIDTH ? x->a << x->b : 0;
}

uint64_t meaning_shr_clamp(Operands *x) {
    return shift_right(x, (unsigned)MIN_OF(x->b, WIDTH));
}

static uint64_t rotate_left(const Operands *x, uint64_t count) {
    return x->a << (count & (WIDTH - 1)) | x->a >> (-count & (WIDTH - 1));
}

uint64_t meaning_rotl(Operands *x) {
    return rotate_left(x, x->b);
}

uint64_t meaning_rotr(Operands *x) {
    return rotate_left(x, -x->b);
}

static uint64_t word_pair(const Operands *x) {
    return x->b << 32 | x->a;
}

uint64_t meaning_funnel_l(Operands *x) {
    return word_pair(x) << (x->c & 31) >> 32;
}

uint64_t meaning_funnel_r(Operands *x) {
    return word_pair(x) >> (x->c & 31);
}

uint64_t meaning_funnel_lc(Operands *x) {
    return word_pair(x) << MIN_OF(x->c, 32) >> 32;
}

uint64_t meaning_funnel_rc(Operands *x) {
    return word_pair(x) >> MIN_OF(x->c, 32);
}

// How many bits it takes to write the value.
static unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

uint64_t meaning_clz(Operands *x) {
    return WIDTH - bit_length(UNSIGNED_A);
}

uint64_t meaning_popcount(Operands *x) {
    return (uint64_t)__builtin_popcountll(UNSIGNED_A);
}

uint64_t meaning_ffs(Operands *x) {
    return bit_length(x->a & -x->a);
}

uint64_t meaning_brev(Operands *x) {
    uint64_t result = 0;
    for (unsigned i = 0; i < WIDTH; i++)
        result = result << 1 | (x->a >> i & 1);
    return result;
}

uint64_t meaning_bfind(Operands *x) {
    return (uint64_t)bit_length(exact(x->type, x->a) < 0 ? ~x->a : x->a) - 1;
}

uint64_t meaning_bfind_shift(Operands *x) {
    uint64_t position = meaning_bfind(x);
    return position == UINT64_MAX ? position : WIDTH - 1 - position;
}

static unsigned field_operand(Operands *x, uint64_t operand) {
    if (operand > 255)
        x->fault = FAULT_DOMAIN;
    return operand & 255;
}

// The low `length` bits, extended by T's signedness.
static uint64_t extend_field(const Operands *x, uint64_t value, unsigned length) {
    if (length == 0 || length >= 64)
        return length ? value : 0;
    bool negative = scalar_is_signed(x->type) && value >> (length - 1) & 1;
    return negative ? value | ~low_ones(length) : value & low_ones(length);
}

uint64_t meaning_bfe(Operands *x) {
    unsigned position = field_operand(x, x->b), length = field_operand(x, x->c);
    return extend_field(x, shift_right(x, MIN_OF(position, WIDTH)), length);
}

uint64_t meaning_bfi(Operands *x) {
    unsigned position = field_operand(x, x->c), length = field_operand(x, x->d);
    if (position >= WIDTH)
        return x->b;
    uint64_t mask = low_ones(length) << position;
    return (x->b & ~mask) | (x->a << position & mask);
}

uint64_t meaning_bmsk_wrap(Operands *x) {
    return low_ones(x->b & 31) << (x->a & 31);
}

uint64_t meaning_bmsk_clamp(Operands *x) {
    return low_ones((unsigned)MIN_OF(x->b, 32)) << MIN_OF(x->a, 32);
}

uint64_t meaning_szext_wrap(Operands *x) {
    return extend_field(x, x->a, x->b & 31);
}

uint64_t meaning_szext_clamp(Operands *x) {
    return extend_field(x, x->a, (unsigned)MIN_OF(x->b, 32));
}

static uint64_t permute(const Operands *x, uint64_t selector) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = word_pair(x) >> 8 * (selector & 7) & 255;
        result |= (selector & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
    }
    return result;
}

uint64_t meaning_byte_perm(Operands *x) {
    return permute(x, x->c & 0x7777);
}

uint64_t meaning_prmt(Operands *x) {
    return permute(x, x->c);
}

// A mode is a choice among four fixed selectors.
#define PRMT_MODE(mode, ...)                                                                                 \
    uint64_t meaning_prmt_##mode(Operands *x) {                                                              \
        static const uint16_t selectors[4] = {__VA_ARGS__};                                                  \
        return permute(x, selectors[x->c & 3]);                                                              \
    }
PRMT_MODE(f4e, 0x3210, 0x4321, 0x5432, 0x6543)
PRMT_MODE(b4e, 0x5670, 0x6701, 0x7012, 0x0123)
PRMT_MODE(rc8, 0x0000, 0x1111, 0x2222, 0x3333)
PRMT_MODE(ecl, 0x3210, 0x3211, 0x3222, 0x3333)
PRMT_MODE(ecr, 0x0000, 0x1110, 0x2210, 0x3210)
PRMT_MODE(rc16, 0x1010, 0x3232, 0x1010, 0x3232)

uint64_t meaning_fns(Operands *x) {
    int64_t position = (int64_t)(x->b % 32), wanted = (int64_t)x->c % 33, step = wanted < 0 ? -1 : 1;
    if ((uint64_t)position != x->b || (uint64_t)wanted != x->c)
        x->fault = FAULT_DOMAIN;
    if (wanted == 0)
        return x->a >> position & 1 ? (uint64_t)position : UINT32_MAX;
    for (; position >= 0 && position < 32; position += step) {
        wanted -= step * (int64_t)(x->a >> position & 1);
        if (wanted == 0)
            return (uint64_t)position;
    }
    return UINT32_MAX;
}
