// block: 32
// in: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// in: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff
// expect: 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff 3ff
__device__ int2 mma_m8n8k32_i4(unsigned a, unsigned b, int2 c) { int2 r; asm volatile("mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%0, %1}, {%2}, {%3}, {%4, %5};" : "=r"(r.x), "=r"(r.y) : "r"(a), "r"(b), "r"(c.x), "r"(c.y)); return r; }

__constant__ unsigned c0[2] = {0x3ff, 0x80000000u};

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned t = threadIdx.x;
    int2 v0 = mma_m8n8k32_i4(in[t * 2], in[1], make_int2((int)c0[0], (int)c0[0]));
    out[t] = (unsigned)v0.x;
}

// The failure needs these:
// options: -Ofc=max
