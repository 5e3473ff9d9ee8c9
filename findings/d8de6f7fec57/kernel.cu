// block: 1
// in: 0 ffff8000 0 1
// expect: 1
typedef unsigned short ushort;
__device__ unsigned abs_diff_u32(unsigned a, unsigned b) { return a > b ? a - b : b - a; }
__device__ ushort abs_diff_i16(short a, short b) { return a > b ? (unsigned)a - (unsigned)b : (unsigned)b - (unsigned)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    short v0 = (short)abs_diff_i16((short)abs_diff_u32(in[t * 4], in[t * 4]), (short)in[t * 4 + 1]);
    out[t] = (int)v0 < 0 ? in[t * 4 + 3] : in[t * 4 + 2];
}
