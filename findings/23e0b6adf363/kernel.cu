// block: 1
// in: 5c 0
// expect: 0
typedef unsigned long long ullong;
__device__ int ne_u64_asm(ullong a, ullong b) { int r; asm("{ .reg .pred p; setp.ne.u64 p, %1, %2; selp.s32 %0, 1, 0, p; }" : "=r"(r) : "l"(a), "l"(b)); return r; }
__device__ ullong add_u64_asm(ullong a, ullong b) { ullong r; asm("{ .reg .b32 al, ah, bl, bh; mov.b64 {al, ah}, %1; mov.b64 {bl, bh}, %2; add.cc.u32 al, al, bl; addc.u32 ah, ah, bh; mov.b64 %0, {al, ah}; }" : "=l"(r) : "l"(a), "l"(b)); return r; }

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    if (ne_u64_asm((ullong)in[t * 2], 92))
        goto L3;
    out[t] = (unsigned)(add_u64_asm((ullong)in[t * 2], (ullong)in[t * 2 + 1]) >> 32);
    L3:;
}
