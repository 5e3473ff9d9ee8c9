// block: 2
// in: 2 0
// expect: 80000002 80000000
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    float v0 = -as_float(in[t]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = as_uint(v0);
}
