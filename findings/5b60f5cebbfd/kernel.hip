// block: 1
// in: 0
// expect: fbff5bf8
#ifdef __global__
#include <hip/hip_runtime.h>
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
struct Ids { unsigned x, y, z; };
#define threadIdx (Ids{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z()})
#endif
__device__ unsigned f16_fma_u32(unsigned a, unsigned b, unsigned c) { struct H { _Float16 h[32 / 16]; }; H x = __builtin_bit_cast(H, a); H y = __builtin_bit_cast(H, b); H z = __builtin_bit_cast(H, c); for (int i = 0; i < 32 / 16; i++) { _Float16 r = __builtin_fmaf16((x.h[i]), y.h[i], (z.h[i])); x.h[i] = r; } return __builtin_bit_cast(unsigned, x); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ unsigned s0[128];
    unsigned t = threadIdx.x;
    s0[t] = t;
    out[t] = f16_fma_u32(s0[0], in[t], 0xfbff5bf8u);
}
