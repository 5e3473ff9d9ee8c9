#include "campaign/schedule.h"

#include "util/hash.h"

#include <math.h>

enum { FOCUS_PERCENT = 55, FOCUS_DRAWS = 16, YIELD_HALF_LIFE = 600, MAX_LEVELS = 64, WEIGHT_SCALE = 10000 };

static const double LEAST_BOOST = 0.4, MOST_BOOST = 3;
// Wrong code hides at the default level, but every user of a compiler would have met a crash there.
static const double DEFAULT_LEVEL_SHARE = 0.7, DEFAULT_LEVEL_SHARE_OF_COMPILES = 0.25;
static const double FIRST_GUESS_SECONDS = 0.2, TYPICAL_SMOOTHING = 0.1;

// Interpreting adds little where a GPU runs the same compiler's code for the same architecture.
static double part_of_kind(const TargetSet *targets, const Target *target) {
    for (const Target *gpu = targets->items; gpu < targets->items + targets->count; gpu++) {
        if (target->interpreted && gpu->is_gpu && strcmp(gpu->arch, target->arch) == 0 &&
            strcmp(gpu->version, target->version) == 0)
            return 0.1;
    }
    return 1;
}

// Targets of a kind divide its weight, so a further version of one compiler takes no time from the others.
static double weight_of(const TargetSet *targets, const Target *target) {
    double parts = 0;
    for (const Target *other = targets->items; other < targets->items + targets->count; other++)
        parts += strcmp(other->kind, target->kind) == 0 ? part_of_kind(targets, other) : 0;
    return target->weight * part_of_kind(targets, target) / fmax(parts, 1);
}

Schedule schedule_create(Arena *arena, const TargetSet *targets, uint64_t seed) {
    Schedule schedule = {.shares = ARENA_ARRAY(arena, Share, targets->count),
                         .count = targets->count,
                         .pcg = pcg_seed(hash_mix(seed), 0)};
    double total = 0;
    for (size_t i = 0; i < targets->count; i++) {
        const Target *target = &targets->items[i];
        REQUIRE(target->level_count <= MAX_LEVELS);
        schedule.shares[i] = (Share){.target = target,
                                     .weight = weight_of(targets, target),
                                     .typical = FIRST_GUESS_SECONDS,
                                     .levels = ARENA_ARRAY(arena, Yield, target->level_count)};
        total += schedule.shares[i].weight;
    }
    for (size_t i = 0; i < targets->count; i++)
        schedule.shares[i].weight /= total;
    return schedule;
}

// Buckets found, over those that its part of the time should have found. The 1s keep a lucky start in check.
static double boost(Yield part, Yield whole) {
    double expected = whole.seconds > 0 ? whole.found * part.seconds / whole.seconds : 0;
    return fmin(fmax((part.found + 1) / (expected + 1), LEAST_BOOST), MOST_BOOST);
}

static double turns(const Schedule *schedule, const Share *share, double seconds) {
    return seconds / (share->weight * boost(share->yield, schedule->yield));
}

static double turn_at(const Schedule *schedule, const Share *share, double now) {
    return share->turn + turns(schedule, share, share->running * (now + share->typical) - share->began);
}

void schedule_begin(Share *share, double began) {
    share->running++;
    share->began += began;
}

void schedule_end(Share *share, double began) {
    share->began = --share->running ? share->began - began : 0;
}

Share *schedule_pick_target(Schedule *schedule, const bool *open, double now) {
    Share *best = NULL;
    for (size_t i = 0; i < schedule->count; i++) {
        if (open[i] && (!best || turn_at(schedule, &schedule->shares[i], now) < turn_at(schedule, best, now)))
            best = &schedule->shares[i];
    }
    // A closed target saves up no time, or it would have the whole machine when it opens.
    for (size_t i = 0; best && i < schedule->count; i++) {
        if (!open[i])
            schedule->shares[i].turn = fmax(schedule->shares[i].turn, best->turn);
    }
    return best;
}

// Where the code is interpreted, a level that changes only the last stage can do no more than crash.
static double level_worth(const Target *target, const Level *level) {
    return target->interpreted && level->is_late ? 0.25 : 1;
}

