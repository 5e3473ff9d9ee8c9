// -1 * 1 + 0 is -1. Oclgrind 21.10 saturates a negative 64-bit product.
// block: 1
// in: ffffffff
// expect: ffffffff
kernel void k(global const uint *in, global uint *out) { out[0] = mad_sat((long)(int)in[0], 1L, 0L) >> 32; }
