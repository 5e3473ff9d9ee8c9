// block: 16
// in: 3 0 5 1 0 3 3 0 5 1 0 3 1 0 3 3 0 5 1 0 3 1 0 3 4 0 5 1 0 3 1 0 3 1 0 3 3 0 5 3 0 5 3
// in: 0 5 1 0 3
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
__attribute__((noinline)) uint f0(uint3 x0) {
    return 0 + x0.x;
}

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    for (uint i0 = 1; i0 <= in[t * 3]; i0 = in[t * 3 + 2]) {
        uint v0 = f0((uint3)(in[t * 3 + 1], in[t * 3 + 1], in[t * 3 + 1]));
        out[t] = v0;
    }
}
