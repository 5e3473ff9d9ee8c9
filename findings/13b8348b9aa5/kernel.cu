// block: 1
// in: 9888d805 9888d806 80000000
// expect: 9888d807
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = max(~in[t * 3], max(in[t * 3 + 1] + 1, in[t * 3 + 2] + 1));
}
