// block: 2
// options: --fmad=false
// texture: yes
// in: ff 80000000 7fff 3fc00000
// expect: 63 f ffff8000 80000000 0 80000000 ff800000 1 0 55555555 100 7fff 63 f 7f01 c0400000
// expect: 0 80000000 ff800000 3e19999a 0 55555555 8000 3fc00000
#ifdef __CUDACC_RTC_MINIMAL__
typedef unsigned long long cudaTextureObject_t;
template <class T> __device__ T tex1Dfetch(cudaTextureObject_t tex, int i) { T x, y, z, w; asm("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(tex), "r"(i)); return x; }
#endif
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef long long llong;
__device__ int safe_div_i32(int a, int b) { return b == 0 || (a == (-0x7fffffff - 1) && b == -1) ? a : a / b; }
__device__ unsigned safe_reinterpret_f32_u32(float a) { return a != a ? 0x7fc00000 : __float_as_int(a); }
__device__ unsigned safe_convert_f32_u32(float a) { return a != a ? 0 : a <= (float)0u ? 0u : a >= (float)0xffffffffu ? 0xffffffffu : (unsigned)a; }
__device__ ushort rotl_u16(ushort a, ushort b) { return (unsigned)a << (b & 15) | a >> (-b & 15); }

__constant__ short c0[3] = {-0x8000, 0xff, 7};
__constant__ float2 c1 = {0x1p-149f, -0.0f};

extern "C" __global__ void k(const unsigned *in, unsigned *out, cudaTextureObject_t tex) {
    unsigned t = threadIdx.x;
    uchar v0 = (uchar)in[t * 2];
    short v1 = (short)in[t * 2];
    int v2 = (int)in[t * 2 + 1];
    llong v3 = (-0x7fffffffffffffffLL - 1);
    out[t * 12] = (unsigned)((uchar)(v0 + 200) >> 1);
    out[t * 12 + 1] = (unsigned)max((uchar)(v0 & 15), (uchar)~v0);
    out[t * 12 + 2] = (unsigned)(short)((unsigned)v1 * (unsigned)c0[t]);
    out[t * 12 + 3] = (unsigned)safe_div_i32(v2, -1);
    out[t * 12 + 4] = (unsigned)((int)(0u - (unsigned)v2) < (-0x7fffffff - 1));
    out[t * 12 + 5] = 1u << (in[t * 2] & 31);
    v3 = v3 >> ((llong)v2 & 63);
    out[t * 12 + 6] = (unsigned)(v3 >> 40);
    float v4 = __uint_as_float(in[t * 2 + 1]) * -(-0.1f);
    out[t * 12 + 7] = safe_reinterpret_f32_u32(v4 + c1.x);
    out[t * 12 + 8] = safe_convert_f32_u32((int)v0 ? __uint_as_float(0xff800000u) : v4);
    out[t * 12 + 9] = (unsigned)__double_as_longlong(0x1.5555555555555p-2);
    volatile ushort v5 = (ushort)v1;
    v5 = v5 + 1;
    out[t * 12 + 10] = (unsigned)rotl_u16(v5, v5);
    out[t * 12 + 11] = tex1Dfetch<unsigned>(tex, (int)(t + 2));
}
