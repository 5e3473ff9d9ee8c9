// block: 1
// in: 411e736b 2 ffffffff 80000000
// expect: 7fffffff
typedef long long llong;
typedef unsigned long long ullong;

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    llong v0 = (llong)((ullong)in[t * 4] << 32);
    for (int i0 = 0; i0 < (int)in[1]; i0++)
        v0 = min(max((llong)in[t * 4 + 2], (llong)in[t * 4 + 3]), v0 + (llong)(int)((unsigned)i0 + 0x7fffffffu));
    out[t] = (unsigned)v0;
}
