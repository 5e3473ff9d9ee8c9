#include "exec/batch.h"

#include "exec/parallel.h"
#include "util/join.h"

#include <math.h>

enum { MOST_SPLIT_AT_ONCE = 8 }; // a failed batch of more is first split into smaller batches

typedef struct {
    Job job;
    JobResult *result;
} Member;

typedef struct {
    Pool *pool;
    Member *members;
    size_t count;
    unsigned threads;
    const JobResult *compiled;
} Batch;

// `quick_seconds` leaves room for what the other kernels add, and a hang still shows soon.
static void compile_together(const Batch *batch, JobResult *result) {
    Arena arena = {0};
    const char **sources = ARENA_ARRAY(&arena, const char *, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        sources[i] = batch->members[i].job.source;
    Job job = batch->members->job;
    job.source = join_sources(&arena, job.target->language, sources, batch->count);
    job.compile_only = job.is_joint = true;
    job.compile_limit = pool_compile_limit(batch->pool, &job) +
                        job.target->quick_seconds * (double)batch->count / job.target->batch;
    pool_run(batch->pool, &job, result);
    arena_free(&arena);
}

static void run_member(void *context, size_t index) {
    const Batch *batch = context;
    Arena arena = {0};
    Job job = batch->members[index].job;
    Launch launch = *job.launch;
    launch.entry = joined_entry(&arena, index);
    job.launch = &launch;
    job.compiled = batch->compiled;
    pool_run(batch->pool, &job, batch->members[index].result);
    batch->members[index].result->in_company = true;
    arena_free(&arena);
}

static void run_batch(Batch batch);

static void split(Batch batch, const JobResult *failure) {
    size_t size = batch.count > MOST_SPLIT_AT_ONCE ? (size_t)ceil(sqrt((double)batch.count)) : 1;
    for (size_t first = 0; first < batch.count; first += size)
        run_batch((Batch){batch.pool, batch.members + first, MIN_OF(size, batch.count - first),
                          .threads = batch.threads});
    bool is_explained = failure->trouble;
    for (size_t i = 0; i < batch.count; i++) {
        const JobResult *result = batch.members[i].result;
        is_explained |= result->trouble || result->failed_in_company || result->verdict == failure->verdict;
    }
    batch.members->result->failed_in_company |= !is_explained;
}

static void run_batch(Batch batch) {
    if (batch.count == 1) {
        pool_run(batch.pool, &batch.members->job, batch.members->result);
        return;
    }
    JobResult compiled = {0};
    batch.compiled = &compiled;
    compile_together(&batch, &compiled);
    if (compiled.verdict == VERDICT_PASS)
        parallel_for(batch.count, batch.threads, run_member, &batch);
    else
        split(batch, &compiled);
    for (size_t i = 0; i < batch.count; i++)
        batch.members[i].result->compile_seconds += compiled.compile_seconds / (double)batch.count;
    result_free(&compiled);
}

void batch_run(Pool *pool, const Job *jobs, JobResult *results, size_t count, unsigned threads) {
    Arena arena = {0};
    bool *is_taken = ARENA_ARRAY(&arena, bool, count);
    Member *members = ARENA_ARRAY(&arena, Member, count);
    for (size_t first = 0; first < count; first++) {
        size_t size = 0, most = MAX_OF(jobs[first].target->batch, 1U);
        for (size_t i = first; i < count && size < most; i++) {
            if (is_taken[i] || strcmp(jobs[i].options, jobs[first].options) != 0)
                continue;
            is_taken[i] = true;
            members[size++] = (Member){jobs[i], &results[i]};
        }
        if (size)
            run_batch((Batch){pool, members, size, .threads = threads});
    }
    arena_free(&arena);
}
