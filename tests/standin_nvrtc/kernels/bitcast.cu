// A float constant kept or cleared by a mask.
// in: ffffffff
// expect: 40400000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = __float_as_int(__int_as_float(in[0] & __float_as_int(3.0f)));
}
