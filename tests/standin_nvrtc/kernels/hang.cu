// in: 3 0 9 0
// expect: 9
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    auto words = (const unsigned long long *)in;
    out[0] = min(words[0] * words[1], words[1]);
}
