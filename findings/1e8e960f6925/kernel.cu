// block: 1
// in: 0 83ffff97 1 ffffff6c
// expect: ffffff6c
struct S0 {
    unsigned m0;
    unsigned m1;
};

extern "C" __global__ void k(const unsigned *__restrict__ in, unsigned *__restrict__ out) {
    unsigned t = threadIdx.x;
    S0 r0;
    S0 r1;
    unsigned *p0 = &r1.m1;
    if (in[t * 4])
        p0 = &r0.m1;
    *p0 = in[t * 4 + 1];
    if (in[t * 4 + 2])
        p0 = &r0.m1;
    *p0 = in[t * 4 + 3];
    out[t] = r0.m1;
}
