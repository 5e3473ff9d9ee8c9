// Shares out CPU time among targets, levels and features. Each has a base weight, which is raised or lowered
// by how many new buckets it has lately yielded for its time. It only keeps accounts: no clock, no lock.
#pragma once

#include "exec/target.h"
#include "gen/generate/recipe.h"
#include "util/pcg.h"

typedef struct {
    double seconds, found;
} Yield;

typedef struct {
    const Target *target;
    double weight;    // the base weights of all targets add up to 1
    double turn;      // CPU seconds used, over the weight; the lowest goes next
    double typical;   // CPU seconds of one kernel, lately
    unsigned running; // kernels under way
    double began;     // the sum of their starts
    Yield yield;
    Yield *levels;
    Yield features[FEATURE_COUNT];
} Share;

typedef struct {
    Share *shares; // one for each target, in order
    size_t count;
    Yield yield;
    Pcg pcg;
} Schedule;

Schedule schedule_create(Arena *arena, const TargetSet *targets, uint64_t seed);

// The target that is furthest behind among those that are `open`, or NULL if none is.
Share *schedule_pick_target(Schedule *schedule, const bool *open, double now);
// Until it ends, a kernel counts for a typical one and the time that it has taken so far. Otherwise one
// thread after another would pick a target that hangs.
void schedule_begin(Share *share, double began);
void schedule_end(Share *share, double began);
// The index of a level, among those that are `open`. At least one must be.
size_t schedule_pick_level(Schedule *schedule, const Share *share, const bool *open);
// Often empty; else up to three features or operations that deserve more time, and that the recipe can reach.
FeatureSet schedule_pick_focus(Schedule *schedule, const Share *share, const Recipe *recipe);

// Counts CPU time against a target's share. An estimate may be charged ahead, and taken back later.
void schedule_charge(Schedule *schedule, Share *share, double seconds);
// Records the time that a kernel took, and the new bucket that one led to.
void schedule_record_kernel(Schedule *schedule, Share *share, size_t level, const FeatureSet *features,
                            double seconds);
void schedule_record_bucket(Schedule *schedule, Share *share, size_t level, const FeatureSet *features);
// Lets old yields fade, as `seconds` pass.
void schedule_fade(Schedule *schedule, double seconds);
