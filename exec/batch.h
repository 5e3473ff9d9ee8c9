// Several kernels in one compile, for targets on which a compile has a large fixed cost.
#pragma once

#include "exec/pool.h"

// The jobs have generated kernels, and differ only in their source, launch and options. Those with the same
// options share a compile, up to the target's `batch` of them, and each then runs by itself, `threads` at a
// time. A compile that fails is split, so every verdict on a compile is of one kernel alone. A result that is
// `in_company` may not be what its kernel gives alone.
void batch_run(Pool *pool, const Job *jobs, JobResult *results, size_t count, unsigned threads);
