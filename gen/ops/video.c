// The meanings of video.def. Its rows keep each kind of mode at one place.
#include "gen/ops/meaning.h"

enum { OPERATION, RESULT_SIGN, A_SIGN, B_SIGN, FINISH, RESULT_PART, A_PART, B_PART };

static Exact field(uint64_t word, unsigned bits, unsigned number, bool is_signed) {
    Scalar type = scalar_integer(bits, is_signed);
    return exact(type, scalar_wrap(type, word >> bits * number));
}

// Selector 0 is the word, 1 to 4 its bytes, and 5 and 6 its halves.
static unsigned part_bits(unsigned selector) {
    return selector == 0 ? 32 : selector <= 4 ? 8 : 16;
}

static unsigned part_number(unsigned selector) {
    return selector == 0 ? 0 : (selector - 1) % 4;
}

static Exact part(uint64_t word, unsigned selector, bool is_signed) {
    return field(word, part_bits(selector), part_number(selector), is_signed);
}

static uint64_t with_field(uint64_t word, unsigned bits, unsigned number, Exact value) {
    return word ^ (((uint64_t)value << bits * number ^ word) & low_ones(bits) << bits * number);
}

static Exact clamped(Exact value, unsigned bits, bool is_signed) {
    Scalar type = scalar_integer(bits, is_signed);
    return exact(type, exact_saturate(type, value));
}

static Exact operate(const Operands *x, Exact a, Exact b) {
    const Exact results[] = {MIN_OF(a, b), MAX_OF(a, b), MAX_OF(a - b, b - a),
                             a + b,        a - b,        (a + b + (a + b < 0 ? -1 : 1)) / 2};
    return results[MODE(OPERATION)];
}

static Exact relate(const Operands *x, Exact a, Exact b) {
    return integer_relation(MODE(OPERATION), a, b);
}

// ---- One value ----

#define PICKED_A part(x->a, MODE(A_PART), MODE(A_SIGN))
#define PICKED_B part(x->b, MODE(B_PART), MODE(B_SIGN))

static uint64_t add_min_or_max(unsigned choice, Exact value, Exact c) {
    return (uint64_t)(choice == 0 ? value + c : choice == 1 ? MIN_OF(value, c) : MAX_OF(value, c));
}

static uint64_t meaning_video_combine(Operands *x) {
    Exact value = operate(x, PICKED_A, PICKED_B), c = part(x->c, 0, MODE(RESULT_SIGN));
    return MODE(FINISH) ? add_min_or_max(MODE(FINISH) - 1, clamped(value, 32, MODE(RESULT_SIGN)), c)
                        : (uint64_t)(value + c);
}

static uint64_t merged(const Operands *x, Exact value, bool saturates) {
    unsigned selector = MODE(RESULT_PART) + 1, bits = part_bits(selector);
    return with_field(x->c, bits, part_number(selector),
                      saturates ? clamped(value, bits, MODE(RESULT_SIGN)) : value);
}

static Exact shifted(const Operands *x) {
    unsigned count = (unsigned)(MODE(FINISH) ? MIN_OF(PICKED_B, 32) : PICKED_B % 32);
    return MODE(OPERATION) ? PICKED_A >> count : PICKED_A * ((Exact)1 << count);
}

// Bit 0 of `signs` is a's, and bit 1 b's.
static Exact picked_product(const Operands *x, unsigned signs) {
    return part(x->a, MODE(A_PART), signs & 1) * part(x->b, MODE(B_PART), signs & 2);
}

static uint64_t scaled(const Operands *x, Exact sum, bool is_signed) {
    static const unsigned shifts[] = {0, 7, 15};
    sum >>= shifts[MODE(5)];
    return (uint64_t)(MODE(FINISH) ? clamped(sum, 32, is_signed) : sum);
}

static uint64_t meaning_video_mad(Operands *x) {
    return scaled(x, picked_product(x, MODE(0)) + part(x->c, 0, MODE(0)) + MODE(1), MODE(0));
}

static uint64_t meaning_video_mad_negated(Operands *x) {
    Exact difference = picked_product(x, MODE(0) + 1) - part(x->c, 0, true);
    return scaled(x, MODE(1) < 2 ? -difference : difference, true);
}

// ---- Lanes ----

// Masks have a bit for each lane, and selectors a hexadecimal digit.
typedef struct {
    unsigned bits;
    uint16_t masks[6], a[6], b[6];
} Layout;

static const Layout layout2 = {
    16, {3, 1, 2}, {0x10, 0x01, 0x00, 0x11, 0x32, 0x21}, {0x32, 0x23, 0x22, 0x33, 0x10, 0x03}};
static const Layout layout4 = {8,
                               {15, 1, 8, 3, 10, 7},
                               {0x3210, 0x0123, 0x0000, 0x3333, 0x7654, 0x5140},
                               {0x7654, 0x4567, 0x4444, 0x7777, 0x3210, 0x2637}};

static uint64_t in_lanes(const Operands *x, const Layout *layout, bool compares) {
    uint64_t both = x->b << 32 | x->a, result = x->c;
    unsigned bits = layout->bits;
    bool sums = MODE(FINISH) == (compares ? 1 : 2);
    for (unsigned lane = 0; lane < 32 / bits; lane++) {
        Exact a = field(both, bits, layout->a[MODE(A_PART)] >> 4 * lane & 7, MODE(A_SIGN));
        Exact b = field(both, bits, layout->b[MODE(B_PART)] >> 4 * lane & 7, MODE(B_SIGN));
        Exact value = compares ? relate(x, a, b) : operate(x, a, b);
        if (MODE(FINISH) && !sums)
            value = clamped(value, bits, MODE(RESULT_SIGN));
        if (layout->masks[MODE(RESULT_PART)] >> lane & 1)
            result = sums ? result + (uint64_t)value : with_field(result, bits, lane, value);
    }
    return result;
}

static uint64_t meaning_dot_mixed(Operands *x) {
    unsigned a_bits = MODE(OPERATION) ? 16 : 8, first_byte = MODE(OPERATION) == 2 ? 2 : 0;
    Exact sum = x->c;
    for (unsigned i = 0; i < 32 / a_bits; i++)
        sum += field(x->a, a_bits, i, MODE(A_SIGN)) * field(x->b, 8, first_byte + i, MODE(B_SIGN));
    return (uint64_t)sum;
}

#define OP DEFINE_MEANING
#include "gen/ops/video.def"
