// block: 1
// in: fffffffe fffe0000 0 dfc0000
// expect: 80000000 13ffbc86
kernel void k(global const uint *restrict in, global uint *restrict out) {
    local uint2 s0[1];
    uint t = get_local_id(0);
    uint2 v0 = (uint2)(in[t * 4], in[t * 4 + 1]);
    out[t * 2] = clamp(-v0.yy, (uint2)(2, 0x80000000u), v0).y;
    s0[in[t * 4 + 2]] = -(uint2)(in[t * 4], in[t * 4 + 1]) + ((uint2)(0x603bc84, 0x603bc83) + (uint2)(in[t * 4 + 3], in[t * 4 + 3]));
    out[t * 2 + 1] = s0[0].x;
}
