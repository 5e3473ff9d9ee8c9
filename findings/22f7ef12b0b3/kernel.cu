// block: 128
// in: 0 0 0 10 1 0 0 11 2 0 0 12 3 0 0 13 4 0 0 14 5 0 0 15 6 0 0 16 7 0 0 17 8 0 0 18 9 0 0
// in: 19 a 0 0 1a b 0 0 1b c 0 0 1c d 0 0 1d e 0 0 1e f 0 0 1f 10 0 0 20 11 0 0 21 12 0 0 22
// in: 13 0 0 23 14 60 60 24 15 0 0 25 16 0 0 26 17 0 0 27 18 0 0 28 19 0 0 29 1a 60 60 2a 1b
// in: 0 0 2b 1c 0 0 2c 1d 0 0 2d 1e 0 0 2e 1f 0 0 2f 20 0 0 30 21 0 0 31 22 60 60 32 23 0 0
// in: 33 24 0 0 34 25 0 0 35 26 2800 2800 36 27 0 0 37 28 0 0 38 29 0 0 39 2a 0 0 3a 2b 0 0
// in: 3b 2c 0 0 3c 2d 0 0 3d 2e 0 0 3e 2f 0 0 3f 30 0 0 40 31 0 0 41 32 0 0 42 33 0 0 43 34
// in: 0 0 44 35 0 0 45 36 0 0 46 37 0 0 47 38 0 0 48 39 0 0 49 3a 0 0 4a 3b 0 0 4b 3c 0 0 4c
// in: 3d 0 0 4d 3e 0 0 4e 3f 0 0 4f 40 0 0 50 41 0 0 51 42 0 0 52 43 0 0 53 44 0 0 54 45 3000
// in: 3000 55 46 0 0 56 47 0 0 57 48 0 0 58 49 60 60 59 4a 0 0 5a 4b 0 0 5b 4c 0 0 5c 4d 0 0
// in: 5d 4e 0 0 5e 4f 0 0 5f 50 0 0 60 51 3000 3000 61 52 0 0 62 53 0 0 63 54 0 0 64 55 0 0
// in: 65 56 0 0 66 57 0 0 67 58 0 0 68 59 0 0 69 5a 60 60 6a 5b 0 0 6b 5c 0 0 6c 5d 0 0 6d 5e
// in: 60 60 6e 5f 0 0 6f 60 0 0 70 61 0 0 71 62 0 0 72 63 0 0 73 64 60 60 74 65 0 0 75 66 0
// in: 0 76 67 0 0 77 68 0 0 78 69 0 0 79 6a 0 0 7a 6b 0 0 7b 6c 0 0 7c 6d 0 0 7d 6e 0 0 7e 6f
// in: 0 0 7f 70 0 0 0 71 0 0 1 72 e0 e0 2 73 0 0 3 74 0 0 4 75 0 0 5 76 0 0 6 77 0 0 7 78 0
// in: 0 8 79 0 0 9 7a 0 0 a 7b 0 0 b 7c 0 0 c 7d 60 60 d 7e 0 0 e 7f 0 0 f
// expect: 0 0 0 0 c0 0 0 0 0 0 c0 0 0 0 0 0 0 0 c0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 c0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 c0 0 0 0 c0 0
// expect: 0 0 0 0 c0 0 0 0 0 0 0 0 0 0 0 0 0 0 c0 0 0 0 0 0 0 0 0 0 0 c0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0 0 0 0 0 0 0
typedef unsigned char uchar;
typedef unsigned short ushort;
__device__ ushort f16_binary_u16_asm(ushort a, ushort b) { ushort r; asm("{ .reg .b16 x, y; mov.b16 x, %1; neg.f16 y, %2; sub.rn.f16 %0, x, y; }" : "=h"(r) : "h"(a), "h"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ uchar s0[128];
    unsigned t = threadIdx.x;
    s0[in[t * 4]] = (uchar)f16_binary_u16_asm((ushort)in[t * 4 + 1], (ushort)in[t * 4 + 2]);
    __syncthreads();
    out[t] = (unsigned)s0[in[t * 4 + 3]];
}
