// block: 1
// in: 0
// expect: 9a69f593 8df19513 22542a65 a16299bf 5ef42b4d 65e31478

// The builtins that LLVM folds, on edge values. The expected words are LLVM's, so host-hip's instructions have a
// witness of their own.
#define DIGEST(word, value)                                                                                  \
    _Pragma("unroll") for (int i = 0; i < 125; i++) {                                                        \
        unsigned a = words[i % 5], b = words[i / 5 % 5], c = words[i / 25];                                  \
        sums[word] = sums[word] * 31 + (value);                                                              \
    }
#define REAL(bits) __builtin_bit_cast(float, bits)

extern "C" __attribute__((global)) void k(const unsigned *, unsigned *out) {
    const unsigned words[] = {0, 0x3f00001f, 0x8c0d0b25, 0xff800000, 0x00080611};
    unsigned sums[6] = {};
    DIGEST(0, __builtin_amdgcn_ubfe(a, b, c))
    DIGEST(1, __builtin_amdgcn_sbfe(a, b, c))
    DIGEST(2, __builtin_amdgcn_alignbit(a, b, c))
    DIGEST(3, __builtin_amdgcn_perm(a, b, c))
    DIGEST(4, __builtin_bit_cast(unsigned, __builtin_amdgcn_fmed3f(REAL(a), REAL(b), REAL(c))))
    DIGEST(5, __builtin_amdgcn_classf(REAL(a), 1 << i / 5 % 10))
    for (int word = 0; word < 6; word++)
        out[word] = sums[word];
}
