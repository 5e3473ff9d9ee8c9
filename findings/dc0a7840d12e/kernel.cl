// block: 1
// in: 1 0 0
// expect: 1 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t * 2] = (uint)((int)in[t * 3] ? 1 : (char)in[t * 3 + 1]);
    out[t * 2 + 1] = in[t * 3 + 2];
}
