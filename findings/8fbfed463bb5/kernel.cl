// block: 1
// in: 0
// expect: 0
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    float v0 = (int)in[0] ? -(float)t : (float)t;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = as_uint(v0);
}
