// Steps of Collatz from a 32-bit start.
// in: 5db3d35f 1
// expect: 191b7a1e 1
extern "C" __global__ void k(const unsigned *in, unsigned *out) {
    unsigned long long n = in[0];
    for (unsigned i = 0; i < in[1]; i++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    out[0] = n;
    out[1] = n >> 32;
}
