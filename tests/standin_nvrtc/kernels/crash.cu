// in: 9 2 4
// expect: 3
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = (in[0] - in[1]) % in[2];
}
