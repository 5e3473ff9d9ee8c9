// block: 2 2
// grid: 2
// in: 0 1 2 3 4 5 6 7
// expect: 3 2 8 2 9 5 8 0 9 2 8 2 9 d 8 0 9 0 18 3 9 18 18 0 9 1f 18 3 9 f 18 0
kernel void k(global const uint *in, global uint *out) {
    local uint s0;
    uint t = get_local_id(0) + 2 * get_local_id(1) + 4 * get_group_id(0);
    uint lid = get_local_id(0) + 2 * get_local_id(1);
    uint group = get_group_id(0);
    uint ty = get_local_id(1);
    uint bx = get_group_id(0);
    uint width = get_local_size(0);
    uint v3;
    uint v4;
    uint v5;
    uint v6;
    uint v0 = in[t];
    uint v1 = 0;
    #pragma unroll 2
    for (uint i0 = 0; i0 < 4; i0++) {
        uint v2 = i0 * v0;
        if (v2 == 6)
            continue;
        if (i0 == 0) {
            v3 = 1;
        } else if (i0 == 1) {
            v3 = 2;
        }
        v1 ^= v2 + v3;
    }
    uint *p0 = &v1;
    if (v0) {
        v4 = 9;
        p0 = &v4;
    }
    out[t * 4] = *p0;
    switch (v0) {
    case 1:
        v5 = 5;
        v1 = v5;
    case 2:
        v1++;
        break;
    default:;
    }
    if (v0 > 5)
        goto L1;
    v6 = v0 + bx;
    #pragma unroll
    do {
        v6 >>= 1;
        v1--;
    } while (v6);
    L1:;
    out[t * 4 + 1] = v1;
    if (lid == 0)
        s0 = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&s0, v0 + ty);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[t * 4 + 2] = s0;
    if (v0 & 1)
        return;
    out[t * 4 + 3] = group + width;
}
