// block: 1
// in: 1
// expect: 1
ushort to_f16_f32(float a) { uchar p[2] __attribute__((aligned(2))); vstore_half_rte(a, 0, (half *)p); return upsample(p[1], p[0]); }

kernel void k(global const uint *in, global uint *out) {
    uint t = get_local_id(0);
    if (((uint)to_f16_f32(52768.0f) & 8) == 0)
        out[t] = (uint)((long)in[t] + convert_long_rte(0x1p+32f));
}
