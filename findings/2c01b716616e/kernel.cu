// block: 1
// in: df96d971
// expect: d38e61f0
typedef unsigned long long ullong;

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)((ullong)__mul24((int)in[t], (int)in[t]) >> 1);
}
