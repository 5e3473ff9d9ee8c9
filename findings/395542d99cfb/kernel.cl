// block: 1
// in: 1
// expect: 1
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)abs_diff((long)in[t], (-0x7fffffffffffffffL - 1));
}
