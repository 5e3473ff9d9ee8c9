// From a failure to a bucket. `attribute` asks cheaply whether a known bug explains it; `diagnose` reduces it
// and signs it. Both block, may be called from many threads at once, and end soon after pool_cancel.
#pragma once

#include "triage/sign/sign.h"
#include "triage/trial.h"

// A reduced bucket, as the store holds it.
typedef struct {
    const char *compiler; // the family; those of other families than the bench's are passed over
    Verdict kind;
    const char *key, *cure;
    const char *ir; // its reduced kernel
} KnownBug;

// The most frequent first.
typedef struct {
    const KnownBug *items;
    size_t count;
} KnownBugs;

typedef struct {
    Trouble trouble;       // if set, nothing was decided
    const KnownBug *known; // the one that explains the failure, or NULL
    uint32_t compiles;
    double cpu_seconds; // of workers
} Attribution;

// `failure` is a failed trial on `bench`. Crashes and compile errors cost no compile, and others mostly one
// or two. Set `want_ptx` in the bench of the failure, or it may take one more.
Attribution attribute(const Bench *bench, const Trial *failure, KnownBugs known);

typedef struct {
    uint32_t compiles;
    double seconds;     // by the wall clock
    double cpu_seconds; // of workers
} Effort;

typedef struct {
    Bench bench;          // where the kernel fails; its limits are those of the campaign
    const Kernel *kernel; // as generated, or as last given to `improved`
    Verdict kind;
    KnownBugs known;
    // How many candidates to try at once; 0 for one. More is faster, and wastes some compiles. It is read
    // before each batch, so `should_stop` may change it.
    unsigned width;
    // Called, if not NULL, with each smaller kernel that still fails, and this call's effort so far.
    void (*improved)(void *context, const Kernel *kernel, Effort effort);
    // Asked, if not NULL, between compiles. Once it says so, the diagnosis ends as DIAGNOSIS_INTERRUPTED.
    bool (*should_stop)(void *context);
    void *context;
} DiagnosisRequest;

typedef enum {
    DIAGNOSIS_SIGNED,      // all of the Diagnosis is set
    DIAGNOSIS_KNOWN,       // on the way, it proved to be a hit of `known`; only that and `effort` are set
    DIAGNOSIS_FLAKY,       // the kernel does not fail, or not every time
    DIAGNOSIS_INTERRUPTED, // by `should_stop`, or by `trouble`; resume from the last improved kernel
} DiagnosisStatus;

typedef struct {
    DiagnosisStatus status;
    Trouble trouble;
    Effort effort;
    // The bucket that this is: it has the same key, or each one's cure fixes the other's kernel. Else NULL.
    const KnownBug *known;
    Trial trial;           // of the reduced kernel, on the request's bench, in a fresh worker, with its PTX
    Evaluation evaluation; // of the reduced kernel
    uint32_t lines;        // of its body, helpers included
    double time_limit;     // for a hang: the CPU seconds that it outlasted
    Signature signature;
} Diagnosis;

// All that the result points at is in the arena, or in the request.
Diagnosis diagnose(Arena *arena, const DiagnosisRequest *request);

// For two buckets that were signed apart, say at the same time: whether each one's cure fixes the other's
// kernel. Costs up to four compiles. False where either kernel does not fail on this bench, and on trouble.
bool known_bugs_are_one(const Bench *bench, const KnownBug *a, const KnownBug *b);
