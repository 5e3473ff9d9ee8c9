// block: 32
// in: 6 0 8000000 10 2 a 3 0 f7fffffd 10 80000000 0 1 0 f800001b 10 80000000 0 7 0 78000001
// in: 10 2 a 7 0 f8003fe1 10 2 12 7 0 f8000001 10 80000000 0 3 0 c8152d6d 10 10 10 7 0 f7fffff1
// in: 10 2 1e 4 0 f8000006 10 1 1d 7 0 78000001 10 1 3 2 0 75790c4c 10 1 11 6 0 f8000008 10
// in: 2 a 7 0 f8000201 10 4 14 7 0 f7f00001 10 1 1 6 0 c9ee860 10 2 1e 7 0 f8000401 10 1 1f
// in: 7 0 f7fc0001 10 8000 0 3 0 b40fae2d 10 1000000 0 2 0 33b3d5c4 10 0 0 5 0 ae7fb26f 10 20000000
// in: 0 1 0 aab81a3b 10 1 3 7 0 78000001 10 1 1f 6 0 f8000000 10 2 1e 6 0 18000000 10 1 3 3
// in: 0 f8000005 10 8 18 4 0 f7fffffe 10 80000000 0 0 0 f8000002 10 0 0 7 0 f7f80001 10 10000000
// in: 0 0 0 f502000a 10 2 2 7 0 f8000001 10 10000 0 7 0 f7ffe001 10 1 1f 7 0 78000001 10 2 12
// expect: 0 f7fc0001 2 0 b40fae2d 80000000 0 33b3d5c4 80000000 0 ae7fb26f 2 0 aab81a3b 2 0 78000001
// expect: 80000000 0 f8000000 10 0 18000000 2 0 f8000005 1 0 f7fffffe 1 0 f8000002 1 0 f7f80001
// expect: 80000000 0 f502000a 4 0 f8000001 4 0 f7ffe001 2 0 78000001 1 0 8000000 8000 0 f7fffffd
// expect: 1000000 0 f800001b 0 0 78000001 20000000 0 f8003fe1 1 0 f8000001 1 0 c8152d6d 1 0
// expect: f7fffff1 1 0 f8000006 2 0 78000001 80000000 0 75790c4c 0 0 f8000008 10000000 0 f8000201
// expect: 1 0 f7f00001 10000 0 c9ee860 80000000 0 f8000401 1
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    unsigned v0 = __match_any_sync(0xffffffff, 0u);
    unsigned v1 = __match_any_sync(v0, in[t * 6]);
    int v2 = __all_sync(v1, (int)in[1]) != 0;
    out[t * 3] = (unsigned)(v2 - v2);
    unsigned v3 = __shfl_xor_sync(v0, in[t * 6 + 2], in[3]);
    out[t * 3 + 1] = v3;
    unsigned v4 = __shfl_xor_sync(0xffffffff, in[t * 6 + 4], in[t * 6 + 5], 4);
    out[t * 3 + 2] = v4;
}
