// block: 1
// in: 0
// expect: 0
typedef struct {
    uint m0;
} S0;

uint f0(S0 x0, S0 *p0) {
    p0->m0 = 1;
    return x0.m0;
}

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    S0 r0 = (S0){in[t]};
    uint v0 = f0(r0, &r0);
    out[t] = v0;
}
