// block: 1
// in: 0
// expect: 0
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)(as_ulong((double)(uint)(in[t] >= 1)) >> 32);
}
