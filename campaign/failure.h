// A kernel that failed, on its way to a bucket.
#pragma once

#include "triage/store/bucket.h"
#include "triage/trial.h"

// Where a kernel came from.
typedef struct {
    const char *recipe;
    bool from_seed; // with the user's settings, `seed` alone gives the kernel
    uint64_t seed;
    bool is_steered; // it was generated in this run, so steering has counted it
    double made_at;  // by its target's steering
    FeatureSet features;
} Origin;

typedef struct {
    Arena arena; // holds all that it points at
    const Target *target;
    TrialSetup setup;
    Origin origin;
    const Kernel *kernel;
    Verdict kind;
    // Where it failed in an earlier run; NULL once it has failed in this one, and so has a trial.
    const Setup *first;
    Trial trial;
    const char *message;         // of a crash, masked; "" if there is none
    double found_at, started_at; // seconds into the run; the second, of its reduction
    double seconds;              // the CPU time spent on it so far
    uint64_t compared;           // the revision of the catalog that it has been compared with
    BucketId sampled_from;       // the bug whose cure explains it, if it is being reduced all the same
    BucketId id;                 // its pending row
    enum { FAILURE_WAITING, FAILURE_COMPARING, FAILURE_REDUCING } stage;
} Failure;

Failure *failure_create(const Target *target, const TrialSetup *setup, const Origin *origin,
                        const Kernel *kernel);
void failure_free(Failure *failure);
void failure_take_trial(Failure *failure, const Trial *trial);
// Its setup. Once it has hung for the whole limit, further runs get a short one, and the reduced kernel the
// whole again: other targets are waiting for the core.
TrialSetup failure_setup(const Failure *failure);
// Runs it in a fresh worker. Call it without the lock.
Trial failure_rerun(Failure *failure);
