// block: 1
// in: 0
// expect: 0
__device__ unsigned safe_bf16_extreme_u32_asm(unsigned a, unsigned b) { unsigned r; asm("{ .reg .b32 r, z; { .reg .b32 x, y; mov.b32 x, %1; mov.b32 y, %2; min.bf16x2 r, x, y; } mov.b32 z, 0x7f807f80; min.bf16x2 %0, r, z; }" : "=r"(r) : "r"(a), "r"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = safe_bf16_extreme_u32_asm(in[t], in[t]);
}
