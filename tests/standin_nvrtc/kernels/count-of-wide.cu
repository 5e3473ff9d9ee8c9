// in: 1 3
// expect: 3
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = __popcll((unsigned long long)in[1] << 32 | in[0]);
}
