// block: 1
// in: 5f000000
// expect: ffffff00
uint safe_convert_f32_u32(float a) { return convert_uint_sat(isnan(a) ? (float)0 : a); }

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    out[t] = convert_uint_rte(convert_float_rtz(safe_convert_f32_u32(as_float(in[t]))));
}
