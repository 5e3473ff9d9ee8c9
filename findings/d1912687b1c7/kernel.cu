// block: 1
// in: 80fffffc 0
// expect: 1
typedef long long llong;
__device__ llong convert_u32_i64_asm(unsigned a) { llong r; asm("cvt.s64.u32 %0, %1;" : "=l"(r) : "r"(a)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(((convert_u32_i64_asm(in[t * 2]) << 1) + (llong)in[t * 2 + 1]) >> 32);
}
