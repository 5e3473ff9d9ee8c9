// The reducer: shrinks a kernel for as long as a predicate holds. It knows nothing of compilers. Every
// candidate that the predicate sees passes kernel_check, is well defined, and is new. docs/triage.md has the
// method.
#pragma once

#include "gen/eval/eval.h"

typedef struct {
    const Kernel *kernel;
    const Evaluation *evaluation;
    Arena *arena; // lasts as long as the candidate

    // The predicate's answer.
    bool interesting;
    const uint32_t *actual; // for wrong code: the words that came out
    uint64_t note;          // its own
} Candidate;

typedef struct {
    // Answers for each candidate. Returns false to end the reduction at once; the answers then do not count.
    // `current` is the interesting kernel that they were made from, and NULL for the first.
    bool (*judge)(void *context, const Candidate *current, Candidate *const *candidates, size_t count);
    // Called, if not NULL, with each kernel that is the smallest so far.
    void (*improved)(void *context, const Kernel *kernel);
    void *context;
    Language language;     // candidates print in it,
    uint32_t capabilities; // and need no more than these
    const unsigned *width; // the most candidates in one call, read before each; NULL or 0 for one
    // After `patience` candidates, only what makes the kernel shorter is tried, and after `limit` nothing.
    // 0 for the defaults.
    unsigned patience, limit;
} ReduceGoal;

typedef struct {
    Kernel *kernel;  // the smallest interesting one, in the arena; NULL if the first was not interesting
    unsigned judged; // candidates
    bool stopped;    // by the predicate
} Reduction;

// The kernel must be checked.
Reduction reduce(Arena *arena, const Kernel *kernel, const ReduceGoal *goal);
