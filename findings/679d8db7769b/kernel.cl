// block: 1
// in: 0
// expect: 0
typedef struct {
    uint m0;
} S0;

uint f0(S0 *p0, S0 x0, local uint *p1) {
    uint t = get_local_id(0);
    *p1 = 0;
    x0 = p0[t];
    return x0.m0;
}

kernel void k(global const uint *in, global uint *out) {
    local uint s0;
    S0 r0 = (S0){1};
    uint v0 = f0(&r0, r0, &s0);
}
