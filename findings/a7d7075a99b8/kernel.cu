// block: 1
// in: 1 0
// expect: ffffffff
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    int v0 = (int)in[t * 2];
    out[t] = (unsigned)min(min(-v0, (int)in[t * 2 + 1]), v0);
}
