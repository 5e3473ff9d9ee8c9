// The third byte of a word.
// in: 12f45678
// expect: f4 12f45678
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned v = in[0];
    out[0] = (v >> 16) & 0xff;
    out[1] = v;
}
