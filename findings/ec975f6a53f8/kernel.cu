// block: 1
// in: fffffffe
// expect: ffffffff
__device__ unsigned add_sat_u32_asm(unsigned a, unsigned b) { unsigned r; asm("vadd.u32.u32.u32.sat %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    out[t] = add_sat_u32_asm(0x3fa92a9b, in[t]);
}
