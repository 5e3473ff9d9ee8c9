// The catalog of known bugs: the baseline's findings and the database's reduced buckets, from any process.
// None is ever removed, and each has a revision, so that a failure is compared only with what is new to it.
#pragma once

#include "campaign/failure.h"
#include "campaign/run.h"
#include "campaign/steering.h"
#include "triage/known.h"

// One ID may be a bug twice: as the baseline's, and as the database's.
typedef struct {
    KnownBug known;
    BucketId id;
    BucketState state;
    uint32_t lines;
    uint64_t revision;                   // of the catalog, when the bug came or its cure last grew
    uint64_t hits, earlier_hits;         // in this run, and before it
    uint64_t probable_hits, next_sample; // by its cure alone; the count at which one of those is reduced
    bool is_joined;                      // to another, which now has its cases
    FeatureSet features;                 // without which it does not show
    Steer *steers;                       // one for each target
    const Bucket *finding;               // NULL unless it is the baseline's, as the rest is
    bool *is_live;                       // on each target: its own kernel has failed there as recorded
    Standing standing;
} Bug;

// Some of the bugs, with a copy of each that can be read without the lock.
typedef struct {
    KnownBugs known;
    Bug **bugs;
    uint64_t revision; // when the view was taken
} BugView;

// Other parts only read it.
typedef struct {
    Run *run;
    LIST_OF(Bug *) all; // the baseline's come first, in its order
    uint64_t revision;
    NamedKernelList corpus; // the kernels to mutate
    Steering *steerings;    // one for each target
    ChainStarts starts;
    uint64_t store_changes; // when it last read the store
} Bugs;

Bugs *bugs_create(Run *run);
// Reads what is new in the store. Fails only by ending the run.
bool bugs_refresh(Bugs *bugs);
// Among the database's; or NULL.
Bug *bugs_find(const Bugs *bugs, BucketId id);

Steering *bugs_steering(const Bugs *bugs, const Target *target);
// Charges the bug's allowance on that target.
void bugs_charge_hit(Bugs *bugs, Bug *bug, const Failure *failure, double seconds);
// Whether kernels for the target now do without the bug's features.
bool bugs_avoid(const Bugs *bugs, const Bug *bug, const Target *target);
// Returns the cures that the target's next kernels are tried with, and adds what they do without.
Cures bugs_steer(const Bugs *bugs, Arena *arena, const Target *target, FeatureSet *avoid);

// The bugs of the target's compiler that are newer than the revision `since`, the most frequent first. With
// `live_only`, without those of the baseline that were not seen to fail on the target.
BugView bugs_view(Bugs *bugs, Arena *arena, const Target *target, uint64_t since, bool live_only);
// NULL for NULL.
Bug *bugs_view_bug(const BugView *view, const KnownBug *known);

// Adds the cure of one more case of the bug to its own.
void bugs_grow_cure(Bugs *bugs, Bug *bug, const char *cure);
// Counts a failure that the bug's cure explains, and returns whether to reduce it all the same.
bool bug_samples_hit(Bug *bug);
void bugs_set_live(Bugs *bugs, Bug *bug, const Target *target);
// Whether the bug is the baseline's, and was fixed before the version that failed. Then it explains nothing.
bool bug_was_fixed(const Bug *bug, const TrialSetup *setup, const Trial *failure);
