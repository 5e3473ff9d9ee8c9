// block: 1
// in: 8f9dcb60 47cf85b0 0 1 0 0
// expect: 47cf85b0
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    int v1 = (int)in[t * 6];
    unsigned v0 = in[t * 6 + 1];
    while ((int)in[t * 6 + 2]) {
    }
    unsigned v2 = in[t * 6 + 3] & 15;
    for (int i0 = 0; i0 < (int)v2; i0++) {
        if (-(v1 >= i0))
            v0 = in[t * 6 + 4];
    }
    while ((int)in[t * 6 + 5]) {
    }
    out[t] = v0;
}
