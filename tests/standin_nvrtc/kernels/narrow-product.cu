// in: 80 100
// expect: ffff8000
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    out[0] = (short)(((const short *)in)[0] * ((const short *)in)[2]);
}
