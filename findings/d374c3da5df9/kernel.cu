// block: 1
// in: 0 80000000
// expect: 80000000
__device__ int add_sat_i32_asm(int a, int b) { int r; asm("add.sat.s32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)add_sat_i32_asm((int)in[t * 2], 0u - (unsigned)(int)in[t * 2 + 1]);
}
