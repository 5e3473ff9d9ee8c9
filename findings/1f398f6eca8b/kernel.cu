// block: 1
// in: 80000000
// expect: 0
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = __float_as_uint(ceilf(__uint_as_float(in[t]) < 0.0f ? __uint_as_float(in[t]) : 0.0f));
}
