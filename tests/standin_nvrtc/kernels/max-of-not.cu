// in: 0 5
// expect: 5
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = max((int)~in[0], (int)in[1]);
}
