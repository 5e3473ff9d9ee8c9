// block: 1
// in: 0 0 fffe0000
// expect: 0
__device__ unsigned video_set_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("vset.s32.u32.lt.min %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = video_set_u32_asm(in[t * 3], in[t * 3 + 1], in[t * 3 + 2]);
}
