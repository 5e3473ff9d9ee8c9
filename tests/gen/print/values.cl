// block: 2
// texture: yes
// in: ff 80000000 7fff 3fc00000
// expect: 63 f ffff8000 80000000 0 80000000 ff800000 1 0 55555555 100 7fff 63 f 7f01 c0400000
// expect: 0 80000000 ff800000 3e19999a 0 55555555 8000 3fc00000
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
int safe_div_i32(int a, int b) { return b == 0 || (a == (-0x7fffffff - 1) && b == -1) ? a : a / b; }
uint safe_reinterpret_f32_u32(float a) { return a != a ? 0x7fc00000 : as_uint(a); }
uint safe_convert_f32_u32(float a) { return convert_uint_sat(isnan(a) ? (float)0 : a); }
ushort rotl_u16(ushort a, ushort b) { return (uint)a << (b & 15) | a >> (-b & 15); }
uint fetch(read_only image1d_t tex, int i) { uint4 p = read_imageui(tex, i >> 2); return i & 2 ? (i & 1 ? p.w : p.z) : (i & 1 ? p.y : p.x); }

constant short c0[3] = {-0x8000, 0xff, 7};
constant float2 c1 = (float2)(0x1p-149f, -0.0f);

kernel void k(global const uint *in, global uint *out, read_only image1d_t tex) {
    uint t = get_local_id(0);
    uchar v0 = (uchar)in[t * 2];
    short v1 = (short)in[t * 2];
    int v2 = (int)in[t * 2 + 1];
    long v3 = (-0x7fffffffffffffffL - 1);
    out[t * 12] = (uint)((uchar)(v0 + 200) >> 1);
    out[t * 12 + 1] = (uint)max((uchar)(v0 & 15), (uchar)~v0);
    out[t * 12 + 2] = (uint)(short)((uint)v1 * (uint)c0[t]);
    out[t * 12 + 3] = (uint)safe_div_i32(v2, -1);
    out[t * 12 + 4] = (uint)((int)(0u - (uint)v2) < (-0x7fffffff - 1));
    out[t * 12 + 5] = 1u << (in[t * 2] & 31);
    v3 >>= (long)v2;
    out[t * 12 + 6] = (uint)(v3 >> 40);
    float v4 = as_float(in[t * 2 + 1]) * -(-0.1f);
    out[t * 12 + 7] = safe_reinterpret_f32_u32(v4 + c1.x);
    out[t * 12 + 8] = safe_convert_f32_u32((int)v0 ? as_float(0xff800000u) : v4);
    out[t * 12 + 9] = (uint)as_ulong(0x1.5555555555555p-2);
    volatile ushort v5 = (ushort)v1;
    v5 = v5 + 1;
    out[t * 12 + 10] = (uint)rotl_u16(v5, v5);
    out[t * 12 + 11] = fetch(tex, (int)(t + 2));
}
