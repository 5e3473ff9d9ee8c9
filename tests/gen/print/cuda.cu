// block: 4
// in: 1 80 fffe 7fffffff
// expect: ff81 fffffff4 a 0 7fffffff 3 ff81 fffffff4 301 ffffff81 7fffffff 82 7fffff01 fffffff4
// expect: 5f5 3 7fffffff fff4 7fffff01 fffffff4 8f8 ffff8003 7fffffff 7ffffffc
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 6
__device__ unsigned dp4a(unsigned a, unsigned b, unsigned c) { asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b)); return c; }
#define __dp4a dp4a
__device__ int dp2a_hi(int a, int b, int c) { asm("dp2a.hi.s32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b)); return c; }
#define __dp2a_hi dp2a_hi
#endif
typedef unsigned long long ullong;
__device__ unsigned lop3_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("lop3.b32 %0, %1, %2, %3, 150;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }
__device__ short neg_i16_asm(short a) { short r; asm("neg.s16 %0, %1;" : "=h"(r) : "h"(a)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ ullong s0;
    unsigned t = threadIdx.x;
    unsigned v0 = in[t];
    unsigned v1 = __shfl_xor_sync(0xf, v0, 1, 2);
    out[t * 6] = lop3_u32_asm(v1, v0, 0xff00);
    v1 = __ballot_sync(0xf, v0 > 128);
    out[t * 6 + 1] = (unsigned)neg_i16_asm((short)v1);
    int v2 = __any_sync(0xf, v0 == 1) != 0;
    v1 = __match_any_sync(0xf, v0 & 1);
    out[t * 6 + 2] = __dp4a(v1, v0, (unsigned)v2);
    out[t * 6 + 3] = (unsigned)__dp2a_hi((int)v0, -1, v2);
    if (t == 0)
        s0 = 0;
    __syncthreads();
    atomicMax(&s0, (ullong)v0);
    __syncthreads();
    out[t * 6 + 4] = (unsigned)s0;
    unsigned i0 = 2;
    if (v0 < 256)
        goto L7;
    for (i0 = 0; i0 < 3; i0++) {
        v0 = __vaddss2(v0, v0);
        L7:;
        v0 += i0;
    }
    out[t * 6 + 5] = v0;
}
