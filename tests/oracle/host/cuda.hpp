// What the printer uses of CUDA, as host C++, written from the CUDA Math API and the programming guide. It
// shares nothing with the evaluator. What host_lacks_family names is not here.
extern "C" {
#include "host.h"
}

#define __device__
#define __global__
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __align__(n) __attribute__((aligned(n)))
#define threadIdx host_local_id()
#define blockIdx host_group_id()
#define blockDim host_block_size()
#define __syncthreads() host_barrier(__LINE__)
#define memcpy __builtin_memcpy

namespace cuda {
typedef unsigned U;
typedef long long L;
typedef unsigned long long UL;
typedef __int128 Wide;

#define PAIR(name, T)                                                                                        \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                       \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }
#define QUAD(name, T)                                                                                        \
    PAIR(name, T)                                                                                            \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                                                 \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
QUAD(char, signed char) QUAD(uchar, unsigned char) QUAD(short, short) QUAD(ushort, unsigned short)
QUAD(int, int) QUAD(uint, U) QUAD(float, float) PAIR(longlong, L) PAIR(ulonglong, UL) PAIR(double, double)

typedef void *cudaTextureObject_t;
template <class T> T tex1Dfetch(cudaTextureObject_t, int i) { return host_texel(i, 0); }

#define ORDERED(T)                                                                                           \
    inline T min(T a, T b) { return b < a ? b : a; }                                                         \
    inline T max(T a, T b) { return a < b ? b : a; }
ORDERED(int) ORDERED(U) ORDERED(L) ORDERED(UL)
inline int abs(int a) { return a < 0 ? -a : a; }
inline L llabs(L a) { return a < 0 ? -a : a; }

#define OVERLOAD(T, name, value) inline T name(T *p, T b) { T a = *p; *p = (T)(value); return a; }
#define ATOMIC(name, value) OVERLOAD(int, name, value) OVERLOAD(U, name, value) OVERLOAD(UL, name, value)
ATOMIC(atomicAdd, (Wide)a + b) ATOMIC(atomicSub, (Wide)a - b) ATOMIC(atomicMin, min(a, b))
ATOMIC(atomicMax, max(a, b)) ATOMIC(atomicAnd, a & b) ATOMIC(atomicOr, a | b) ATOMIC(atomicXor, a ^ b)
ATOMIC(atomicExch, b)
template <class T> T atomicCAS(T *p, T expected, T b) { return atomicExch(p, *p == expected ? b : *p); }
template <class T> T __ldg(const T *p) { return *p; }

inline int count_votes(int vote, unsigned long site) {
    static int votes;
    votes += vote != 0;
    host_barrier(site);
    int all = votes;
    host_barrier(site);
    votes = 0;
    host_barrier(site);
    return all;
}
#define __syncthreads_count(...) count_votes(__VA_ARGS__, __LINE__)
#define __syncthreads_or(...) (count_votes(__VA_ARGS__, __LINE__) > 0)
#define __syncthreads_and(...) (count_votes(!(__VA_ARGS__), __LINE__) == 0)

#define __trap __builtin_trap
#define assert(holds) ((holds) ? (void)0 : __trap())
inline void printf(const char *, ...) { __trap(); }

inline int __mulhi(int a, int b) { return (L)a * b >> 32; }
inline U __umulhi(U a, U b) { return (UL)a * b >> 32; }
inline L __mul64hi(L a, L b) { return (Wide)a * b >> 64; }
inline UL __umul64hi(UL a, UL b) { return (unsigned __int128)a * b >> 64; }
inline L low24(int a) { return (a & 0x7fffff) - (a & 0x800000); }
inline int __mul24(int a, int b) { return low24(a) * low24(b); }
inline U __umul24(U a, U b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __hadd(int a, int b) { return ((L)a + b) >> 1; }
inline U __uhadd(U a, U b) { return ((L)a + b) >> 1; }
inline int __rhadd(int a, int b) { return ((L)a + b + 1) >> 1; }
inline U __urhadd(U a, U b) { return ((L)a + b + 1) >> 1; }
inline U __sad(int a, int b, U c) { return llabs((L)a - b) + c; }
inline U __usad(U a, U b, U c) { return llabs((L)a - b) + c; }

inline UL joined(U low, U high) { return (UL)high << 32 | low; }
inline U __funnelshift_lc(U low, U high, U n) { return joined(low, high) << min(n, 32u) >> 32; }
inline U __funnelshift_rc(U low, U high, U n) { return joined(low, high) >> min(n, 32u); }
inline U __funnelshift_l(U low, U high, U n) { return __funnelshift_lc(low, high, n % 32); }
inline U __funnelshift_r(U low, U high, U n) { return __funnelshift_rc(low, high, n % 32); }
inline U __byte_perm(U x, U y, U s) {
    unsigned char from[8], to[4];
    U result;
    memcpy(from, &x, 4);
    memcpy(from + 4, &y, 4);
    for (int i = 0; i < 4; i++, s /= 16)
        to[i] = from[s % 8];
    memcpy(&result, to, 4);
    return result;
}

inline int length_of(UL a) { return a ? 1 + length_of(a >> 1) : 0; }
inline int __clz(int a) { return 32 - length_of((U)a); }
inline int __clzll(L a) { return 64 - length_of(a); }
inline int __popcll(UL a) { return a ? 1 + __popcll(a & (a - 1)) : 0; }
inline int __popc(U a) { return __popcll(a); }
inline int __ffsll(L a) { return length_of(a & -(UL)a); }
inline int __ffs(int a) { return __ffsll(a); }
inline UL __brevll(UL a) { return __builtin_bitreverse64(a); }
inline U __brev(U a) { return __builtin_bitreverse32(a); }
inline U __fns(U mask, U base, int n) {
    if (base > 31 || (n == 0 && !(mask >> base & 1)))
        return ~0u;
    int way = n < 0 ? -1 : 1, left = mask >> base & 1 ? n - way : n;
    return n == 0 || left == 0 ? base : __fns(mask, base + way, left);
}

#define BITCAST(R, name, T) inline R name(T a) { return __builtin_bit_cast(R, a); }
BITCAST(float, __int_as_float, int) BITCAST(float, __uint_as_float, U) BITCAST(int, __float_as_int, float)
BITCAST(U, __float_as_uint, float) BITCAST(double, __longlong_as_double, L) BITCAST(L, __double_as_longlong, double)

#define ROUNDING(T, name) inline T name(T a) { return __builtin_##name(a); }
#define REAL(T, F, letter)                                                                                   \
    ROUNDING(T, fabs##F) ROUNDING(T, sqrt##F) ROUNDING(T, floor##F) ROUNDING(T, ceil##F)                     \
    ROUNDING(T, trunc##F) ROUNDING(T, rint##F) ROUNDING(T, round##F)                                         \
    inline T fma##F(T a, T b, T c) { return __builtin_fma##F(a, b, c); }                                     \
    inline T fmin##F(T a, T b) { return b < a || a != a ? b : a; }                                           \
    inline T fmax##F(T a, T b) { return a < b || a != a ? b : a; }                                           \
    ROUNDING(T, logb##F)                                                                                     \
    inline T fdim##F(T a, T b) { return a <= b ? 0 : a - b; }                                                \
    inline T copysign##F(T a, T b) { return __builtin_copysign##F(a, b); }                                   \
    inline bool isnan(T a) { return a != a; }                                                                \
    inline bool isfinite(T a) { return a - a == 0; }                                                         \
    inline bool isinf(T a) { return a == a && !isfinite(a); }                                                \
    inline T __##letter##add_rn(T a, T b) { return a + b; }                                                  \
    inline T __##letter##mul_rn(T a, T b) { return a * b; }
REAL(float, f, f) REAL(double, , d)
} // namespace cuda

// The namespace keeps these functions apart from those of the C library.
using namespace cuda;
