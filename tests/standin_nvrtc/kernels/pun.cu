// Each lane of a shared vector is permuted in place.
// in: 1 2 3 4 0
// expect: 3000000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    __shared__ uint4 words[2];
    uint4 &v = words[threadIdx.x];
    v = *(const uint4 *)in;
    v.x = __byte_perm(v.x, 0, 0x0123);
    v.y = __byte_perm(v.y, 0, 0x0123);
    v.z = __byte_perm(v.z, 0, 0x0123);
    v.w = __byte_perm(v.w, 0, 0x0123);
    __syncthreads();
    out[0] = words[in[4]].z;
}
