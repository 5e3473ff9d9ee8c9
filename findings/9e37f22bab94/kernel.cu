// block: 1
// in: 1
// expect: 0
__device__ unsigned neg_u32_asm(unsigned a) { unsigned r; asm("sub.u32 %0, 0, %1;" : "=r"(r) : "r"(a)); return r; }
__device__ unsigned rotl_u32(unsigned a, unsigned b) { return __funnelshift_l(a, a, b); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = rotl_u32(neg_u32_asm(in[t]), 1) + 1;
}
