// block: 1
// in: 0 0
// expect: 0
#ifdef __global__
#include <hip/hip_runtime.h>
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct Ids { unsigned x, y, z; };
#define threadIdx (Ids{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z()})
__device__ inline unsigned __float_as_uint(float a) { return __builtin_bit_cast(unsigned, a); }
#endif
__device__ unsigned vmaxs4_u32(unsigned a, unsigned b) { typedef signed char V __attribute__((ext_vector_type(4))); V x = __builtin_bit_cast(V, a), y = __builtin_bit_cast(V, b); return __builtin_bit_cast(unsigned, x > y ? x : y); }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = vmaxs4_u32(__float_as_uint((float)in[t * 2]), in[t * 2 + 1]);
}
