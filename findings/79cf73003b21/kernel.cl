// block: 1
// in: 1
// expect: 80000001
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = abs_diff((int)in[t], (-0x7fffffff - 1));
}
