// block: 1
// in: 0
// expect: b
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = ((in[t] | 3) * (in[t] | 3)) | 3;
}
