// Right versions of the builtins that Oclgrind gets wrong. oclgrind.c lists the bugs, and puts these to use.
#define WIDTHS(X, T) X(T, ) X(T, 2) X(T, 3) X(T, 4) X(T, 8) X(T, 16)
#define BUT_LONG(X) WIDTHS(X, char) WIDTHS(X, uchar) WIDTHS(X, short) WIDTHS(X, ushort) WIDTHS(X, int) WIDTHS(X, uint) WIDTHS(X, ulong)
#define MENDED static __attribute__((overloadable))

#define ZERO_FOR_NAN(x) ({ __auto_type value = (x); value == value ? value : (__typeof__(value))0; })

#define KEPT(T, N)                                                                                              \
    MENDED T##N mended_add_sat(T##N a, T##N b) { return add_sat(a, b); }                                        \
    MENDED T##N mended_sub_sat(T##N a, T##N b) { return sub_sat(a, b); }                                        \
    MENDED T##N mended_mad_sat(T##N a, T##N b, T##N c) { return mad_sat(a, b, c); }
BUT_LONG(KEPT)

#define REDONE(T, N)                                                                                            \
    MENDED T##N mended_add_sat(T##N a, T##N b) {                                                                \
        T##N sum = as_long##N(as_ulong##N(a) + as_ulong##N(b));                                                 \
        return ((a ^ sum) & (b ^ sum)) < 0 ? (a >> 63) ^ LONG_MAX : sum;                                        \
    }                                                                                                           \
    MENDED T##N mended_sub_sat(T##N a, T##N b) {                                                                \
        T##N difference = as_long##N(as_ulong##N(a) - as_ulong##N(b));                                          \
        return ((a ^ b) & (a ^ difference)) < 0 ? (a >> 63) ^ LONG_MAX : difference;                            \
    }                                                                                                           \
    MENDED T##N mended_mad_sat(T##N a, T##N b, T##N c) {                                                        \
        ulong##N low = as_ulong##N(a) * as_ulong##N(b) + as_ulong##N(c);                                        \
        T##N high = mul_hi(a, b) + (c >> 63) + ((low < as_ulong##N(c)) & 1L);                                   \
        return high == as_long##N(low) >> 63 ? as_long##N(low) : (high >> 63) ^ LONG_MAX;                       \
    }
WIDTHS(REDONE, long)

// Folds the bits that a double would round away into one, so that rounding first to double does no harm.
#define SAME(T, N) MENDED T##N sticky(T##N a) { return a; }
#define FOLDED(T, N) MENDED T##N sticky(T##N a) { return abs(a) >> 53 != 0 ? (a | ((a & 0x7ff) + 0x7ff)) & ~(T)0x7ff : a; }
WIDTHS(SAME, char) WIDTHS(SAME, uchar) WIDTHS(SAME, short) WIDTHS(SAME, ushort) WIDTHS(SAME, int) WIDTHS(SAME, uint)
WIDTHS(SAME, double) WIDTHS(FOLDED, long) WIDTHS(FOLDED, ulong)
