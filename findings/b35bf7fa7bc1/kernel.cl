// block: 1
// in: 0 801d6fd1 37031b03
// expect: fffffffd
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    long v0 = (long)in[t * 3];
    for (int i0 = 0; i0 != 3; i0++)
        v0 += (long)(int)in[t * 3 + 1] - (long)(int)in[t * 3 + 2];
    out[t] = (uint)(v0 >> 32);
}
