// block: 1
// in: 0 0 0 0
// expect: 0
__device__ unsigned sub_borrow_u32_asm(unsigned a, unsigned b, unsigned c, unsigned d) { unsigned r; asm("{ .reg .b32 low; sub.cc.u32 low, %1, %2; subc.u32 %0, %3, %4; }" : "=r"(r) : "r"(a), "r"(b), "r"(c), "r"(d)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = sub_borrow_u32_asm(__umulhi(in[t * 4], in[t * 4]), in[t * 4 + 1], in[t * 4 + 2], in[t * 4 + 3]);
}
