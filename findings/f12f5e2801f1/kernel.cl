// block: 1
// in: 0
// expect: 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = convert_uint((int)in[t]);
}
