// block: 4
// in: 1 0 0 1 1 0 0 2 1 0 0 3 1 0 0 4
// expect: 0 1 0 2 0 3 0 4
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint a0[2];
    a0[in[t * 4]] = in[t * 4 + 1];
    out[t * 2] = a0[1];
    a0[in[t * 4 + 2]] = in[t * 4 + 3];
    out[t * 2 + 1] = a0[0];
}
