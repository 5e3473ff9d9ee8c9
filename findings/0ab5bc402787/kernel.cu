// block: 1
// in: 0 7
// expect: 80000000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    for (unsigned i0 = 1; i0 <= 1; i0 = in[t * 2 + 1])
        out[t] = __float_as_uint(__uint_as_float(__float_as_uint(-(__uint_as_float(in[t * 2]) >= 0.0f ? 0.0f : 1.0f))));
}
