// block: 1
// in: 0
// expect: 1
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)mad_sat((-0x7fffffffffffffffL - 1), popcount((long)in[t]), 1L);
}
