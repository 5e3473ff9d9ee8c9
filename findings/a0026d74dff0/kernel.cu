// block: 1
// in: 47000000 f0000
// expect: 0
typedef unsigned long long ullong;
__device__ ullong safe_convert_f32_u64(float a) { return a != a ? 0 : a <= (float)0ULL ? 0ULL : a >= (float)0xffffffffffffffffULL ? 0xffffffffffffffffULL : (ullong)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    float v0 = __uint_as_float(in[t * 2]);
    ullong v1 = safe_convert_f32_u64(v0) << 8;
    out[t] = (unsigned)min(max((ullong)in[t * 2 + 1], (ullong)in[t * 2 + 1] << 32), v1 - ((safe_convert_f32_u64(v0) >> 42) + (safe_convert_f32_u64(v0) << 22)));
}
