// The known bugs that could explain a failure, with their cures parsed. For attribute.c and diagnose.c.
#pragma once

#include "triage/diagnose.h"

typedef struct {
    const KnownBug *bug;
    Cure cure;
} Suspect;
typedef LIST_OF(Suspect) Suspects;

// Those of the target's compiler and of this kind, in order. A miscompiled kernel may give wrong words, crash
// or hang, so those three count as one kind, and the same kind goes first.
Suspects suspects_of(Arena *arena, KnownBugs known, const Target *target, Verdict kind);
// The one that explains the failure, or NULL.
const KnownBug *suspects_explain(const Suspects *suspects, Examination *examination);
// Whether a newly signed bug, with this failure, is the suspect's.
bool suspect_is_same(Lab *lab, const Suspect *suspect, const Suspect *own, const Trial *failure);
