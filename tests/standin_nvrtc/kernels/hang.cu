// in: 1 2 80000000
// expect: fffffffe
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = __mulhi(in[0] ^ in[1], in[2]);
}
