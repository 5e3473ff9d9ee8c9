// block: 1
// options: -cl-std=CL3.0
// in: 0 0
// expect: 0
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void k(global const uint *in, global uint *out) {
    local uint s0;
    uint t = get_local_id(0);
    s0 = in[t * 2];
    out[t] = s0;
    { uint w = sub_group_reduce_min(in[t * 2 + 1]); if (get_sub_group_local_id() == 0) atomic_min(&s0, w); }
}

// The failure needs these:
// options: -cl-opt-disable
