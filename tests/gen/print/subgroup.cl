// block: 4
// options: -cl-std=CL3.0
// in: 7fffffff 7fffffff 3 fffffffe
// expect: ffffffff ffffffff ffffffff ffffffff ffffffff 7 ffffffff ffffffff
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void k(global const uint *in, global uint *out) {
    local int s0;
    uint t = get_local_id(0);
    if (t == 0)
        s0 = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    { int w = sub_group_reduce_add((uint)(int)in[t]); if (get_sub_group_local_id() == 0) atomic_add(&s0, w); }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t * 2] = (uint)s0;
    out[t * 2 + 1] = mad_sat(in[t], 2u, 1u);
}
