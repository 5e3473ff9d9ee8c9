// block: 1
// in: 7a5501a4
// expect: 7a5501a4
typedef unsigned char uchar;

struct S0 {
    uchar m0;
    unsigned m1;
};

union U1 {
    S0 m0;
    unsigned m1;
};

__device__ U1 f0(U1 x0) {
    return x0;
}

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    U1 r0;
    r0.m1 = in[t];
    r0 = f0(r0);
    out[t] = r0.m1;
}
