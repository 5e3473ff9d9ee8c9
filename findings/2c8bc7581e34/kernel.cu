// block: 1
// in: fe81
// expect: 7fc1
typedef signed char schar;
typedef unsigned short ushort;
__device__ unsigned shr_clamp_u32(unsigned a, unsigned b) { return b < 32 ? a >> b : a >> 31 >> 1; }

__device__ __noinline__ ushort f0(schar x0) {
    return (ushort)shr_clamp_u32((unsigned)(ushort)x0 + 1, 1);
}

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    ushort v0 = f0((schar)in[t]);
    out[t] = (unsigned)v0;
}
