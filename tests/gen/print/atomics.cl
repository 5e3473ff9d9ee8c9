// block: 4
// in: 3 5 6 fffffff9
// expect: 3 9 7 5 9 0 4 7 5 9 7 5 10 0 4 7 6 1 13b0 fffffff9 12 2 4 7 fffffff9 9 0 fffffff9
// expect: ffffffec 7 4 7
int cas_sub_i32(local int *p, int a) { int old, seen = 0; do { old = seen; seen = atomic_cmpxchg(p, old, (int)((uint)old - a)); } while (seen != old); return old; }
void tally_add_i32(local int *p, int a, local int *tally) { int old = atomic_add(p, a); atomic_xor(tally, old ^ ((int)((uint)old + a))); }
int cas_mul_i32(local int *p, int a) { int old, seen = 0; do { old = seen; seen = atomic_cmpxchg(p, old, (int)((uint)old * a)); } while (seen != old); return old; }
void tally_swap_u32(global uint *p, uint a, uint b, global uint *tally) { uint old = atomic_cmpxchg(p, b, a); atomic_xor(tally, old ^ (old == b ? a : old)); }
void tally_max_u32(global uint *p, uint a, global uint *tally) { uint old, seen = 0; do { old = seen; seen = atomic_cmpxchg(p, old, a > old ? a : old); } while (seen != old); atomic_xor(tally, old ^ (a > old ? a : old)); }

uint f0(uint x0) {
    if (x0 == 1000) {
        printf("bad %u %d %lu\n", x0, (int)(char)x0, (ulong)x0);
        for (;;) {
        }
    }
    return x0;
}

kernel void k(global const uint *in, global uint *out) {
    local int s0[4];
    uint t = get_local_id(0);
    uint v3;
    uint v0 = f0(in[t]);
    s0[t] = (int)v0;
    int v1 = atomic_xchg(&s0[t], 9);
    out[t * 8] = (uint)v1;
    v1 = atomic_cmpxchg(&s0[t], 7 + (int)t, 1);
    v1 = cas_sub_i32(&s0[t], v1);
    out[t * 8 + 1] = (uint)v1;
    barrier(CLK_LOCAL_MEM_FENCE);
    tally_add_i32(&s0[0], (int)v0, &s0[1]);
    cas_mul_i32(&s0[2], (int)v0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t * 8 + 2] = (uint)s0[t];
    tally_swap_u32(&out[3], 5u, 0u, &out[11]);
    tally_max_u32(&out[19], v0, &out[27]);
    bool v2 = (int)(v0 & 1);
    v2 = v2 ^ (v0 < 4);
    out[t * 8 + 4] = (v3 = v0 * 3) + (uint)min((int)v2, 1);
    if ((v3 = v3 + 1, v3 > 17)) {
        out[t * 8 + 5] = (v3 = 7, v2 ? v3 : 2);
    }
    out[t * 8 + 6] = (v3 = 2, v3 * v3);
    v3 = 7;
    out[t * 8 + v3] = v3;
}
