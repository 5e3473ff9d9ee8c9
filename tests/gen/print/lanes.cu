// block: 4
// shared: 16
// in: 3c00 4001 c403 3555
// expect: 0 7c01 4001 3 3c00 baccbcba c200 3f800000 355b 7c01 3c00 3 13959 b57083e2 c602 40002000
// expect: 355b f958 3555 3 0 2a66c97f 4a04 c0806000 355b f958 c403 3 0 12e3fee8 bc00 3eaaa000
#ifndef assert
#include <assert.h>
#endif
#ifdef __CUDACC_RTC__
#define HALF_ASM(T, text, ...) { T r; asm(text : "=h"(r.x) : __VA_ARGS__); return r; }
#define HALF_1(T, f, op) __device__ inline T f(T a) HALF_ASM(T, op " %0, %1;", "h"(a.x))
#define HALF_2(T, f, op) __device__ inline T f(T a, T b) HALF_ASM(T, op " %0, %1, %2;", "h"(a.x), "h"(b.x))
#define HALF_OF(T, f, op) __device__ inline T f(float a) HALF_ASM(T, op ".f32 %0, %1;", "f"(a))
#define HALF_TYPE(T, N, P) \
  struct T { unsigned short x; __device__ operator float() const { float r; asm("cvt.f32." P " %0, %1;" : "=f"(r) : "h"(x)); return r; } }; \
  __device__ inline T __ushort_as_##N(unsigned short x) { return T{x}; } \
  __device__ inline unsigned short __##N##_as_ushort(T a) { return a.x; } \
  __device__ inline T __hfma(T a, T b, T c) HALF_ASM(T, "fma.rn." P " %0, %1, %2, %3;", "h"(a.x), "h"(b.x), "h"(c.x)) \
  HALF_1(T, operator-, "neg." P) HALF_1(T, __habs, "abs." P) HALF_2(T, __hmin, "min." P) \
  HALF_2(T, __hadd_rn, "add.rn." P) HALF_2(T, __hsub_rn, "sub.rn." P) HALF_2(T, __hmul_rn, "mul.rn." P) \
  HALF_OF(T, __float2##N##_rn, "cvt.rn." P) HALF_OF(T, __float2##N##_rz, "cvt.rz." P) \
  HALF_OF(T, __float2##N##_rd, "cvt.rm." P) HALF_OF(T, __float2##N##_ru, "cvt.rp." P)
HALF_TYPE(__half, half, "f16")
#else
#include <cuda_fp16.h>
#endif
typedef unsigned short ushort;
typedef long long llong;
typedef unsigned long long ullong;
__device__ void warp_add_u32(unsigned *p, unsigned a) { unsigned peers = __match_any_sync(__activemask(), (unsigned long long)p), lane = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32; a = __reduce_add_sync(peers, (unsigned)a); if (lane + 1 == __ffs(peers)) atomicAdd(p, a); }
__device__ ullong int128_binary_u64(ullong a, ullong b, ullong c) { typedef unsigned __int128 U; typedef __int128 S; U x = (U)a << 64 | b, y = (S)(llong)c; return (U)(x * y) >> 64; }
__device__ ushort half_binary_u16(ushort a, ushort b) { return __half_as_ushort(__hmul_rn(-(__ushort_as_half(a)), (__ushort_as_half(b)))); }
__device__ float from_half_u16(ushort a) { return __ushort_as_half(a); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    extern __shared__ unsigned s0[];
    unsigned t = threadIdx.x;
    unsigned v0 = __ldg(&in[t]);
    assert(v0 != 0);
    if (v0 == 1)
        __trap();
    int v1 = (int)(v0 & 1);
    unsigned v2 = __ballot_sync(0xf, v1);
    if (v1) {
        unsigned v3 = __shfl_sync(v2, v0, 3);
        __syncwarp(v2);
        unsigned v4 = __ballot_sync(v2, v0 > 0x4000) & v2;
        out[t * 8] = v3 + v4;
    }
    unsigned v5 = __reduce_add_sync(3u << (t & 2), v0);
    out[t * 8 + 1] = v5;
    s0[t] = v0;
    __syncwarp(0xf);
    out[t * 8 + 2] = s0[t ^ 1];
    int v6 = __syncthreads_count(v1);
    int v7 = __syncthreads_and(v1) != 0;
    out[t * 8 + 3] = (unsigned)(v6 + v7);
    warp_add_u32(&out[(v0 & 1) * 8 + 4], v0);
    ullong v8 = (ullong)v0 * 0x123456789abcdefULL;
    out[t * 8 + 5] = (unsigned)int128_binary_u64(v8, v8, v8);
    out[t * 8 + 6] = (unsigned)half_binary_u16((ushort)v0, 0x4200);
    out[t * 8 + 7] = __float_as_uint(from_half_u16((ushort)v0));
}
