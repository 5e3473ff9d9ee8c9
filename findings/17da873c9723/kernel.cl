// block: 1
// in: 1 1 1
// expect: ffffffff
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)mad_sat((long)((ulong)in[t * 3] << 32), (long)(((ulong)in[t * 3 + 1] << 32) + (ulong)in[t * 3 + 2]), -0x40000000000L);
}
