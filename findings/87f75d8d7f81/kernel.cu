// block: 1
// in: a3 7bf0572b
// expect: 6df225
typedef long long llong;

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(((llong)(int)((unsigned)(int)in[t * 2] * (unsigned)(int)in[t * 2 + 1] + 0x83eaa5fbu) * 0xfffffe) >> 32);
}
