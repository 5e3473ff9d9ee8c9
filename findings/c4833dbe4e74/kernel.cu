// block: 1
// in: 0 1
// expect: 1
__device__ unsigned mask_lt_u32_asm(unsigned a, unsigned b) { unsigned r; asm("set.lt.u32.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(mask_lt_u32_asm(in[t * 2], in[t * 2 + 1]) != 1);
}
