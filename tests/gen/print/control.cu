// block: 2 2
// grid: 2
// in: 0 1 2 3 4 5 6 7
// expect: 3 2 8 2 9 5 8 0 9 2 8 2 9 d 8 0 9 0 18 3 9 18 18 0 9 1f 18 3 9 f 18 0
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ unsigned s0;
    unsigned t = threadIdx.x + 2 * threadIdx.y + 4 * blockIdx.x;
    unsigned lid = threadIdx.x + 2 * threadIdx.y;
    unsigned group = blockIdx.x;
    unsigned ty = threadIdx.y;
    unsigned bx = blockIdx.x;
    unsigned width = blockDim.x;
    unsigned v3;
    unsigned v4;
    unsigned v5;
    unsigned v6;
    unsigned v0 = in[t];
    unsigned v1 = 0;
    #pragma unroll 2
    for (unsigned i0 = 0; i0 < 4; i0++) {
        unsigned v2 = i0 * v0;
        if (v2 == 6)
            continue;
        if (i0 == 0) {
            v3 = 1;
        } else if (i0 == 1) {
            v3 = 2;
        }
        v1 ^= v2 + v3;
    }
    unsigned *p0 = &v1;
    if (v0) {
        v4 = 9;
        p0 = &v4;
    }
    out[t * 4] = *p0;
    switch (v0) {
    case 1:
        v5 = 5;
        v1 = v5;
    case 2:
        v1++;
        break;
    default:;
    }
    if (v0 > 5)
        goto L1;
    v6 = v0 + bx;
    #pragma unroll
    do {
        v6 >>= 1;
        v1--;
    } while (v6);
    L1:;
    out[t * 4 + 1] = v1;
    if (lid == 0)
        s0 = 0;
    __syncthreads();
    atomicAdd(&s0, v0 + ty);
    __syncthreads();
    out[t * 4 + 2] = s0;
    if (v0 & 1)
        return;
    out[t * 4 + 3] = group + width;
}
