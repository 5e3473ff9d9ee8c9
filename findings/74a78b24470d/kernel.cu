// block: 2
// in: 10 2 fffffff9 1 f 12 51800000 f 0 42450000 0 80000002 2 75 0 f 184 51800000 f 0 47000000
// in: 0
// expect: fffffffb 0
__device__ int safe_convert_f32_i32(float a) { return a != a ? 0 : a <= (float)(-0x7fffffff - 1) ? (-0x7fffffff - 1) : a >= (float)0x7fffffff ? 0x7fffffff : (int)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    int v1;
    unsigned a0[2];
    unsigned v0 = in[t * 11];
    for (unsigned i0 = 1; i0 <= in[1]; i0 <<= 1) {
        v0 = in[t * 11 + 2] + v0;
        unsigned i1 = 0;
        if (in[t * 11 + 3])
            goto L1;
        for (; i1 < in[4]; i1 = in[7]) {
            a0[t] = in[t * 11 + 5];
            L1:;
            v1 = safe_convert_f32_i32(__uint_as_float(in[t * 11 + 6]));
        }
        a0[in[t * 11 + 8]] = in[t * 11 + 2] + v0;
    }
    unsigned v2 = (unsigned)__uint_as_float(in[t * 11 + 9]) & 3;
    for (unsigned i2 = 0; i2 < v2 && v1; i2++)
        out[t] = a0[0];
    unsigned i3 = 1;
    if (in[t * 11 + 10])
        goto L2;
    for (; i3; i3 <<= 1) {
        L2:;
    }
}
