// Which part of a stage is at fault: the first pass after which a case fails, the switches that make it pass,
// and the lowest level at which it fails. Each is an experiment, on any case.
#pragma once

#include "triage/runner.h"

// No string is NULL; what could not be found is "".
typedef struct {
    // "Global Value Numbering". It may only expose a later pass's bug. None is named if the case fails with
    // no pass run, if the limit is ignored, or if the result does not repeat.
    const char *pass;
    const char *change;      // with `pass`: a short diff of the code before and after it
    StringList switches;     // those of Stage.switches that each make the case pass
    const char *first_level; // of a stage with an off_level and no pass limit: a level's name
} Guilt;

// `failure` is a trial on the runner's setup, and `stage` is what blame() gave, which may be NULL. A
// bisection takes about 14 compiles, each in a new worker. After trouble, nothing is found.
Guilt guilt_find(Runner *runner, Arena *arena, const Trial *failure, const Stage *stage);
