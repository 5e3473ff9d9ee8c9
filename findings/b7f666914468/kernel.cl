// block: 1
// in: 0 0
// expect: 1 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    ushort v0 = (ushort)(in[t * 2] <= in[t * 2 + 1]);
    out[t * 2] = bitselect((uint)v0, 1u, (uint)v0);
    out[t * 2 + 1] = in[t * 2 + 1];
}
