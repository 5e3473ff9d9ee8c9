// How campaigns are doing: what they write every few seconds, and what the dashboard reads.
#pragma once

#include "triage/store/fields.h"
#include "triage/store/store.h"

typedef struct {
    const char *reason;
    uint64_t runs;
} UnsupportedRuns;

typedef struct {
    const char *name;
    uint64_t runs, restarts, unsupported;
    double rate;           // runs a second, lately
    int64_t last_activity; // 0 for never
    const char *set_aside; // why it is not being used; "" while it is
    const char *activity, *levels_left_out;
    bool only_compiles;
    LIST_OF(UnsupportedRuns) unsupported_reasons;
    StringList features, operations;                 // that it has had
    StringList missing_features, missing_operations; // that it could have, and has not
} TargetHealth;

typedef struct {
    const char *compiler;
    const char *feature;
    const char *bucket; // the ID of the frequent bug that is being avoided
} AvoidedFeature;

typedef struct {
    uint64_t id; // 0 in the first heartbeat, which fills it in
    const char *host;
    const char *command;
    int64_t pid;
    const char *pid_space; // from health_pid_space
    bool is_gone;          // the store sets it on reading: the process was of this machine, and is no more
    int64_t started;
    int64_t heartbeat;      // the store sets it
    int64_t ended;          // 0 while it runs, and for ever if it was killed
    const char *end_reason; // "time limit", "interrupted", "the disk is full", ...
    uint64_t kernels, runs; // since it started
    double rate;            // kernels a second, lately
    uint32_t jobs;
    uint32_t pending_reductions;
    const char *outlook; // what more time is likely to find, for people
    LIST_OF(TargetHealth) targets;
    LIST_OF(AvoidedFeature) avoided;
} CampaignHealth;

// A campaign with no heartbeat for this many seconds is taken for dead.
enum { HEALTH_SILENCE_LIMIT = 60 };

// The same in all processes that know each other by the same IDs, and in no other; or "".
const char *health_pid_space(Arena *arena);
bool campaign_is_alive(const CampaignHealth *campaign, int64_t now);

// A stretch of fuzzing, by all campaigns together. Where nothing ran, there is a gap between points.
typedef struct {
    int64_t start, end;
    uint64_t kernels;
    double rate;   // kernels a second while something ran
    uint64_t bugs; // of those that bucket_counts counts now, the ones first seen by its end; all, in the last
} HealthPoint;

typedef struct {
    LIST_OF(CampaignHealth) campaigns; // the latest few, newest first
    LIST_OF(HealthPoint) series;       // oldest first; a few hundred at most, coarser as time goes on
    uint64_t kernels, runs;            // of all campaigns ever, those of merged databases included
} Health;

// Saves the record, and adds what is new since the last one to the totals and the series.
bool store_heartbeat(Store *store, CampaignHealth *campaign, Error *error);
// The series counts the bugs among `rows`.
bool store_health(Store *store, Arena *arena, const BucketRowList *rows, Health *health, Error *error);

extern const Field CAMPAIGN_FIELDS[];
extern const Field HEALTH_FIELDS[]; // all but the campaigns

// For a merge: forgets the oldest campaigns that are over, if there are many.
struct Txn;
void health_trim(struct Txn *txn);
