// block: 2
// in: 0 0 1 1 0 2
// expect: 0 1
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    if (in[t * 3]) {
        if (in[1])
            return;
        out[t] = in[2];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
