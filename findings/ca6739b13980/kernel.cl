// block: 1
// in: 0
// expect: 80000000
kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = (uint)sub_sat(-0x72aa8784, 0x7ffffffe);
}
