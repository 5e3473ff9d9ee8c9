// block: 1
// in: 0 0 0
// expect: 2
typedef unsigned short ushort;
__device__ ushort f16_binary_u16_asm(ushort a, ushort b) { ushort r; asm("{ .reg .b16 x, y; mov.b16 x, %1; mov.b16 y, %2; add.rn.f16 %0, x, y; }" : "=h"(r) : "h"(a), "h"(b)); return r; }
__device__ ushort safe_f16_extreme_u16_asm(ushort a, ushort b) { ushort r; asm("{ .reg .b16 r, z; { .reg .b16 x, y; mov.b16 x, %1; mov.b16 y, %2; max.f16 r, x, y; } mov.b16 z, 0x7c00; min.f16 %0, r, z; }" : "=h"(r) : "h"(a), "h"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (in[t * 3] ^ (unsigned)f16_binary_u16_asm((ushort)in[t * 3 + 1], 1)) + (unsigned)safe_f16_extreme_u16_asm((ushort)in[t * 3 + 2], 1);
}
