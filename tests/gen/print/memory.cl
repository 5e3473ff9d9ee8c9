// block: 2
// in: 1 2 3 4 fffffffb 6 7 80000008
// expect: b 1 1 2 6 1 0 ff 80000111 7ffffffe 7ffffffe fffffffc 100 fb 1 5
typedef struct {
    uchar m0;
    long m1;
} S0;

typedef struct __attribute__((aligned(16))) {
    ushort m0[4];
    char m1;
} S1;

typedef struct {
    S1 m0;
    int3 m1;
} S2;

typedef union {
    uint4 m0;
    uchar m1[16];
} U3;

S0 f0(uchar x0) {
    return (S0){x0, (long)(uchar)-x0};
}

void f1(S1 *p0, S0 x0) {
    p0->m0[1] += (ushort)x0.m0;
}

uint f2(const S2 *p0) {
    return (uint)p0->m0.m0[1] + (uint)p0->m1.z;
}

ushort f3(ushort *restrict p0) {
    return *p0 + p0[1];
}

uint f4(uint x0, global const uint *p0) {
    return x0 + p0[1];
}

__attribute__((noinline)) void f5(void) {
}

kernel void k(global const uint *restrict in, global uint *restrict out) {
    uint t = get_local_id(0);
    S2 r2;
    U3 a0[2];
    S0 r0 = f0((uchar)in[t * 4]);
    S2 r1 = (S2){{{1, 2, 3, 4}, -1}, convert_int3(vload3(0, &in[t * 4 + 1]))};
    f1(&r1.m0, r0);
    r2 = r1;
    uint v0 = f2(&r2);
    ushort *p0 = &r2.m0.m0[0];
    p0 = &p0[1];
    ushort v1 = f3(p0);
    v0 = f4(v0, &in[t * 4]);
    f5();
    a0[t].m0 = vload4(0, &in[t * 4]);
    a0[t].m0.wx = a0[t].m0.xy;
    uint4 v2 = a0[t].m0 + (uint4)(v0, 1, 1, 1);
    v2.zy = mul_hi(v2.ww, (uint2)(0x80000000u));
    vstore4(v2, 0, &out[t * 8]);
    out[t * 8 + 4] = (uint)v1;
    out[t * 8 + 5] = (uint)a0[t].m1[12];
    out[t * 8 + 6] = (uint)((uchar *)&v0)[1];
    out[t * 8 + 7] = (uint)r0.m1;
}
