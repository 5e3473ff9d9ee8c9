// block: 1
// in: 0 1 1 0 1
// expect: 0 0
typedef signed char schar;
__device__ unsigned relate_to_mask_i32_asm(int a, int b, int c) { unsigned r; asm("{ .reg .pred c; .reg .b32 r; setp.ne.s32 c, %3, 0; set.lt.and.f32.s32 r, %1, %2, c; mov.b32 %0, r; }" : "=r"(r) : "r"(a), "r"(b), "r"(c)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t * 2] = (unsigned)(schar)relate_to_mask_i32_asm((int)in[t * 5], (int)in[t * 5 + 1], (int)in[t * 5 + 2]);
    out[t * 2 + 1] = __float_as_uint(__fdiv_rz(__uint_as_float(in[t * 5 + 3]), __uint_as_float(in[t * 5 + 4])));
}
