// block: 1
// in: 0
// expect: ffffffff
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)mad_sat(-2L, -0x4331f48bf71cc637L, (long)in[t]);
}
