// block: 1
// in: 0 3f fffd0100
// expect: 3f
extern "C" __global__ void k(const unsigned *__restrict__ in, unsigned *__restrict__ out) {
    __shared__ unsigned s0[2];
    __shared__ unsigned s1[2];
    unsigned t = threadIdx.x;
    s1[0] = in[t * 3];
    s0[t] = in[t * 3 + 1];
    s0[t] = (int)in[t * 3 + 2] < 0 ? s0[t] : s1[t & 63];
    __syncthreads();
    out[t] = s0[t];
}
