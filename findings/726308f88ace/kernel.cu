// block: 1
// options: --fmad=false
// in: ffffc755 5f800000 ffffffff f8200116
// expect: 0
__device__ unsigned safe_convert_f32_u32(float a) { return a != a ? 0 : a <= (float)0u ? 0u : a >= (float)0xffffffffu ? 0xffffffffu : (unsigned)a; }
__device__ unsigned mad24_u32(unsigned a, unsigned b, unsigned c) { return (unsigned)((unsigned)((unsigned)(a << 8) >> 8) * (unsigned)((unsigned)(b << 8) >> 8) + c); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    float v0 = (float)in[t * 4] / __uint_as_float(in[t * 4 + 1]);
    out[t] = mad24_u32((unsigned)__uint_as_float((unsigned)(0xfffffff0u <= in[t * 4 + 2])), in[t * 4 + 3], safe_convert_f32_u32(v0));
}
