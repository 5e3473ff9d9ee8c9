// in: 0 1 5
// expect: 5
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = min(in[0] - in[1], in[2]);
}
