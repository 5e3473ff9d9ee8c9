#include "exec/batch.h"

#include "util/join.h"

#include <math.h>

enum { MOST_SPLIT_AT_ONCE = 8 }; // a failed batch of more is first split into smaller batches
enum { MOST_QUICK_TIMES = 4 };

// A batch that takes too long is only split, so its limit can be short: then a hang is not waited out twice.
void batch_compile(Pool *pool, const Job *jobs, size_t count, JobResult *compiled) {
    Arena arena = {0};
    const char **sources = ARENA_ARRAY(&arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        sources[i] = jobs[i].source;
    Job job = *jobs;
    job.source = join_sources(&arena, job.target->language, sources, count);
    job.compile_only = job.is_joint = true;
    double quick = job.target->quick_seconds;
    job.compile_limit = fmin(pool_compile_limit(pool, &job) + quick, MOST_QUICK_TIMES * quick);
    pool_run(pool, &job, compiled);
    arena_free(&arena);
}

static void run_alike(Pool *pool, const Job *jobs, JobResult *results, size_t count);

static void split(Pool *pool, const Job *jobs, JobResult *results, size_t count, const JobResult *failure) {
    size_t size = count > MOST_SPLIT_AT_ONCE ? (size_t)ceil(sqrt((double)count)) : 1;
    for (size_t first = 0; first < count; first += size)
        run_alike(pool, jobs + first, results + first, MIN_OF(size, count - first));
    bool is_explained = failure->trouble || failure->verdict == VERDICT_COMPILER_HANG ||
                        failure->verdict == VERDICT_UNSUPPORTED;
    for (const JobResult *result = results; result < results + count; result++)
        is_explained |= result->trouble || result->failed_in_company || result->verdict == failure->verdict;
    results->failed_in_company |= !is_explained;
}

// A compile that failed was wasted by the kernels that fail so themselves, if there are any.
static void share_time(JobResult *results, size_t count, const JobResult *compiled) {
    size_t culprits = 0;
    for (size_t i = 0; i < count && compiled->verdict != VERDICT_PASS; i++)
        culprits += results[i].verdict == compiled->verdict;
    for (size_t i = 0; i < count; i++)
        if (!culprits || results[i].verdict == compiled->verdict)
            results[i].compile_seconds += compiled->compile_seconds / (double)(culprits ? culprits : count);
}

static void run_alike(Pool *pool, const Job *jobs, JobResult *results, size_t count) {
    if (count == 1) {
        pool_run(pool, jobs, results);
        return;
    }
    Arena arena = {0};
    JobResult compiled = {0};
    batch_compile(pool, jobs, count, &compiled);
    if (compiled.verdict != VERDICT_PASS)
        split(pool, jobs, results, count, &compiled);
    for (size_t i = 0; i < count && compiled.verdict == VERDICT_PASS; i++) {
        Job member = jobs[i];
        Launch launch = *member.launch;
        launch.entry = joined_entry(&arena, i);
        member.launch = &launch;
        member.compiled = &compiled;
        // One that hangs will get the whole limit alone.
        member.run_limit = member.target->is_gpu ? LEAST_GPU_RUN_LIMIT : member.run_limit;
        pool_run(pool, &member, &results[i]);
    }
    share_time(results, count, &compiled);
    result_free(&compiled);
    arena_free(&arena);
}

void batch_run(Pool *pool, const Job *jobs, JobResult *results, size_t count) {
    Arena arena = {0};
    bool *is_done = ARENA_ARRAY(&arena, bool, count);
    for (size_t first = 0; first < count; first++) {
        if (is_done[first])
            continue;
        LIST_OF(Job) alike = {0};
        for (size_t i = first; i < count; i++)
            if (strcmp(jobs[i].options, jobs[first].options) == 0)
                LIST_PUSH(&arena, &alike, jobs[i]);
        JobResult *next = ARENA_ARRAY(&arena, JobResult, alike.count);
        run_alike(pool, alike.items, next, alike.count);
        for (size_t i = first; i < count; i++) {
            if (strcmp(jobs[i].options, jobs[first].options) == 0) {
                results[i] = *next++;
                is_done[i] = true;
            }
        }
    }
    arena_free(&arena);
}
