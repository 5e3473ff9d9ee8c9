// block: 1
// in: 0
// expect: 1c7f
typedef unsigned short ushort;

__constant__ ushort c0[4] = {0x8000, 0x1c7f, 0xfffe, 0xfff};

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = __vmaxu2((unsigned)c0[1], in[t]);
}
