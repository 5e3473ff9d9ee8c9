// block: 4
// in: 0 1 1 0 0 2 2 0 0 3 3 0 0 4 4 0
// expect: 0 2 2 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint v0 = in[t * 4];
    uint v1 = in[t * 4 + 1];
    if (in[t * 4 + 2]) {
        if (in[t * 4 + 3]) {
        } else {
            v1 = (v0 & 0x7ffffffd) + (v1 & 0x80000002u);
        }
    }
    out[t] = v1;
}
