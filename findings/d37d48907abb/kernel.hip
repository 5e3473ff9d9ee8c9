// block: 1
// in: ffffffff 0 ce96e0fb 0
// expect: ffffffff
#ifdef __global__
#include <hip/hip_runtime.h>
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct Ids { unsigned x, y, z; };
#define threadIdx (Ids{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z()})
#define fabsf __builtin_fabsf
#endif
__device__ unsigned safe_convert_f32_u32(float a) { return a != a ? 0 : a <= (float)0u ? 0u : a >= (float)0xffffffffu ? 0xffffffffu : (unsigned)a; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    unsigned v0;
    for (unsigned i0 = 1; i0; i0 <<= 1) {
        v0 = in[t * 4];
        unsigned v1 = safe_convert_f32_u32((float)v0) + 0xfffffffdu;
        while (in[t * 4 + 1])
            out[t] = in[t * 4 + 2] + in[t * 4 + 3];
        out[t] = v1;
    }
    out[t] = safe_convert_f32_u32(fabsf((float)v0));
}
