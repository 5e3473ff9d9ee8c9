// block: 1
// in: cb0dec87 0
// expect: c0700000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = __float_as_uint(copysignf(-3.75f, copysignf(__uint_as_float(in[t * 2]), __uint_as_float(in[t * 2])))) + in[t * 2 + 1];
}
