// block: 1
// in: 0 ff 11 100
// expect: 100
typedef struct {
    uchar m0;
    uint m1;
} S0;

typedef struct {
    S0 m0;
} S1;

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    S1 r0 = (S1){{(uchar)in[t * 4], in[1]}};
    S1 r1 = (S1){{(uchar)in[t * 4 + 2], in[3]}};
    r0.m0 = r1.m0;
    out[t] = r0.m0.m1;
}
