// block: 1
// in: 0 1
// expect: 1
__device__ int pick_i32_asm(int a, int b, int c) { int r; asm("slct.s32.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)pick_i32_asm((int)in[t * 2], (int)in[t * 2 + 1], (-0x7fffffff - 1));
}
