// block: 1
// in: 1
// expect: ff
__device__ unsigned neg_u32_asm(unsigned a) { unsigned r; asm("sub.u32 %0, 0, %1;" : "=r"(r) : "r"(a)); return r; }
__device__ unsigned saturate_in_register_u32_asm(unsigned a) { unsigned r; asm("cvt.sat.u8.u32 %0, %1;" : "=r"(r) : "r"(a)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = saturate_in_register_u32_asm(neg_u32_asm(in[t]));
}
