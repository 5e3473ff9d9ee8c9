// block: 1
// in: cca91202 71c1dd0a 5 0 71c3dd09 38c cd 2 ffffe002
// expect: 71c45d0a
__device__ int gt_u32_asm(unsigned a, unsigned b) { int r; asm("{ .reg .pred p; setp.gt.u32 p, %1, %2; selp.s32 %0, 1, 0, p; }" : "=r"(r) : "r"(a), "r"(b)); return r; }
__device__ int logic_and_i32_asm(int a, int b) { int r; asm("{ .reg .pred p; setp.ne.s32 p, %1, 0; setp.ne.and.s32 p, %2, 0, p; selp.s32 %0, 1, 0, p; }" : "=r"(r) : "r"(a), "r"(b)); return r; }
__device__ unsigned add_if_u32_asm(int a, unsigned b, unsigned c) { unsigned r; asm("{ .reg .pred p; .reg .b32 r; setp.ne.s32 p, %1, 0; mov.b32 r, %2; @p add.u32 r, r, %3; mov.b32 %0, r; }" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    unsigned a0[2];
    unsigned v0 = in[0];
    a0[1] = in[t * 9 + 1];
    unsigned v1 = in[t * 9 + 2];
    for (unsigned i0 = 0; i0 < v1; i0++) {
        a0[in[t * 9 + 3]] = in[t * 9 + 4] + add_if_u32_asm(logic_and_i32_asm(gt_u32_asm(in[t * 9 + 5], in[t * 9 + 6]), 0x7f <= in[t * 9 + 6]), 0x7fff, in[t * 9 + 7]);
        if (v0)
            a0[1] += in[t * 9 + 8];
    }
    out[t] = a0[0];
}
