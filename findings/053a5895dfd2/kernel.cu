// block: 1
// in: 0
// expect: 0
__device__ float safe_fmax_f32(float a, float b) { return a != a ? b : b != b || a == b ? a : fmaxf(a, b); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)!__float_as_uint(safe_fmax_f32(-__uint_as_float(in[t]), __uint_as_float(in[t])));
}
