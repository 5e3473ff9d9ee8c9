// A cure: how to recognise a bucket's bug in another kernel. Its text, which the store keeps, has one entry a
// line. docs/triage.md has the format.
#pragma once

#include "triage/blame.h"
#include "triage/ptx/chain.h"
#include "triage/sign/rewrites.h"

// A rule, for kernels that hold all of `facts` and `operations`.
typedef struct {
    Rule rule;
    FactSet facts;
    StringList operations; // their shapes
} CureRule;

typedef struct {
    const char *stage;          // its name
    const char *message;        // a crash or an error with this message is the bug; "" for none
    LIST_OF(StringList) chains; // of PTX: hiding the first link of each defuses the bug
    LIST_OF(CureRule) rules;
    StringList marks;   // where a compiler crashed that left no message
    const char *unread; // the first line that this version does not know, or NULL
} Cure;
typedef LIST_OF(Cure) Cures;

Cure cure_parse(Arena *arena, const char *text);
const char *cure_text(Arena *arena, const Cure *cure);
// Whether it has any rewrite to try.
bool cure_rewrites(const Cure *cure);
// Without its rules about statements, calls and storage.
Cure cure_of_operations(Arena *arena, const Cure *cure);
// The lines of both texts, each once. One bug has many faces, and its cure grows with each that is met.
const char *cure_merge(Arena *arena, const char *known, const char *added);
// The family of a chain's first link.
typedef struct {
    const char *family;
    const char *chain; // the only one that starts so; NULL once there are more
} ChainStart;
typedef LIST_OF(ChainStart) ChainStarts;

// Two chains that start with like links are mostly faces of one bug, which has many more. So the cure that
// brings the second to `seen` gets a line for all such links. Returns `wider`, which may be NULL, with those
// lines added.
const char *cure_widen(Arena *arena, ChainStarts *seen, const char *text, const char *wider);

// As case_of_kernel, but with the cures applied wherever they fit. `is_cured` says whether any did.
Case cured_case(Arena *arena, const Job *job, const Kernel *kernel, const Evaluation *evaluation, Cures cures,
                bool *is_cured);

// A failed trial that cures are tried on.
typedef struct {
    Runner *runner;
    Arena *arena;
    const Trial *failure;
    const Stage *stage; // as far as its code tells, or NULL
    SiteMap map;
    Dataflow dataflow;
    Trial rewritten;                                     // the last with a cure applied
    enum { PTX_UNTRIED, PTX_FAILS_TOO, PTX_NO_USE } ptx; // whether the PTX, run by itself, shows the failure
} Experiment;

Experiment experiment_of(Runner *runner, Arena *arena, const Trial *failure);
// Takes a compile the first time.
bool experiment_can_edit_ptx(Experiment *experiment);
// Runs edited copies of its PTX.
void experiment_run_ptx(Experiment *experiment, const char *const *texts, Trial *trials, size_t count);
// Whether the cure's pattern is there. It takes no compile.
bool cure_applies(Experiment *experiment, const Cure *cure);
// Whether the kernel passes with all of the cures applied together. It mostly takes one compile.
bool cures_fix(Experiment *experiment, const Cure *const *cures, size_t count);
// For a cure that fixes the kernel: whether it changes so much that a like change elsewhere does as well.
bool cure_is_placebo(Experiment *experiment, const Cure *cure);
