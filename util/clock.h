// Clocks, in seconds.
#pragma once

#include "util/base.h"

// Never goes back; for intervals.
double clock_monotonic(void);
// Since 1970; for what is stored and shown.
int64_t clock_unix(void);
// CPU time of this process, and of the calling thread.
double clock_process_cpu(void);
double clock_thread_cpu(void);
