// Attribution: whether a known bug's cure explains a failure. That is cheap, and makes a probable hit; tie.h
// has the stricter test.
#pragma once

#include "triage/sign/cure.h"

// A reduced bucket, as the store holds it.
typedef struct {
    const char *compiler; // the family; those of other families than the setup's are passed over
    Language language;
    Verdict kind;
    const char *key, *cure;
    const char *ir;    // its reduced kernel
    const char *level; // at which that fails
    const char
        *wider; // further lines of its cure, for probable hits and steering, but never for a proof; or NULL
} KnownBug;

// With its wider lines.
Cure known_cure(Arena *arena, const KnownBug *bug);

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

// `failure` is a failed trial on `setup`. It mostly costs a compile or two.
Attribution attribute(const TrialSetup *setup, const Trial *failure, KnownBugs known);

// A known bug that could explain a failure, with its cure parsed.
typedef struct {
    const KnownBug *bug;
    Cure cure;
} Suspect;
typedef LIST_OF(Suspect) Suspects;

// Those of the target's compiler and of a like kind, in order, but with the same kind first.
Suspects suspects_of(Arena *arena, KnownBugs known, const Target *target, Verdict kind);
// The one that explains the failure, or NULL.
const KnownBug *suspects_explain(const Suspects *suspects, Experiment *experiment);
