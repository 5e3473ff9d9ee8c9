// LONG_MIN + LONG_MIN saturates to LONG_MIN. Oclgrind 21.10 gives 0.
// block: 1
// in: 80000000
// expect: 80000000
kernel void k(global const uint *in, global uint *out) { long a = upsample((int)in[0], 0u); out[0] = add_sat(a, a) >> 32; }
