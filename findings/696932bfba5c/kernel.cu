// block: 1
// in: 1 0
// expect: 0
__device__ unsigned bitselect_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("lop3.b32 %0, %1, %2, %3, 0xd8;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = in[0] ^ bitselect_u32_asm(in[t * 2 + 1], in[0], in[0]);
}
