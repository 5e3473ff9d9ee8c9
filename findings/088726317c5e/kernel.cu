// block: 1
// in: 0 0
// expect: 0
__device__ unsigned abs_i32(int a) { return a < 0 ? 0u - (unsigned)a : (unsigned)a; }
__device__ unsigned abs_diff_i32(int a, int b) { return a > b ? (unsigned)a - (unsigned)b : (unsigned)b - (unsigned)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    int v0 = (int)in[t * 2];
    unsigned v1 = abs_i32(v0);
    if ((int)abs_diff_i32(0u - (unsigned)(int)abs_i32(v0), -0x5ffa6411) <= 0x5ffa640d)
        v1 = 0x7fffffff + in[t * 2 + 1];
    out[t] = v1;
}
