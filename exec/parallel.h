#pragma once

#include "util/base.h"

// Calls `work` for each index below `count`, starting them in order, on up to `threads` threads, of which the
// caller's is one. Returns when all are done.
void parallel_for(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context);
