// The OpenCL C 1.2 builtins that the printer uses, written from section 6.12 of the specification. They share
// nothing with the evaluator: integers are done exactly in 128 bits, and vectors lane by lane.
#include "host.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define BUILTIN __attribute__((overloadable))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __int128 wide;
typedef unsigned __int128 uwide;

#define WIDTHS(X, ...) X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define NUMBERS(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong) X(float) X(double)

#define VECTOR(N, T) typedef T T##N __attribute__((ext_vector_type(N)));
#define VECTORS(T) WIDTHS(VECTOR, T)
NUMBERS(VECTORS)

// Each defines a scalar builtin from an expression of a, b and c, and its five vector forms.
#define LANES(N, R, lane) { R##N r; for (uint i = 0; i < N; i++) r[i] = lane; return r; }
#define LIFT1(N, R, name, A) BUILTIN R##N name(A##N a) LANES(N, R, name(a[i]))
#define LIFT2(N, R, name, A, B) BUILTIN R##N name(A##N a, B##N b) LANES(N, R, name(a[i], b[i]))
#define LIFT3(N, T, name) BUILTIN T##N name(T##N a, T##N b, T##N c) LANES(N, T, name(a[i], b[i], c[i]))
#define UNARY(R, name, A, value) BUILTIN R name(A a) { return value; } WIDTHS(LIFT1, R, name, A)
#define BINARY(R, name, A, B, value) BUILTIN R name(A a, B b) { return value; } WIDTHS(LIFT2, R, name, A, B)
#define TERNARY(T, name, value) BUILTIN T name(T a, T b, T c) { return value; } WIDTHS(LIFT3, T, name)

static wide saturate(wide value, wide low, wide high) { return value < low ? low : value > high ? high : value; }
static wide within(wide value, wide low, wide high) { host_require(value >= low && value <= high); return value; }
static uwide at_most(uwide value, uwide high) { return value > high ? high : value; }
static int ones(ulong bits) { return bits ? (int)(bits & 1) + ones(bits >> 1) : 0; }
static int length_of(ulong bits) { return bits ? 1 + length_of(bits >> 1) : 0; }

#define BITS(T) (8 * (int)sizeof(T))
#define IS_SIGNED(T) ((T)-1 < 0)
#define HIGH(T) (((wide)1 << (BITS(T) - IS_SIGNED(T))) - 1)
#define LOW(T) (IS_SIGNED(T) ? -HIGH(T) - 1 : 0)
#define SATURATE(T, value) saturate(value, LOW(T), HIGH(T))

// A scalar select tests all of c, and a vector select its top bit.
#define SELECT(N, T, S) BUILTIN T##N select(T##N a, T##N b, S##N c) LANES(N, T, c[i] < 0 ? b[i] : a[i])
#define SELECTS(T, S) BUILTIN T select(T a, T b, S c) { return c ? b : a; } WIDTHS(SELECT, T, S)

// W holds the product of two T.
#define INTEGER(T, S, U, W)                                                                                     \
    UNARY(U, abs, T, a < 0 ? -(wide)a : a)                                                                      \
    UNARY(T, clz, T, BITS(T) - length_of((U)a))                                                                 \
    UNARY(T, popcount, T, ones((U)a))                                                                           \
    BINARY(U, abs_diff, T, T, a > b ? (wide)a - b : (wide)b - a)                                                \
    BINARY(T, add_sat, T, T, SATURATE(T, (wide)a + b))                                                          \
    BINARY(T, sub_sat, T, T, SATURATE(T, (wide)a - b))                                                          \
    BINARY(T, hadd, T, T, ((wide)a + b) >> 1)                                                                   \
    BINARY(T, rhadd, T, T, ((wide)a + b + 1) >> 1)                                                              \
    BINARY(T, min, T, T, b < a ? b : a)                                                                         \
    BINARY(T, max, T, T, a < b ? b : a)                                                                         \
    BINARY(T, mul_hi, T, T, (W)a * b >> BITS(T))                                                                \
    BINARY(T, rotate, T, T, (((uwide)(U)a << BITS(T) | (U)a) << (U)b % BITS(T)) >> BITS(T))                     \
    TERNARY(T, clamp, saturate(a, within(b, LOW(T), c), c))                                                     \
    TERNARY(T, mad_hi, mul_hi(a, b) + c)                                                                        \
    TERNARY(T, mad_sat, IS_SIGNED(T) ? SATURATE(T, (W)a * b + c) : at_most((W)a * b + c, HIGH(T)))              \
    TERNARY(T, bitselect, a ^ ((a ^ b) & c))                                                                    \
    SELECTS(T, S)
#define INTEGERS(S, U) INTEGER(S, S, U, wide) INTEGER(U, S, U, uwide)
INTEGERS(char, uchar)
INTEGERS(short, ushort)
INTEGERS(int, uint)
INTEGERS(long, ulong)

#define UPSAMPLE(D, T, U) BINARY(D, upsample, T, U, a * ((wide)1 << BITS(T)) + b)
UPSAMPLE(short, char, uchar)
UPSAMPLE(ushort, uchar, uchar)
UPSAMPLE(int, short, ushort)
UPSAMPLE(uint, ushort, ushort)
UPSAMPLE(long, int, uint)
UPSAMPLE(ulong, uint, uint)

