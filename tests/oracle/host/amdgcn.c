// The vector instructions of AMD's GPUs that HIP kernels use, for one lane. They are written from the
// pseudocode of AMD's instruction set manuals, and share nothing with the evaluator.
#include "host.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char name[32];
    uint64_t s0, s1, s2; // the sources' registers
    int clamp;
} Instruction;

#define IS(text) (strcmp(in->name, text) == 0)
#define RULE(text, value)                                                                                    \
    if (IS(text))                                                                                            \
    return value

static int64_t field(uint64_t bits, unsigned at, unsigned size, int is_signed) {
    int64_t value = (int64_t)(bits >> at & ((1ULL << size) - 1));
    return is_signed && size && value >> (size - 1) ? value - (1LL << size) : value;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t saturated(int64_t value, unsigned size, int is_signed) {
    int64_t low = is_signed ? -(1LL << (size - 1)) : 0;
    return least(most(value, low), low + (1LL << size) - 1);
}

static uint64_t unknown(const Instruction *in) {
    (void)fprintf(stderr, "runner: error: the instruction v_%s is unknown\n", in->name);
    _Exit(1);
}

static uint64_t permuted_byte(uint64_t pair, int64_t selector) {
    if (selector >= 12)
        return selector == 12 ? 0 : 0xff;
    return (uint64_t)(selector >= 8 ? field(pair, (unsigned)(selector - 8) * 16 + 15, 1, 1) & 0xff
                                    : field(pair, (unsigned)selector * 8, 8, 0));
}

// On each part of `size` bits.
static uint64_t in_parts(const Instruction *in, unsigned size, int is_signed) {
    uint64_t packed = 0, sum = in->s2;
    for (unsigned at = 0; at < 32; at += size) {
        int64_t a = field(in->s0, at, size, is_signed), b = field(in->s1, at, size, is_signed);
        sum += (uint64_t)(IS("dot4_i32") || IS("dot4_u32") ? a * b : llabs(a - b));
        int64_t part = IS("pk_add")   ? a + b
                       : IS("pk_sub") ? a - b
                       : IS("pk_min") ? least(a, b)
                       : IS("pk_max") ? most(a, b)
                       : IS("lerp")   ? (a + b + field(in->s2, at, 1, 0)) >> 1
                                      : 0;
        packed |= (uint64_t)field((uint64_t)(in->clamp ? saturated(part, size, is_signed) : part), 0, size, 0)
                  << at;
    }
    RULE("sad", sum);
    RULE("dot4_i32", sum);
    RULE("dot4_u32", sum);
    return IS("pk_add") || IS("pk_sub") || IS("pk_min") || IS("pk_max") || IS("lerp") ? packed : unknown(in);
}

static int64_t on_integers(const Instruction *in, unsigned size, int is_signed) {
    int64_t a = field(in->s0, 0, size, is_signed), b = field(in->s1, 0, size, is_signed),
            c = field(in->s2, 0, 32, is_signed);
    uint64_t product = (uint64_t)a * (uint64_t)b, pair = in->s0 << 32 | in->s1;
    RULE("mov", a);
    RULE("not", ~a);
    RULE("and", a & b);
    RULE("or", a | b);
    RULE("xor", a ^ b);
    RULE("bfi", (a & b) | (~a & c));
    RULE("add3", a + b + c);
    RULE("mul_lo", (int64_t)product);
    RULE("mul_hi", (int64_t)(product >> 32));
    RULE(is_signed ? "mul_i32" : "mul_u32", (int64_t)product);
    RULE(is_signed ? "mad_i32" : "mad_u32", (int64_t)product + c);
    RULE("lshlrev", b << (a & 31));
    RULE(is_signed ? "ashrrev" : "lshrrev", b >> (a & 31));
    RULE("alignbit", (int64_t)(pair >> (c & 31)));
    RULE("alignbyte", (int64_t)(pair >> (c & 3) * 8));
    RULE("bfe", field((uint64_t)(a >> (b & 31)), 0, c & 31, is_signed));
    RULE("bfm", ((1LL << (a & 31)) - 1) << (b & 31));
    RULE("bfrev", __builtin_bitreverse32((uint32_t)a));
    RULE("bcnt_u32", __builtin_popcount((uint32_t)a) + b);
    RULE("min", least(a, b));
    RULE("max", most(a, b));
    RULE("min3", least(least(a, b), c));
    RULE("max3", most(most(a, b), c));
    RULE("med3", a + b + c - least(least(a, b), c) - most(most(a, b), c));
    RULE("sad", llabs(a - b) + c);
    RULE(is_signed ? "cvt_pk_i16" : "cvt_pk_u16",
         (saturated(b, 16, is_signed) & 0xffff) << 16 | (saturated(a, 16, is_signed) & 0xffff));
    int64_t result = IS("ffbh") ? -1 : IS("perm") ? 0 : (int64_t)unknown(in);
    for (unsigned i = 0; IS("ffbh") && i < 32; i++)
        result = (a >> i & 1) != (a < 0) ? 31 - (int64_t)i : result;
    for (unsigned at = 0; IS("perm") && at < 32; at += 8)
        result |= (int64_t)permuted_byte(pair, field(in->s2, at, 8, 0)) << at;
    return result;
}

// A register that holds a number of the type: f32, f64, i32 or u32.
static double number_in(uint64_t bits, const char *type) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } is = {bits};
    return *type != 'f' ? (double)field(bits, 0, 32, *type == 'i') : type[1] == '3' ? is.narrow : is.wide;
}

