// block: 2
// in: 8002 0 8002 0
// expect: 0 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = in[0];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v0 = out[in[t * 2 + 1]];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[t] ^= v0;
}