#define ATOMIC(SPACE, T, name, value) BUILTIN T name(volatile SPACE T *p, T b) { T a = *p; *p = value; return a; }
#define ATOMICS(SPACE, T)                                                                                       \
    ATOMIC(SPACE, T, atomic_add, (wide)a + b) ATOMIC(SPACE, T, atomic_sub, (wide)a - b)                         \
    ATOMIC(SPACE, T, atomic_and, a & b) ATOMIC(SPACE, T, atomic_or, a | b) ATOMIC(SPACE, T, atomic_xor, a ^ b)  \
    ATOMIC(SPACE, T, atomic_min, min(a, b)) ATOMIC(SPACE, T, atomic_max, max(a, b))                             \
    ATOMIC(SPACE, T, atomic_xchg, b)                                                                            \
    BUILTIN T atomic_cmpxchg(volatile SPACE T *p, T expected, T b) { return atomic_xchg(p, *p == expected ? b : *p); }
#define WORD(T, low, high)                                                                                      \
    BINARY(T, mul24, T, T, within(a, low, high) * within(b, low, high))                                         \
    TERNARY(T, mad24, mul24(a, b) + c)                                                                          \
    ATOMICS(local, T) ATOMICS(global, T)
WORD(int, -0x800000, 0x7fffff)
WORD(uint, 0, 0xffffff)

#define REAL(T, F)                                                                                              \
    UNARY(T, fabs, T, __builtin_fabs##F(a)) UNARY(T, sqrt, T, __builtin_sqrt##F(a))                             \
    UNARY(T, floor, T, __builtin_floor##F(a)) UNARY(T, ceil, T, __builtin_ceil##F(a))                           \
    UNARY(T, trunc, T, __builtin_trunc##F(a)) UNARY(T, rint, T, __builtin_rint##F(a))                           \
    UNARY(T, round, T, __builtin_round##F(a)) TERNARY(T, fma, __builtin_fma##F(a, b, c))                        \
    UNARY(T, logb, T, __builtin_logb##F(a)) BINARY(T, copysign, T, T, __builtin_copysign##F(a, b))              \
    BINARY(T, fmod, T, T, __builtin_fmod##F(a, b)) BINARY(T, remainder, T, T, __builtin_remainder##F(a, b))     \
    BINARY(T, fdim, T, T, a <= b ? 0 : a - b)                                                                   \
    BUILTIN int isfinite(T a) { return a - a == 0; }                                                            \
    BUILTIN int isinf(T a) { return a == a && !isfinite(a); }                                                   \
    BINARY(T, fmin, T, T, b < a || a != a ? b : a) BINARY(T, fmax, T, T, a < b || a != a ? b : a)
REAL(float, f)
#define IS_NAN(N, R, T) BUILTIN R##N isnan(T##N a) { return a != a; }
IS_NAN(, int, float) WIDTHS(IS_NAN, int, float)
IS_NAN(, int, double) WIDTHS(IS_NAN, long, double)
REAL(double, )
SELECTS(float, int)

// The name holds the width, so these are lifted apart from the rest.
#define CONVERT_VECTOR(N, R, A, sat) BUILTIN R##N convert_##R##N##sat(A##N a) LANES(N, R, convert_##R##sat(a[i]))
#define CONVERT(R, A, sat, value) BUILTIN R convert_##R##sat(A a) { return value; } WIDTHS(CONVERT_VECTOR, R, A, sat)
#define TO_INTEGER(R, A)                                                                                        \
    CONVERT(R, A, , (R)a)                                                                                       \
    CONVERT(R, A, _sat, a != a ? 0 : a < -0x1p100 ? LOW(R) : a > 0x1p100 ? HIGH(R) : SATURATE(R, (wide)a))
#define CONVERSIONS(A)                                                                                          \
    TO_INTEGER(char, A) TO_INTEGER(uchar, A) TO_INTEGER(short, A) TO_INTEGER(ushort, A) TO_INTEGER(int, A)      \
    TO_INTEGER(uint, A) TO_INTEGER(long, A) TO_INTEGER(ulong, A) CONVERT(float, A, , a) CONVERT(double, A, , a)
NUMBERS(CONVERSIONS)

#define LOAD(N, T, SPACE) BUILTIN T##N vload##N(ulong at, const SPACE T *p) LANES(N, T, p[at * N + i])
#define STORE(N, T, SPACE)                                                                                      \
    LOAD(N, T, SPACE)                                                                                           \
    BUILTIN void vstore##N(T##N a, ulong at, SPACE T *p) { for (uint i = 0; i < N; i++) p[at * N + i] = a[i]; }
#define SPANS(T) WIDTHS(STORE, T, private) WIDTHS(STORE, T, local) WIDTHS(STORE, T, global) WIDTHS(LOAD, T, constant)
NUMBERS(SPANS)

static ulong along(HostIds ids, uint axis) { return axis == 0 ? ids.x : axis == 1 ? ids.y : ids.z; }
BUILTIN ulong get_local_id(uint axis) { return along(host_local_id(), axis); }
BUILTIN ulong get_group_id(uint axis) { return along(host_group_id(), axis); }
BUILTIN ulong get_local_size(uint axis) { return along(host_block_size(), axis); }
BUILTIN ulong get_global_id(uint axis) { return get_group_id(axis) * get_local_size(axis) + get_local_id(axis); }
BUILTIN void barrier(uint flags) { host_barrier((ulong)__builtin_return_address(0)); }

BUILTIN uint4 read_imageui(read_only image1d_t image, int pixel) LANES(4, uint, host_texel(4 * pixel + (int)i, i))
