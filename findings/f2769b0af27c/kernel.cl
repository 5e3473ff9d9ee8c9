// block: 128
// in: 0 0 37 3220 0 7 7ffffffe 1 1 0 0 8 ffe00000 2 2 1 0 3 0 3 80000000 2 0 1 0 4 12 0 0 1
// in: ffffffff 5 0 14 0 1 0 6 1 24 0 8 ffff8000 7 0 3 0 1 80000000 8 0 2 0 1 566fbb44 9 0 2
// in: 0 1 80000000 a 62aa11a8 1 0 1 0 b 10000 0 0 1 0 c 2 1 0 3 ffffff00 d 2 fffffffd 0 6 0
// in: e 29 0 0 5 ffffffff f ffffff00 0 0 1 0 10 ffffffff 3a 0 5 80000000 11 100 ffffffff 0 1
// in: ffffffff 12 1 fffffffe 0 6 0 13 1 ffff8e49 0 5 a7e39ab5 14 eb135a6e 3ffe 0 8 0 15 0 2a
// in: 0 1 ffffffff 16 ffff8000 1b 0 1 0 17 1 ffff8000 0 6 80000000 18 14c0a315 0 0 6 0 19 ffffffff
// in: ffffff7e 0 7 2fffc 1a f0000000 ffffb9c8 0 1 0 1b 80000000 ffff9d33 0 1 ffffffff 1c ffff8000
// in: fffffffc 0 1 ffffffff 1d 0 ffff8000 0 1 f1e42d9e 1e 3ffff ffffffff 0 5 8000 1f 17ffffd
// in: fffffffc 0 4 fffffffe 20 cc42facb 1 0 1 ff7865f6 21 d3a546f6 0 0 1 80000000 22 2 1 0 7
// in: fffc0000 23 0 fffffffe 0 1 0 24 100002 0 0 6 1f2400b6 25 ffffffff 0 0 4 ffffffff 26 ffffffc0
// in: 0 0 1 8000000 27 2eb8e158 0 0 5 0 28 1 ffffae2f 0 1 ffffffff 29 80000000 0 0 1 808081fc
// in: 2a fffffffc fffffffd 0 1 2000000 2b 0 fffffffe 0 1 0 2c 7bd743bb fffff000 0 5 7ff 2d 2
// in: 7 0 5 380000 2e 3 0 0 7 80000000 2f fffffffc ffffffff 0 1 ffffffff 30 0 0 0 1 0 31 3 ffffffff
// in: 0 7 fffffffe 32 56ee7fff 0 0 4 0 33 1 0 0 2 ffffffff 34 ffffffff 2 0 8 efb95cc2 35 fffffffd
// in: 2 0 5 0 36 0 fffffffc 0 1 4e00080 37 0 3 0 1 8506007f 38 1 ffffffff 0 7 e3472a01 39 1ffffff
// in: 10ad 0 4 ffffffff 3a ffff 1502 0 6 ffffffff 3b fffffc00 ffffffff 0 1 fc000000 3c 3 fffffffe
// in: 0 1 ffffffff 3d ffffffff ffffffff 0 2 0 3e 0 0 0 1 0 3f 1 ffffffff 0 3 90029238 40 3 ffffffff
// in: 0 6 0 41 440a2470 fffff18e 0 1 0 42 c27e178 31 0 1 ffffffff 43 ffff0000 2 0 1 8000fffc
// in: 44 fffffffc 0 0 5 3edc9b17 45 284ff2d 261a 0 7 ffffff 46 2ff1e9f 0 0 5 805b4080 47 c0000000
// in: 1 0 1 0 48 80 fffffffe 0 1 0 49 ffffffff 73c7 0 7 80000000 4a 0 ffffffff 0 1 ffffffff
// in: 4b 1ffff ffffd626 0 3 ffffffc0 4c 2 0 0 3 0 4d 8000 ffffffff 0 1 0 4e ffffffff 29 0 8
// in: 80000000 4f 0 2 0 1 ffffffff 50 0 0 0 1 0 51 17 ffff869e 0 2 0 52 0 0 0 1 9d6c1305 53
// in: 0 0 0 1 80000000 54 ffffffff 3 0 4 ff 55 0 fffffeff 0 1 7fffffff 56 0 ffffa814 0 1 ffffffff
// in: 57 80000001 1 0 5 fb03bafe 58 0 11 0 1 0 59 3 ffffd90a 0 4 7fe0003 5a c2fa7baa 0 0 3 3ffe5f4
// in: 5b 7ffe fffffffc 0 4 80000000 5c ffffffff ffffffff 0 2 ffffffff 5d 3f118102 0 0 5 0 5e
// in: 7fff 2 0 5 80000000 5f fcfdfe00 4000 0 1 0 60 913abe40 ffffffff 0 1 0 61 3 20fd 0 8 0
// in: 62 ffffffff 37 0 4 ffffffff 63 80000000 0 0 1 0 64 100 ffff88b4 0 1 10000 65 20000000
// in: ffffa45d 0 1 ffffffff 66 ffffffff 0 0 6 484a00c 67 787ec55a 3 0 1 80000000 68 10038 ffff8001
// in: 0 1 0 69 ffe00000 e 0 1 ffffffff 6a 2d6003bc 2c 0 5 80000000 6b 7fffffff fffffffe 0 7
// in: 4d01d656 6c fffffffd 0 0 7 4d0bebc4 6d ffffffff 1 0 7 b841ef5f 6e ffffffff 0 0 3 80000000
// in: 6f 2 ffff82ed 0 1 80 70 fffc0000 7fff 0 1 42a8001 71 5b24f1ea 0 0 2 0 72 0 0 0 1 80000000
// in: 73 210003 52 0 2 7fffffff 74 29 0 0 2 0 75 3f 1 0 5 7fffffff 76 2 0 0 4 7ffffff 77 0 0
// in: 0 1 39b7de88 78 80000000 35 0 1 0 79 1ffff 0 0 2 eb683be8 7a 80378b1 ffffb40c 0 3 ffffffff
// in: 7b f8828419 fffffffe 0 4 0 7c af7dba94 100 0 5 0 7d 0 ffffd8ce 0 1 3fffc 7e 0 2 0 1 f8000000
// in: 7f 2 0 0 4
// expect: 0 0 0 7ffffffe 0 ffe00000 0 0 0 0 0 ffffffff 0 0 0 ffff8000 0 80000000 0 566fbb44
// expect: 0 80000000 0 0 0 0 0 ffffff00 0 0 0 ffffffff 0 0 0 80000000 0 ffffffff 0 0 0 a7e39ab5
// expect: 0 0 0 ffffffff 0 0 0 80000000 0 0 0 2fffc 0 0 0 ffffffff 0 ffffffff 0 f1e42d9e 0 8000
// expect: 0 fffffffe 0 ff7865f6 0 80000000 0 fffc0000 0 0 0 1f2400b6 0 ffffffff 0 8000000 0
// expect: 0 0 ffffffff 0 808081fc 0 2000000 0 0 0 7ff 0 380000 0 80000000 0 ffffffff 0 0 0 fffffffe
// expect: 0 0 0 ffffffff 0 efb95cc2 0 0 0 4e00080 0 8506007f 0 e3472a01 0 ffffffff 0 ffffffff
// expect: 0 fc000000 0 ffffffff 0 0 0 0 0 90029238 0 0 0 0 0 ffffffff 0 8000fffc 0 3edc9b17
// expect: 0 ffffff 0 805b4080 0 0 0 0 0 80000000 0 ffffffff 0 ffffffc0 0 0 0 0 0 80000000 0
// expect: ffffffff 0 0 0 0 0 9d6c1305 0 80000000 0 ff 0 7fffffff 0 ffffffff 0 fb03bafe 0 0 0
// expect: 7fe0003 0 3ffe5f4 0 80000000 0 ffffffff 0 0 0 80000000 0 0 0 0 0 0 0 ffffffff 0 0
// expect: 0 10000 0 ffffffff 0 484a00c 0 80000000 0 0 0 ffffffff 0 80000000 0 4d01d656 0 4d0bebc4
// expect: 0 b841ef5f 0 80000000 0 80 0 42a8001 0 0 0 80000000 0 7fffffff 0 0 0 7fffffff 0 7ffffff
// expect: 0 39b7de88 0 0 0 eb683be8 0 ffffffff 0 0 0 0 0 3fffc 0 f8000000
typedef struct {
    uint m0;
} S0;

typedef struct {
    ulong m0;
    S0 m1;
} S1;

kernel void k(global const uint *in, global uint *out) {
    local S1 s0[128];
    uint t = get_local_id(0);
    ulong v0 = (ulong)in[t * 6];
    s0[in[t * 6 + 1]].m1.m0 = in[t * 6 + 2];
    switch ((int)mul_hi((short)in[t * 6 + 3], (short)0)) {
    case 2:
        out[t * 2] = (uint)mul_hi((long)s0[t].m0, (long)in[4]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i0 = 1; i0 <= in[t * 6 + 5]; i0 <<= 1) {
    }
    out[t * 2 + 1] = (uint)v0;
}
