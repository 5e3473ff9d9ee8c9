// From a failure to a signed, reduced kernel. It blocks, may be called from many threads at once, and ends
// soon after pool_cancel.
#pragma once

#include "triage/known.h"
#include "triage/sign/sign.h"

typedef struct {
    uint32_t compiles;
    double seconds;     // by the wall clock
    double cpu_seconds; // of workers
} Effort;

typedef struct {
    TrialSetup setup;     // where the kernel fails, from compilers_setup
    const Kernel *kernel; // as generated, or as last given to `improved`
    Verdict kind;
    KnownBugs known; // the reduction keeps clear of those that do not explain the failure
    // How many candidates to try at once; 0 for one. More is faster, and wastes some compiles. It is read
    // before each batch, so `should_stop` may change it.
    unsigned width;
    // Called, if not NULL, with each smaller kernel that still fails, and this call's effort so far.
    void (*improved)(void *context, const Kernel *kernel, Effort effort);
    // Asked, if not NULL, between compiles. Once it says so, the diagnosis ends as DIAGNOSIS_INTERRUPTED.
    bool (*should_stop)(void *context);
    void *context;
    bool reduces_known; // a known bug that explains the failure does not end the diagnosis
} DiagnosisRequest;

typedef enum {
    DIAGNOSIS_SIGNED,      // all of the Diagnosis is set, but `known`
    DIAGNOSIS_KNOWN,       // on the way, it proved to be a hit of `known`; only that and `effort` are set
    DIAGNOSIS_FLAKY,       // the kernel does not fail, or not every time
    DIAGNOSIS_INTERRUPTED, // by `should_stop`, or by `trouble`; resume from the last improved kernel
} DiagnosisStatus;

typedef struct {
    DiagnosisStatus status;
    Trouble trouble;
    Effort effort;
    const KnownBug *known;
    Trial trial;       // of the reduced kernel, on the request's setup, in a fresh worker
    uint32_t lines;    // of its body, helpers included
    double time_limit; // for a hang: the limit that it outlasted, in seconds
    Rate rate;         // of the reduced kernel
    Signature signature;
} Diagnosis;

// All that the result points at is in the arena, or in the request.
Diagnosis diagnose(Arena *arena, const DiagnosisRequest *request);
