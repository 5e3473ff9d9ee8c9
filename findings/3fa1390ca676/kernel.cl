// block: 1
// in: 0
// expect: 15
typedef struct {
    uint m0;
} S0;

S0 f0(S0 x0) {
    x0.m0 = 1;
    return x0;
}

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    S0 r1 = (S0){21};
    S0 r0 = f0(r1);
    r0.m0 = r1.m0;
    out[t] = r0.m0;
}
