// block: 1
// in: 0 0 1 3e520de5 35be5df e8bf310b e8bf30fc fffffffd
// expect: 1
__device__ int logic_or_i32_asm(int a, int b) { int r; asm("{ .reg .pred p; setp.ne.s32 p, %1, 0; setp.ne.or.s32 p, %2, 0, p; selp.s32 %0, 1, 0, p; }" : "=r"(r) : "r"(a), "r"(b)); return r; }
__device__ unsigned safe_div_u32(unsigned a, unsigned b) { return b == 0 ? a : a / b; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ unsigned s0;
    unsigned t = threadIdx.x;
    int v1 = logic_or_i32_asm((int)in[t * 8], (int)in[t * 8 + 1]);
    int v0 = (int)in[t * 8 + 2];
    s0 = safe_div_u32(in[t * 8 + 3], in[t * 8 + 4]);
    v0 = logic_or_i32_asm(v0, v1);
    s0 = safe_div_u32(safe_div_u32(in[t * 8 + 5], in[t * 8 + 4]), in[t * 8 + 4]);
    s0 = safe_div_u32(in[t * 8 + 6] + (in[t * 8 + 7] + s0), in[t * 8 + 4]);
    v0 = logic_or_i32_asm(v0, v1);
    out[t] = (unsigned)v0;
}
