// Several kernels in one compile, for targets on which a compile has a large fixed cost. The jobs have
// generated kernels, and differ only in their source, launch and options. A result that is `in_company` may
// not be what its kernel gives alone.
#pragma once

#include "exec/pool.h"

// Compiles jobs with the same options together. If that passes, each can be run with `compiled`, and its
// joined_entry.
void batch_compile(Pool *pool, const Job *jobs, size_t count, JobResult *compiled);

// Runs the jobs, in as few compiles as their options allow. A compile that fails is split, so that every
// verdict on a compile is of one kernel alone.
void batch_run(Pool *pool, const Job *jobs, JobResult *results, size_t count);
