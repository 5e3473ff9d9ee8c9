// 0 - LONG_MIN saturates to LONG_MAX. Oclgrind 21.10 lets it wrap.
// block: 1
// in: 0 80000000
// expect: 7fffffff
kernel void k(global const uint *in, global uint *out) { out[0] = (ulong)sub_sat((long)in[0], (long)((ulong)in[1] << 32)) >> 32; }
