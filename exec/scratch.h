// A temporary folder that holds the folders of workers. Its owner keeps it locked, so one that is not locked
// was left by a process that was killed, and the next to make one removes it.
#pragma once

#include "util/base.h"

typedef struct {
    char *path;
    int lock;
} Scratch;

// In $TMPDIR, or /tmp.
bool scratch_create(Scratch *scratch, Error *error);
void scratch_remove(Scratch *scratch);
