// block: 1
// in: fffff800
// expect: 20000000
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)((-(-~(int)(((uint)(int)in[t] * 0x7189da5u) << 20)) >> 1) & -0x20000000);
}
