// block: 1
// in: 0 80000000
// expect: 80000000
__device__ int mad_hi_sat_i32_asm(int a, int b, int c) { int r; asm("mad24.hi.sat.s32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)mad_hi_sat_i32_asm(0, (int)in[t * 2], (int)-in[t * 2 + 1]);
}
