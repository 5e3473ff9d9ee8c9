// block: 1
// in: 80000000 1
// expect: 0
__device__ unsigned abs_i32(int a) { return a < 0 ? 0u - (unsigned)a : (unsigned)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    if ((int)abs_i32((int)in[t * 2]) < 0) {
    } else {
        out[t] = in[t * 2 + 1];
    }
}
