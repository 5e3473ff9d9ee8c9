// in: 1 2
// expect: c0000000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = __brev(in[0] + in[1]);
}
