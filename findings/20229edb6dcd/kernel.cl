// block: 2
// in: 1 53 1 2 53 2
// expect: 1 2
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint v0;
    uint v1 = in[t * 3];
    do {
        v1++;
        v0 = in[t * 3 + 2];
    } while (v1 < in[1]);
    out[t] = v0;
}
