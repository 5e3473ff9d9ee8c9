// block: 1
// in: 0 0
// expect: 0
__device__ unsigned and_u32_asm(unsigned a, unsigned b) { unsigned r; asm("lop3.b32 %0, %1, %2, 0, 0xc0;" : "=r"(r) : "r"(a), "r"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    if (and_u32_asm(in[t * 2], 1))
        out[t] = in[t * 2 + 1];
}
