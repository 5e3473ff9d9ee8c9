// block: 1
// in: 0 0 0
// expect: 0 1
typedef unsigned short ushort;

struct S0 {
    short m0;
    unsigned m1[2];
};

struct S1 {
    ushort m0;
    S0 m1;
};

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    S1 r0 = S1{1, {1, {in[t * 3], in[t * 3 + 1]}}};
    out[t * 2] = r0.m1.m1[in[t * 3 + 2]];
    out[t * 2 + 1] = (unsigned)r0.m1.m0;
}
