// The pool has no thread of its own. A caller waits at the gate for a place, and then drives its job's
// workers itself. Cancelling makes a descriptor readable that every running job polls; as those jobs leave,
// the waiting ones pass the gate and see the flag.
#include "exec/pool.h"

#include "exec/backend/backend.h"
#include "exec/parallel.h"
#include "exec/pool/gate.h"
#include "exec/pool/machine.h"
#include "exec/pool/steps.h"
#include "exec/scratch.h"
#include "util/clock.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct {
    const char *name;
    PoolStats stats;
} TargetStats;

struct Pool {
    PoolSettings settings;
    Scratch scratch;
    Gate gate;
    Roster roster;
    int cancel_fd;
    atomic_bool cancelled;

    pthread_mutex_t stats_lock;
    Arena arena;
    LIST_OF(TargetStats) targets;
};

// Enough for each job to keep a worker of every kind warm, where memory and descriptors allow.
static size_t roster_capacity(unsigned jobs) {
    enum { KINDS_A_JOB = 10, SPARE = 8, WORKER_BYTES = 300 << 20, OTHER_FILES = 128 };
    uint64_t files = machine_claim_files();
    uint64_t by_files = files > OTHER_FILES ? (files - OTHER_FILES) / (STREAM_COUNT + 1) : 0;
    uint64_t by_memory = machine_memory_bytes() / 2 / WORKER_BYTES;
    uint64_t wanted = (uint64_t)jobs * KINDS_A_JOB + SPARE;
    uint64_t affordable = MIN_OF(by_files, by_memory);
    return MAX_OF(MIN_OF(wanted, affordable), (uint64_t)jobs + 2);
}

static PoolSettings with_defaults(Arena *arena, PoolSettings settings) {
    settings.jobs = settings.jobs ? settings.jobs : pool_default_jobs();
    settings.compile_limit = settings.compile_limit > 0 ? settings.compile_limit : POOL_COMPILE_LIMIT;
    settings.run_limit = settings.run_limit > 0 ? settings.run_limit : POOL_RUN_LIMIT;
    settings.worker_jobs = settings.worker_jobs ? settings.worker_jobs : POOL_WORKER_JOBS;
    // On a small machine a runaway must be caught before the kernel's own killer chooses a victim.
    if (!settings.memory_limit_mb)
        settings.memory_limit_mb = MIN_OF((uint64_t)POOL_MEMORY_LIMIT_MB, machine_memory_bytes() / 2 >> 20);
    settings.worker_path = settings.worker_path ? arena_strdup(arena, settings.worker_path) : NULL;
    return settings;
}

Pool *pool_create(const PoolSettings *settings, Error *error) {
    Scratch scratch;
    if (!scratch_create(&scratch, error))
        return NULL;
    int cancel_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (cancel_fd < 0) {
        error_set(error, "cannot start the workers: %s", strerror(errno));
        scratch_remove(&scratch);
        return NULL;
    }
    Pool *pool = checked_calloc(1, sizeof *pool);
    pool->settings = with_defaults(&pool->arena, *settings);
    pool->scratch = scratch;
    pool->cancel_fd = cancel_fd;
    pool->roster = (Roster){.program = pool->settings.worker_path,
                            .scratch = scratch.path,
                            .capacity = roster_capacity(pool->settings.jobs),
                            .member_jobs = pool->settings.worker_jobs};
    roster_init(&pool->roster);
    gate_init(&pool->gate, pool->settings.jobs);
    REQUIRE(pthread_mutex_init(&pool->stats_lock, NULL) == 0);
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    roster_destroy(&pool->roster);
    gate_destroy(&pool->gate);
    scratch_remove(&pool->scratch);
    close(pool->cancel_fd);
    pthread_mutex_destroy(&pool->stats_lock);
    arena_free(&pool->arena);
    free(pool);
}

unsigned pool_jobs(const Pool *pool) {
    return pool->settings.jobs;
}

double pool_compile_limit(const Pool *pool, const Job *job) {
    return job->compile_limit > 0 ? job->compile_limit : pool->settings.compile_limit;
}

void pool_cancel(Pool *pool) {
    int saved_errno = errno;
    if (!atomic_exchange(&pool->cancelled, true))
        eventfd_write(pool->cancel_fd, 1); // the first write cannot fail
    errno = saved_errno;
}

bool pool_cancelled(const Pool *pool) {
    return atomic_load(&pool->cancelled);
}

static void add_stats(PoolStats *sum, const PoolStats *more) {
    sum->runs += more->runs;
    sum->troubles += more->troubles;
    sum->restarts += more->restarts;
    sum->compile_seconds += more->compile_seconds;
    sum->run_seconds += more->run_seconds;
    sum->startup_seconds += more->startup_seconds;
    sum->interpret_seconds += more->interpret_seconds;
    sum->last_active = MAX_OF(sum->last_active, more->last_active);
}

static void record(Pool *pool, const Target *target, const PoolStats *cost) {
    pthread_mutex_lock(&pool->stats_lock);
    size_t at = 0;
    while (at < pool->targets.count && strcmp(pool->targets.items[at].name, target->name) != 0)
        at++;
    if (at == pool->targets.count)
        LIST_PUSH(&pool->arena, &pool->targets,
                  (TargetStats){.name = arena_strdup(&pool->arena, target->name)});
    add_stats(&pool->targets.items[at].stats, cost);
    pthread_mutex_unlock(&pool->stats_lock);
}

PoolStats pool_stats(Pool *pool, const Target *target) {
    PoolStats sum = {0};
    pthread_mutex_lock(&pool->stats_lock);
    LIST_EACH(each, &pool->targets)
        if (!target || strcmp(each->name, target->name) == 0)
            add_stats(&sum, &each->stats);
    pthread_mutex_unlock(&pool->stats_lock);
    return sum;
}

double pool_stats_vendor_seconds(const PoolStats *stats) {
    return stats->compile_seconds + stats->run_seconds + stats->startup_seconds;
}

void pool_run(Pool *pool, const Job *job, JobResult *result) {
    result_free(result);
    *result =
        (JobResult){.trouble = TROUBLE_CANCELLED, .verdict = VERDICT_UNSUPPORTED, .detail = "cancelled"};
    PoolStats cost = {0};
    gate_enter(&pool->gate, job->priority);
    if (!pool_cancelled(pool)) {
        Job own = *job;
        own.compile_limit = pool_compile_limit(pool, job);
        result->only_compiled = own.compile_only |= job->target->only_compiles;
        result->in_company = job->compiled != NULL;
        Steps steps = steps_begin(&pool->settings, &pool->roster, pool->cancel_fd, &own, result, &cost);
        job->target->backend->run(&steps);
        steps_end(&steps);
    }
    gate_leave(&pool->gate);
    cost.runs = !result->trouble && !job->is_joint;
    cost.troubles = result->trouble && result->trouble != TROUBLE_CANCELLED;
    cost.last_active = result->trouble ? 0 : clock_unix();
    record(pool, job->target, &cost);
}

typedef struct {
    Pool *pool;
    const Job *jobs;
    JobResult *results;
} Batch;

static void run_batch_job(void *context, size_t index) {
    const Batch *batch = context;
    pool_run(batch->pool, &batch->jobs[index], &batch->results[index]);
}

void pool_run_batch(Pool *pool, const Job *jobs, JobResult *results, size_t count) {
    parallel_for(count, pool->settings.jobs, run_batch_job, &(Batch){pool, jobs, results});
}
