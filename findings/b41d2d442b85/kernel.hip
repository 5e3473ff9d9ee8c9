// block: 1
// in: ff 80 ff 0 20 f8000000 0 20 0 188 0
// expect: 0 800000ff 80000080
#ifdef __global__
#include <hip/hip_runtime.h>
#else
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct Ids { unsigned x, y, z; };
#define threadIdx (Ids{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z()})
#endif
struct alignas(16) u32x3 { unsigned x, y, z; };
__device__ unsigned max_u32_asm(unsigned a, unsigned b) { unsigned r; asm("v_max_u32 %0, %1, %2" : "=v"(r) : "v"(a), "v"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    unsigned v1;
    u32x3 v3 = u32x3{in[t * 11], in[t * 11 + 1], in[t * 11 + 2]};
    v3.x += 0x80000000u;
    v3.y += 0x80000000u;
    for (unsigned i0 = in[t * 11 + 3]; i0 < in[4]; i0 = in[t * 11 + 7])
        v1 = max_u32_asm(in[t * 11 + 5], in[t * 11 + 6]);
    unsigned v2 = v1;
    unsigned v0 = in[8];
    for (unsigned i1 = 0; i1 < (in[t * 11 + 9] & 3) + 1; i1++) {
        v2 = v0;
        v0 = v3.y;
    }
    if (in[t * 11 + 10])
        return;
    out[t * 3] = v2;
    out[t * 3 + 1] = v3.x;
    out[t * 3 + 2] = v3.y;
}
