// block: 1
// in: 0
// expect: 0
kernel void k(global const uint *in, global uint *out) {
    for (uint i0 = 0; i0; i0 = i0)
        break;
}
