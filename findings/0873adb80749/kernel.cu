// block: 1
// in: 0
// expect: 1
__device__ short max_i16_asm(short a, short b) { short r; asm("max.s16 %0, %1, %2;" : "=h"(r) : "h"(a), "h"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(max_i16_asm((short)in[t], 1) == 1);
}
