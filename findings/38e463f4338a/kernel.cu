// block: 1
// in: 0 0
// expect: 0
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(short)__vsub2(in[t * 2], in[t * 2 + 1]);
}
