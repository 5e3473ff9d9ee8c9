// in: 3 1
// expect: 2
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ unsigned s;
    s = in[0];
    __syncthreads();
    atomicXor(&s, in[1]);
    __syncthreads();
    out[0] = s;
}
