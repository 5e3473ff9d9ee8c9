// What a campaign has come to.
#pragma once

#include "gen/features.h"
#include "triage/compilers.h"
#include "triage/store/bucket.h"

typedef enum {
    END_NONE, // it is still running
    END_TIME,
    END_KERNELS,
    END_INTERRUPTED,
    END_REPLACED,  // a compiler's file changed; a campaign on newly found targets can take over
    END_NO_TARGET, // all are set aside
    END_TROUBLE,   // the disk is full, or the database cannot be used
} CampaignEnd;

// Where CPU time goes, the workers' included.
typedef enum {
    COST_GENERATE,
    COST_EVALUATE, // one pass of the evaluator for each kernel, estimated from a sample
    COST_COMPILE,
    COST_RUN,
    COST_CONFIRM, // reruns, attribution to known bugs, and checks of a target's health
    COST_REDUCE,  // reduction, signing and grids
    COST_STORE,
    COST_COUNT
} Cost;

typedef struct {
    uint64_t kernels;
    uint64_t runs; // of generated and replayed kernels, that came to a verdict
    uint64_t failures, known_hits, unsupported, troubles;
    uint64_t judged;     // failures that came to a bucket or a finding of the baseline
    uint64_t flaky;      // failures that came again, but not every time
    uint64_t in_company; // failures that showed only where kernels shared a compile
    uint64_t skipped;    // runs of a fixed range that were not made while the target or a level was set aside
    double known_seconds; // of CPU, spent on finding and recognising bugs that were known already
} Tally;

enum { MOST_REASONS = 8, REASON_BYTES = 200 };

// Why some runs were unsupported.
typedef struct {
    char text[REASON_BYTES];
    uint64_t runs;
} Reason;

// The features and operations of the kernels that came to a verdict on a target.
typedef struct {
    FeatureSet reachable; // by the generator, there
    uint64_t runs[FEATURE_COUNT];
} Coverage;

typedef struct {
    const Target *target;
    Tally tally;
    double cpu_seconds;
    uint64_t restarts;
    const char *set_aside;        // why it is not being used, or NULL
    const char *level_aside;      // likewise, of the first of its other levels that is not
    const char *levels_left_out;  // those that it can never run, each with why; or NULL
    const char *activity;         // what it is busy with, in a few words
    uint64_t compiles;            // for any purpose, since the targets were last found
    Reason reasons[MOST_REASONS]; // the commonest first; one with no runs ends them
    Coverage coverage;
} TargetReport;

// A failure that is being reduced.
typedef struct {
    BucketId id;
    const Target *target;
    Verdict kind;
    double found_at, seconds;
    size_t first_lines, lines; // of IR: at its longest, and now
    uint32_t compiles;         // up to the last step
    bool is_paused;            // so that other targets have their share
} ReductionReport;

// What more time is likely to find. outlook.h has the method.
typedef struct {
    unsigned bugs, once, twice; // that this run added; and of those, the ones with so many hits
    unsigned unreduced;
    // The second of each pair takes each unreduced failure for a new bug.
    double unseen, unseen_most;
    double next_seconds, next_seconds_least; // to the next new bug; 0 if none was seen just once
} Outlook;

// A row that the run added or reopened, or one that it hit and the baseline should have had.
typedef struct {
    BucketId id;
    bool added, reopened;
    unsigned reopenings;
    bool counts;                 // it fails the run; outside a gate, set in the final report only
    double found_at, reduced_at; // seconds into the run; 0 for never
    const Target *target;        // where this run met it
    const Level *level;
    bool from_seed; // `seed` alone gives the kernel that met it
    uint64_t seed;
    const Bucket *bucket; // in the final report only
} Finding;

// What came of replaying one finding of the baseline.
typedef struct {
    const Bucket *bucket;
    Standing standing;
    uint64_t hits;  // by other kernels
    double seconds; // of its replay, by the clock
} BaselineReport;

typedef struct {
    CampaignEnd end;
    const char *end_reason;
    bool is_fixed; // it ran a fixed range of seeds
    bool is_gate;
    const char *left_out; // as in TargetSet
    double seconds;
    double seconds_limit;   // 0 for none
    uint64_t kernels_limit; // likewise
    unsigned jobs;
    Tally tally;
    uint64_t replayed; // kernels from files, counted once for each target
    uint64_t compiles; // for any purpose
    size_t unreplayed; // seeds and known findings that it did not get to
    size_t pending;    // failures in the reduction queue
    double cpu_total, cpu_compilers;
    double costs[COST_COUNT];
    double peak_megabytes; // of this process, without its workers
    LIST_OF(TargetReport) targets;
    LIST_OF(Finding) findings; // oldest first
    LIST_OF(BaselineReport) baseline;
    LIST_OF(ReductionReport) reductions;
    Outlook outlook;
} CampaignReport;
