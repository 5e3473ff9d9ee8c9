// in: 13 2 0 4
// expect: 0
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = __funnelshift_l(in[0] ^ in[1], in[2], in[3]);
}
