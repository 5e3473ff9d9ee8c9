// block: 1
// in: 2c83 a64afe03 0 2
// expect: 0 2c83
typedef union {
    uint m0[2];
    ushort m1[4];
} U0;

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    U0 r0;
    r0.m1[3] = (ushort)in[t * 4];
    uint v0 = (uint)r0.m1[in[t * 4 + 1] & 7];
    r0.m0[1] = in[t * 4 + 2];
    for (char i0 = 0; i0 != (char)in[3]; i0++) {
    }
    out[t * 2] = (uint)r0.m1[in[t * 4 + 1] & 7];
    out[t * 2 + 1] = v0;
}
