// block: 1
// in: 80000000
// expect: 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = abs((int)in[t]) + 0x80000000u;
}
