// block: 48
// in: ffffffff 0 3 102 3 8 3ff 1 8 fe000102 1 9 0 2 8 102 8 a f 3 8 ff000102 1 b 80000000 4
// in: 6 102 6 c 0 5 8 102 8 d 0 6 1 2000102 1 e 94504b8b 7 1 102 1 f 0 8 1 4a000102 1 10 0 9
// in: 4 102 4 11 1000 a 5 102 5 12 0 b 5 40000102 1 13 ffffffff c 2 fd000102 1 14 ffffffff d
// in: 1 102 1 15 0 e 8 102 8 16 110003 f 6 6e000102 1 17 0 10 4 102 4 18 8 11 1 102 1 19 7fff0000
// in: 12 1 e0000102 1 1a 0 13 1 2000102 1 1b 0 14 3 33000102 1 1c 7ffff 15 3 102 3 1d 0 16 1
// in: 102 1 1e fffffffe 17 2 102 2 1f 0 18 1 102 1 20 0 19 7 102 7 21 ffffffff 1a 4 102 4 22
// in: fffffff0 1b 4 102 4 23 0 1c 3 102 3 24 80000000 1d 8 102 8 25 0 1e 4 fe000102 1 26 0 1f
// in: 1 102 1 27 1ffff 20 1 102 1 28 0 21 2 102 2 29 0 22 2 4000102 1 2a daa6f1a7 23 2 b3000102
// in: 1 2b 20000000 24 1 102 1 2c 0 25 5 2000102 1 2d ffffffff 26 2 ff000102 1 2e ffffffff 27
// in: 4 102 4 2f ffffffff 28 4 102 4 0 ffffffff 29 7 102 7 1 0 2a 1 4000102 1 2 0 2b 1 80000102
// in: 1 3 ffffe000 2c 8 102 8 4 1fff 2d 7 fc000102 1 5 307fc81 2e 3 102 3 6 0 2f 1 78000102
// in: 1 7
// expect: 0 0 1000 0 0 ffffffff 0 0 0 8 0 0 0 7ffff 0 fffffffe 0 0 ffffffff fffffff0 0 80000000
// expect: 0 0 1ffff 0 0 0 20000000 0 0 ffffffff ffffffff ffffffff 0 0 ffffe000 0 307fc81 0 ffffffff
// expect: 0 0 0 80000000 0 0 94504b8b
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ unsigned s0[48];
    unsigned t = threadIdx.x;
    unsigned v0 = in[t * 6];
    s0[in[t * 6 + 1]] = 0;
    unsigned i0 = 0;
    if (in[t * 6 + 1])
        goto L1;
    for (; i0 < in[t * 6 + 2]; i0 = in[t * 6 + 4]) {
        L1:;
        if (in[t * 6 + 3] > 258) {
            v0 = s0[t];
            break;
        }
    }
    s0[in[t * 6 + 1]] = v0;
    __syncthreads();
    out[t] = s0[in[t * 6 + 5]];
}
