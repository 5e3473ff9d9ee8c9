// block: 1
// in: 0 0
// expect: 0
__device__ unsigned relate_to_mask_u32_asm(unsigned a, unsigned b, int c) { unsigned r; asm("{ .reg .pred c; .reg .b32 r; setp.ne.s32 c, %3, 0; set.le.and.u32.u32 r, %1, %2, c; mov.b32 %0, r; }" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = relate_to_mask_u32_asm((unsigned)(in[t * 2] > 1), 0, (int)in[t * 2 + 1]);
}
