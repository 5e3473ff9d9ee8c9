// block: 1
// in: ffff8000
// expect: ffff8000
__device__ short neg_i16_asm(short a) { short r; asm("neg.s16 %0, %1;" : "=h"(r) : "h"(a)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)neg_i16_asm((short)in[t]);
}
