// block: 1
// in: 1c7ffffc 99706080 729c09d4 42f60000 43000000 0
// expect: 80
uint16 safe_convert_f32x16_u32x16(float16 a) { return convert_uint16_sat(isnan(a) ? (float16)0 : a); }

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    uint16 v4;
    short v0 = (short)in[t * 6];
    uchar v1 = (uchar)in[t * 6 + 1];
    v4.s5 = (uint)v0;
    v4.s6 = (uint)v1;
    v4.s8 = (uint)v0;
    v4.sa = (uint)v1;
    short v3 = (short)v1;
    uint v2 = safe_convert_f32x16_u32x16((float16)(-23.5f, (float)v4.s5, (float)v3, (float)v3, (float)in[t * 6 + 2], -25.5f, as_float(in[t * 6 + 3]), -3.5f, 0.6020114f, (float)in[t * 6 + 2], -0x1p+24f, (float)in[t * 6 + 2], (float)in[t * 6 + 2], as_float(in[t * 6 + 4]), 3.0f, -0x1.8fc6bp+8f)).s0;
    if (v2)
        v4.s0 = in[t * 6 + 5];
    out[t] = v4.s6;
}
