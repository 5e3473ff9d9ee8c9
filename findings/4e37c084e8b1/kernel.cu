// block: 1
// in: 1 1 0
// expect: 10000
__device__ unsigned video_merge_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("vmin.u32.u32.u32 %0.h1, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = video_merge_u32_asm(in[t * 3], in[t * 3 + 1], in[t * 3 + 2]);
}
