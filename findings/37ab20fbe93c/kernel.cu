// block: 1
// in: 80000000
// expect: 2000000
__device__ unsigned video_mad_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("vmad.u32.u32.u32.shr7 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = video_mad_u32_asm(1, in[t], in[t]);
}
