// block: 1
// in: 0
// expect: 1
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)((long)(int)in[t] < 1);
}
