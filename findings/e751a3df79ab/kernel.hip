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
__device__ inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
#endif
typedef unsigned long long ullong;

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = (unsigned)(__umul64hi((ullong)(int)in[t * 2], (ullong)in[t * 2 + 1] + 1) >> 1);
}
