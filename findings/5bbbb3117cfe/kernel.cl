// block: 1
// in: 80000000
// expect: ffffffff
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)((ulong)(int)(0u - (uint)(int)in[t]) >> 32);
}
