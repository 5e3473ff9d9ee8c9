// block: 16
// in: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 1 2 3 4 5 6 7 8 9 a b c d e f
__attribute__((noinline)) uint f0(void) {
    uint t = get_local_id(0);
    return t;
}

__attribute__((noinline)) uint f1(void) {
    uint v0 = f0();
    if (v0 == 0x67efd50e) {
        for (;;) {
        }
    }
    return v0;
}

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint v0 = f1();
    out[t] = v0;
}
