// block: 2
// in: 1 2 3 4 fffffffb 6 7 80000008
// expect: b 1 1 2 6 1 0 ff 80000111 7ffffffe 7ffffffe fffffffc 100 fb 1 5
typedef signed char schar;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef long long llong;
struct __align__(16) i32x3 { int x, y, z; };
struct __align__(16) u32x3 { unsigned x, y, z; };
__device__ u32x3 load_u32x3(const unsigned *p) { return u32x3{p[0], p[1], p[2]}; }
__device__ i32x3 convert_u32x3_i32x3(u32x3 a) { return i32x3{(int)a.x, (int)a.y, (int)a.z}; }
__device__ uint4 load_u32x4(const unsigned *p) { return make_uint4(p[0], p[1], p[2], p[3]); }
__device__ uint2 xy_u32x4(uint4 a) { return make_uint2(a.x, a.y); }
__device__ uint4 add_u32x4(uint4 a, uint4 b) { return make_uint4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
__device__ uint2 ww_u32x4(uint4 a) { return make_uint2(a.w, a.w); }
__device__ uint2 mul_hi_u32x2(uint2 a, uint2 b) { return make_uint2(__umulhi(a.x, b.x), __umulhi(a.y, b.y)); }
__device__ void set_zy_u32x4(uint4 &a, uint2 w) { a.z = w.x; a.y = w.y; }
__device__ void store_u32x4(unsigned *p, uint4 w) { p[0] = w.x; p[1] = w.y; p[2] = w.z; p[3] = w.w; }

struct S0 {
    uchar m0;
    llong m1;
    S0() = default;
    __device__ S0(uchar x0, llong x1) : m0(x0), m1(x1) {}
};

template <class T> struct __align__(16) S1 {
    T m0[4];
    schar m1;
    __device__ T &operator[](int i) { return m0[i]; }
    __device__ const T &operator[](int i) const { return m0[i]; }
    __device__ void operator+=(S0 x0);
};

struct S2 {
    S1<ushort> m0;
    i32x3 m1;
    __device__ unsigned f2() const;
};

union U3 {
    uint4 m0;
    uchar m1[16];
};

template <class T> __device__ S0 f0(T x0) {
    return S0(x0, (llong)(uchar)-x0);
}

template <> __device__ void S1<ushort>::operator+=(S0 x0) {
    (*this)[1] += (ushort)x0.m0;
}

__device__ unsigned S2::f2() const {
    return (unsigned)this->m0[1] + (unsigned)this->m1.z;
}

struct F4 {
    __device__ unsigned operator()(unsigned x0, const unsigned *p0) {
        return x0 + p0[1];
    }
};

__device__ __noinline__ void f5() {
}

extern "C" __global__ void k(const unsigned *__restrict__ in, unsigned *__restrict__ out) {
    auto f3 = [](ushort &__restrict__ p0) -> ushort {
        return p0 + (&p0)[1];
    };
    unsigned t = threadIdx.x;
    S2 r2;
    U3 a0[2];
    S0 r0 = f0<uchar>((uchar)in[t * 4]);
    S2 r1 = S2{{{1, 2, 3, 4}, -1}, convert_u32x3_i32x3(load_u32x3(&in[t * 4 + 1]))};
    r1.m0 += r0;
    memcpy(&r2, &r1, sizeof(S2));
    unsigned v0 = r2.f2();
    ushort *p0 = &r2.m0.m0[0];
    p0 = &p0[1];
    ushort v1 = f3(*p0);
    v0 = F4{}(v0, &in[t * 4]);
    f5();
    a0[t].m0 = load_u32x4(&in[t * 4]);
    [&](uint2 w, unsigned at0) { a0[at0].m0.w = w.x; a0[at0].m0.x = w.y; }(xy_u32x4(a0[t].m0), t);
    uint4 v2 = add_u32x4(a0[t].m0, make_uint4(v0, 1, 1, 1));
    set_zy_u32x4(v2, mul_hi_u32x2(ww_u32x4(v2), make_uint2(0x80000000u, 0x80000000u)));
    store_u32x4(&out[t * 8], v2);
    out[t * 8 + 4] = (unsigned)v1;
    out[t * 8 + 5] = (unsigned)a0[t].m1[12];
    out[t * 8 + 6] = (unsigned)((uchar *)&v0)[1];
    out[t * 8 + 7] = (unsigned)r0.m1;
}
