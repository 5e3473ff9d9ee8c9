#include "gen/ops/meaning.h"

typedef unsigned __int128 Wide;

static Wide first(const Operands *x) {
    return (Wide)x->a << 64 | x->b;
}

static Wide second(const Operands *x) {
    Exact b = (int64_t)x->b, c = (int64_t)x->c;
    const Wide choices[] = {x->c, (Wide)c, (Wide)x->b * x->c, (Wide)(b * c), (Wide)x->c << 64 | x->a};
    return choices[MODE(1)];
}

static Wide binary(const Operands *x) {
    Wide a = first(x), b = second(x);
    unsigned count = b % 128;
    const Wide outcomes[] = {a + b,        a - b,
                             a * b,        a << count,
                             a >> count,   (Wide)((Exact)a >> count),
                             MIN_OF(a, b), (Exact)a < (Exact)b ? a : b};
    return outcomes[MODE(0)];
}

static Wide divide(const Operands *x) {
    Wide divisor = MAX_OF(second(x), 1);
    return MODE(0) ? first(x) % divisor : first(x) / divisor;
}

static uint64_t window(const Operands *x, Wide outcome) {
    static const unsigned starts[] = {0, 64, 32};
    return (uint64_t)(outcome >> starts[MODE(2)]);
}

#define OP DEFINE_MEANING
#include "gen/ops/int128.def"
