// block: 1
// in: ffffff84
// expect: 0
__device__ unsigned video_merge_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("vmin.u32.u32.s32.sat %0.b0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = video_merge_u32_asm(1, in[t], 1);
}
