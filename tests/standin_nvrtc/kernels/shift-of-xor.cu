// in: 0 80000000 1 0
// expect: ffffffff
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = (((const long long *)in)[0] ^ ((const long long *)in)[1]) >> (in[2] + 62);
}
