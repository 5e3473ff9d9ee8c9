// block: 1
// in: 0 1 0
// expect: 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = ~in[t * 3] * in[t * 3 + 1] + max(in[t * 3 + 1], in[t * 3 + 2]);
    barrier(CLK_LOCAL_MEM_FENCE);
}
