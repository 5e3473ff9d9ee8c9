// in: fffffff0 4
// expect: bf800000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = __float_as_uint((float)((int)in[0] >> in[1]));
}
