// block: 1
// in: 0
// expect: 4f800000
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = as_uint(rint(0x1p+32f));
}
