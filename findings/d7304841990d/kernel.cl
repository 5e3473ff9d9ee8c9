// block: 1
// in: 0 0
// expect: 0
kernel void k(global const uint *in, global uint *out) {
    while (in[0]) {
    }
    #pragma unroll 4
    do {
    } while (in[1]);
}