static uint64_t register_of(double value, const char *type) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } is = {0};
    if (*type != 'f')
        return isnan(value) ? 0
                            : (uint64_t)saturated((int64_t)fmax(fmin(value, 1e18), -1e18), 32, *type == 'i');
    if (type[1] == '3')
        is.narrow = (float)value;
    else
        is.wide = value;
    return is.bits;
}

// A sum or product of floats rounds alike through a double. A fused one need not.
static double on_reals(const Instruction *in, const char *type) {
    double a = number_in(in->s0, type), b = number_in(in->s1, type), c = number_in(in->s2, type);
    RULE("add", a + b);
    RULE("sub", a - b);
    RULE("mul", a * b);
    RULE("fma", type[1] == '3' ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c));
    RULE("floor", floor(a));
    RULE("ceil", ceil(a));
    RULE("trunc", trunc(a));
    RULE("rndne", rint(a));
    RULE("med3", isnan(a + b + c) ? fmin(fmin(a, b), c) : fmax(fmin(a, b), fmin(fmax(a, b), c)));
    return (double)unknown(in);
}

HostRegister host_instruction(const char *text, const HostRegister *operands) {
    Instruction instruction = {.clamp = strstr(text, " clamp") != NULL}, *in = &instruction;
    host_require(sscanf(text, "v_%31s", in->name) == 1);
    uint64_t *sources[] = {&in->s0, &in->s1, &in->s2};
    for (int i = 0; i < 3 && (text = strstr(text + 1, ", ")); i++)
        *sources[i] = text[2] == '%' ? operands[text[3] - '1'] : (uint32_t)strtol(text + 2, NULL, 0);
    // A name ends in the type of its sources.
    char *type = strrchr(in->name, '_');
    *type++ = '\0';
    unsigned size = (unsigned)strtoul(type + 1, NULL, 10);
    if (strncmp(in->name, "cvt_", 4) == 0 && in->name[4] != 'p')
        return register_of(number_in(in->s0, type), in->name + 4);
    if (*type == 'f')
        return register_of(on_reals(in, type), type);
    return (uint32_t)(size <= 16 ? in_parts(in, size, *type == 'i')
                                 : (uint64_t)on_integers(in, size, *type == 'i'));
}
