// block: 1
// in: b7f8cf60 0
// expect: ff00
typedef unsigned short ushort;
__device__ unsigned prmt_u32_asm(unsigned a, unsigned b, unsigned c) { unsigned r; asm("prmt.b32 %0, %1, %2, %3;" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(ushort)prmt_u32_asm(in[t * 2], in[t * 2 + 1], 0x3eaf);
}
