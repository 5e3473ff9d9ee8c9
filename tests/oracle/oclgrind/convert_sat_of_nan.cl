// A saturating conversion of NaN is 0. Oclgrind 21.10 gives the least value of a signed type.
// block: 1
// in: 7fc00000
// expect: 0
kernel void k(global const uint *in, global uint *out) { out[0] = convert_int_sat(as_float(in[0])); }
