// block: 1
// in: 0 0 0 0
// expect: 0
uint safe_rem_u32(uint a, uint b) { return b == 0 ? a : a % b; }

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    for (uint i0 = 0; i0 != in[t * 4]; i0 = in[t * 4 + 3]) {
        if (safe_rem_u32(0x4000, in[t * 4 + 1]) < 1) {
            for (;;)
                printf("bad %u %u\n", in[t * 4 + 2], i0);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
}
