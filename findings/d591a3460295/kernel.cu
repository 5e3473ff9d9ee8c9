// block: 1
// in: 3 5 11b14e77
// expect: 0 0
typedef long long llong;
struct __align__(16) i64x4 { llong x, y, z, w; };
struct __align__(16) f64x4 { double x, y, z, w; };
__device__ uint4 xyxx_u32x2(uint2 a) { return make_uint4(a.x, a.y, a.x, a.x); }
__device__ f64x4 convert_u32x4_f64x4(uint4 a) { return f64x4{(double)a.x, (double)a.y, (double)a.z, (double)a.w}; }
__device__ double safe_fmin_f64(double a, double b) { return a != a ? b : b != b || a == b ? a : fmin(a, b); }
__device__ f64x4 safe_fmin_f64x4(f64x4 a, f64x4 b) { return f64x4{safe_fmin_f64(a.x, b.x), safe_fmin_f64(a.y, b.y), safe_fmin_f64(a.z, b.z), safe_fmin_f64(a.w, b.w)}; }
__device__ i64x4 reinterpret_f64x4_i64x4(f64x4 a) { return i64x4{__double_as_longlong(a.x), __double_as_longlong(a.y), __double_as_longlong(a.z), __double_as_longlong(a.w)}; }
__device__ uint4 convert_i64x4_u32x4(i64x4 a) { return make_uint4((unsigned)a.x, (unsigned)a.y, (unsigned)a.z, (unsigned)a.w); }
__device__ uint2 wx_u32x4(uint4 a) { return make_uint2(a.w, a.x); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    uint2 v0 = wx_u32x4(convert_i64x4_u32x4(reinterpret_f64x4_i64x4(safe_fmin_f64x4(convert_u32x4_f64x4(xyxx_u32x2(make_uint2(in[0], in[0]))), f64x4{0x1p-149, -0.0, (double)in[t * 3 + 1], (double)in[t * 3 + 2]}))));
    out[t * 2] = v0.x;
    out[t * 2 + 1] = v0.y;
}