size_t schedule_pick_level(Schedule *schedule, const Share *share, const bool *open) {
    const Target *target = share->target;
    double first = target->only_compiles ? DEFAULT_LEVEL_SHARE_OF_COMPILES : DEFAULT_LEVEL_SHARE, others = 0;
    for (size_t i = 1; i < target->level_count; i++)
        others += open[i] ? level_worth(target, &target->levels[i]) : 0;
    uint32_t weights[MAX_LEVELS] = {0};
    for (size_t i = 0; i < target->level_count; i++) {
        if (!open[i])
            continue;
        double base = i == 0 ? first : (1 - first) * level_worth(target, &target->levels[i]) / others;
        weights[i] = 1 + (uint32_t)(WEIGHT_SCALE * base * boost(share->levels[i], share->yield));
    }
    return pcg_weighted(&schedule->pcg, weights, target->level_count);
}

// An operation has its family's luck as well as its own. A large family gets more time than a small one, but
// less for each operation.
static void weigh_features(const Share *share, uint32_t *weights) {
    unsigned sizes[NAMED_FEATURE_COUNT] = {0};
    for (OpId op = 0; op < OP_COUNT; op++)
        sizes[op_info(op)->family]++;
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        double weight = boost(share->features[i], share->yield);
        if (i >= NAMED_FEATURE_COUNT) {
            Feature family = op_info((OpId)(i - NAMED_FEATURE_COUNT))->family;
            weight *= boost(share->features[family], share->yield) / sqrt(sizes[family]);
        }
        weights[i] = (uint32_t)(WEIGHT_SCALE * weight);
    }
}

FeatureSet schedule_pick_focus(Schedule *schedule, const Share *share, const Recipe *recipe) {
    FeatureSet focus = {0};
    if (!pcg_percent(&schedule->pcg, FOCUS_PERCENT))
        return focus;
    uint32_t weights[FEATURE_COUNT], wanted = pcg_between(&schedule->pcg, 1, 3);
    weigh_features(share, weights);
    for (int draws = 0; draws < FOCUS_DRAWS && wanted; draws++) {
        Feature feature = (Feature)pcg_weighted(&schedule->pcg, weights, FEATURE_COUNT);
        if (!features_has(&recipe->avoid, feature) && recipe_reaches(recipe, feature)) {
            features_add(&focus, feature);
            wanted--;
        }
    }
    return focus;
}

void schedule_charge(Schedule *schedule, Share *share, double seconds) {
    share->turn += turns(schedule, share, seconds);
}

static void yield_add(Yield *yield, Yield more) {
    yield->seconds += more.seconds;
    yield->found += more.found;
}

static void record(Schedule *schedule, Share *share, size_t level, const FeatureSet *features, Yield more) {
    yield_add(&schedule->yield, more);
    yield_add(&share->yield, more);
    yield_add(&share->levels[level], more);
    for (Feature feature = 0; feature < (Feature)FEATURE_COUNT; feature++) {
        if (features_has(features, feature))
            yield_add(&share->features[feature], more);
    }
}

void schedule_record_kernel(Schedule *schedule, Share *share, size_t level, const FeatureSet *features,
                            double seconds) {
    share->typical += TYPICAL_SMOOTHING * (seconds - share->typical);
    record(schedule, share, level, features, (Yield){.seconds = seconds});
}

void schedule_record_bucket(Schedule *schedule, Share *share, size_t level, const FeatureSet *features) {
    record(schedule, share, level, features, (Yield){.found = 1});
}

static void fade(Yield *yields, size_t count, double factor) {
    for (size_t i = 0; i < count; i++)
        yields[i] = (Yield){yields[i].seconds * factor, yields[i].found * factor};
}

void schedule_fade(Schedule *schedule, double seconds) {
    double factor = exp2(-seconds / YIELD_HALF_LIFE);
    fade(&schedule->yield, 1, factor);
    for (Share *share = schedule->shares; share < schedule->shares + schedule->count; share++) {
        fade(&share->yield, 1, factor);
        fade(share->levels, share->target->level_count, factor);
        fade(share->features, FEATURE_COUNT, factor);
    }
}
