// block: 4
// in: 3 5 6 fffffff9
// expect: 3 9 7 5 9 0 4 7 5 9 7 5 10 0 4 7 6 1 13b0 fffffff9 12 2 4 7 fffffff9 9 0 fffffff9
// expect: ffffffec 7 4 7
typedef signed char schar;
typedef unsigned long long ullong;
__device__ int cas_sub_i32(int *p, int a) { int old, seen = 0; do { old = seen; seen = atomicCAS(p, old, (int)((unsigned)old - a)); } while (seen != old); return old; }
__device__ void tally_add_i32(int *p, int a, int *tally) { int old = atomicAdd(p, a); atomicXor(tally, old ^ ((int)((unsigned)old + a))); }
__device__ int cas_mul_i32(int *p, int a) { int old, seen = 0; do { old = seen; seen = atomicCAS(p, old, (int)((unsigned)old * a)); } while (seen != old); return old; }
__device__ void tally_swap_u32(unsigned *p, unsigned a, unsigned b, unsigned *tally) { unsigned old = atomicCAS(p, b, a); atomicXor(tally, old ^ (old == b ? a : old)); }
__device__ void tally_max_u32(unsigned *p, unsigned a, unsigned *tally) { unsigned old, seen = 0; do { old = seen; seen = atomicCAS(p, old, a > old ? a : old); } while (seen != old); atomicXor(tally, old ^ (a > old ? a : old)); }

__device__ unsigned f0(unsigned x0) {
    if (x0 == 1000) {
        printf("bad %u %d %llu\n", x0, (int)(schar)x0, (ullong)x0);
        for (;;) {
        }
    }
    return x0;
}

extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ int s0[4];
    unsigned t = threadIdx.x;
    unsigned v3;
    unsigned v0 = f0(in[t]);
    s0[t] = (int)v0;
    int v1 = atomicExch(&s0[t], 9);
    out[t * 8] = (unsigned)v1;
    v1 = atomicCAS(&s0[t], 7 + (int)t, 1);
    v1 = cas_sub_i32(&s0[t], v1);
    out[t * 8 + 1] = (unsigned)v1;
    __syncthreads();
    tally_add_i32(&s0[0], (int)v0, &s0[1]);
    cas_mul_i32(&s0[2], (int)v0);
    __syncthreads();
    out[t * 8 + 2] = (unsigned)s0[t];
    tally_swap_u32(&out[3], 5u, 0u, &out[11]);
    tally_max_u32(&out[19], v0, &out[27]);
    bool v2 = (int)(v0 & 1);
    v2 = v2 ^ (v0 < 4);
    out[t * 8 + 4] = (v3 = v0 * 3) + (unsigned)min((int)v2, 1);
    if ((v3 = v3 + 1, v3 > 17)) {
        out[t * 8 + 5] = (v3 = 7, v2 ? v3 : 2);
    }
    out[t * 8 + 6] = (v3 = 2, v3 * v3);
    v3 = 7;
    out[t * 8 + v3] = v3;
}
