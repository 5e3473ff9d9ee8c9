// block: 2
// in: 0 80000000 1 0
// expect: 80000000 80000000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ unsigned s0[2];
    unsigned t = threadIdx.x;
    s0[in[t * 2]] = in[t * 2 + 1];
    __syncthreads();
    atomicSub(&s0[1], in[t * 2 + 1] & 0x80000000u);
    __syncthreads();
    out[t] = s0[1];
}
