// block: 1
// in: 10000
// expect: 10000
kernel void k(global const uint *in, global uint *out) {
    for (uint i = 0; i < in[0]; i++)
        out[0]++;
}
