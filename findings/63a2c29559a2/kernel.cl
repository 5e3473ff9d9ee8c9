// block: 1
// in: 1 1
// expect: 1
kernel void k(global const uint *in, global uint *out) {
    local uint s0;
    uint t = get_local_id(0);
    s0 = in[t * 2];
    uint v0 = atomic_add(&s0, 1u);
    out[t] = v0;
    s0 = in[t * 2 + 1];
}
