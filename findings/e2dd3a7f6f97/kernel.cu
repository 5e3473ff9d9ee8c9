// block: 1
// in: ffff9396
// expect: ffffffff
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)-(-0x3635 <= (((int)in[t] | (-0x7fffffff - 1)) >> 1));
}
