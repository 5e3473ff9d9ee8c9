// -1.5 rounded down is -2. Oclgrind 21.10 rounds the magnitude down, and gives -1.
// block: 1
// in: bfc00000
// expect: fffffffe
kernel void k(global const uint *in, global uint *out) { out[0] = convert_int_rtn(as_float(in[0])); }
