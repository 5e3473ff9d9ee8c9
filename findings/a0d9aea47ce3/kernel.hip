// block: 1
// in: 0 2
// expect: 0
#ifdef __global__
#include <hip/hip_runtime.h>
#else
#define __global__ __attribute__((global))
struct Ids { unsigned x, y, z; };
#define threadIdx (Ids{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z()})
#endif
typedef unsigned long long ullong;

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    ullong v0 = ((ullong)in[t * 2] << 32) + (ullong)in[t * 2 + 1];
    out[t] = (unsigned)(((v0 ^ (ullong)in[t * 2 + 1]) + v0) >> 32);
}
