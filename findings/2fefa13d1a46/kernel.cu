// block: 8
// in: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 8 8 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0
typedef unsigned short ushort;
__device__ void tally_add_u32(unsigned *p, unsigned a, unsigned *tally) { unsigned old, seen = 0; do { old = seen; seen = atomicCAS(p, old, old + a); } while (seen != old); atomicXor(tally, old ^ (old + a)); }
__device__ ushort to_fp8x2_f32_asm(float a, float b) { ushort r; asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(r) : "f"(a), "f"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    if (in[t * 5])
        out[(unsigned)__uint_as_float(in[t * 5 + 1]) * 22] = in[t * 5 + 2];
    __syncthreads();
    tally_add_u32(&out[137], 1u, &out[136]);
    __syncthreads();
    out[t * 22 + 12] = (unsigned)to_fp8x2_f32_asm(__uint_as_float(in[t * 5 + 3]), __uint_as_float(in[t * 5 + 4]));
}

// The failure needs these:
// options: -Xnvvm=-opt=0
