#include "campaign/seeds.h"

#include <inttypes.h>

enum { BLOCK = 1024, FRESH_SEED_BITS = 40 };

struct Seeds {
    Run *run;
    uint64_t *issued;    // kernels; in a fixed range, for each target
    uint64_t next, left; // positions in the sequence of seeds
};

Seeds *seeds_create(Run *run) {
    Seeds *seeds = ARENA_NEW(&run->arena, Seeds);
    *seeds = (Seeds){run, .issued = ARENA_ARRAY(&run->arena, uint64_t, run->targets->count)};
    *seeds->issued = run->settings.earlier ? run->settings.earlier->tally.kernels : 0;
    return seeds;
}

static uint64_t *issued_to(const Seeds *seeds, const Target *target) {
    return &seeds->issued[seeds->run->is_fixed ? run_target_index(seeds->run, target) : 0];
}

static bool has_had_all(const Seeds *seeds, const Target *target) {
    return seeds->run->settings.kernels > 0 && *issued_to(seeds, target) >= seeds->run->settings.kernels;
}

bool seeds_are_spent(const Seeds *seeds) {
    return has_had_all(seeds, seeds_turn(seeds));
}

const Target *seeds_turn(const Seeds *seeds) {
    const Target *last = seeds->run->targets->items;
    LIST_EACH(target, seeds->run->targets)
        last = *issued_to(seeds, target) < *issued_to(seeds, last) ? target : last;
    return last;
}

void seeds_skip(Seeds *seeds, const Target *target) {
    ++*issued_to(seeds, target);
}

// A new database starts at a random place, or every nightly run from an empty one would test the same
// kernels.
static bool reserve(Seeds *seeds) {
    const CampaignSettings *settings = &seeds->run->settings;
    Arena arena = {0};
    Error error;
    const char *sequence =
        arena_format(&arena, "%s %" PRIu64 " shard %u/%u", settings->has_seed ? "from" : "fresh",
                     settings->seed, settings->shard_index, settings->shard_count);
    bool ok = store_take_seeds(settings->store, sequence, BLOCK, &seeds->next, &error);
    if (ok && seeds->next == 0 && !settings->has_seed) {
        uint64_t gap = pcg_next64(&seeds->run->schedule.pcg) >> (64 - FRESH_SEED_BITS), skipped;
        ok = store_take_seeds(settings->store, sequence, gap + 1, &skipped, &error) &&
             store_take_seeds(settings->store, sequence, BLOCK, &seeds->next, &error);
    }
    seeds->left = ok ? BLOCK : 0;
    arena_free(&arena);
    return run_check(seeds->run, ok, &error);
}

size_t seeds_take(Seeds *seeds, const Target *target, size_t most, Seed *taken) {
    const Run *run = seeds->run;
    uint64_t *issued = issued_to(seeds, target);
    size_t count = 0, wanted = most - (run->is_fixed ? *issued % most : 0);
    for (; count < wanted && !has_had_all(seeds, target); count++) {
        if (!run->is_fixed && seeds->left == 0 && !reserve(seeds))
            return 0;
        uint64_t position = run->is_fixed ? *issued : seeds->next;
        // Shards interleave, so theirs are disjoint whatever positions they take.
        taken[count] =
            (Seed){run->settings.seed + position * run->settings.shard_count + run->settings.shard_index,
                   position >= seeds->next};
        seeds->next = MAX_OF(seeds->next, position + 1);
        seeds->left -= !run->is_fixed;
        ++*issued;
    }
    return count;
}
