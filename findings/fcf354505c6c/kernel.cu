// block: 1
// in: 80000000
// expect: 4f000000
__device__ unsigned abs_i32(int a) { return a < 0 ? 0u - (unsigned)a : (unsigned)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = __float_as_uint((float)abs_i32((int)in[t]));
}
