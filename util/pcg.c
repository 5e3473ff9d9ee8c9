#include "util/pcg.h"

Pcg pcg_seed(uint64_t seed, uint64_t stream) {
    Pcg pcg = {.state = 0, .increment = 2 * stream + 1};
    pcg_next(&pcg);
    pcg.state += seed;
    pcg_next(&pcg);
    return pcg;
}

uint32_t pcg_next(Pcg *pcg) {
    uint64_t old = pcg->state;
    pcg->state = old * 6364136223846793005ULL + pcg->increment;
    uint32_t mixed = (uint32_t)(((old >> 18) ^ old) >> 27);
    uint32_t rotation = (uint32_t)(old >> 59);
    return mixed >> rotation | mixed << (-rotation & 31);
}

uint64_t pcg_next64(Pcg *pcg) {
    uint64_t high = pcg_next(pcg);
    return high << 32 | pcg_next(pcg);
}

uint32_t pcg_below(Pcg *pcg, uint32_t bound) {
    REQUIRE(bound > 0);
    uint32_t biased_below = -bound % bound;
    for (;;) {
        uint32_t draw = pcg_next(pcg);
        if (draw >= biased_below)
            return draw % bound;
    }
}

uint32_t pcg_between(Pcg *pcg, uint32_t low, uint32_t high) {
    REQUIRE(low <= high);
    return low + pcg_below(pcg, high - low + 1);
}

bool pcg_percent(Pcg *pcg, uint32_t percent) {
    return pcg_below(pcg, 100) < percent;
}

size_t pcg_weighted(Pcg *pcg, const uint32_t *weights, size_t count) {
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    uint32_t draw = pcg_below(pcg, total);
    for (size_t i = 0; i < count; i++) {
        if (draw < weights[i])
            return i;
        draw -= weights[i];
    }
    UNREACHABLE();
}
