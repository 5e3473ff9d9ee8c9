#include "cli/compilers.h"

#include "cli/output.h"
#include "cli/targets.h"
#include "util/text.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

// `timeout` and batch systems signal both a process and its group, which is still one request.
enum { SAME_REQUEST_MILLISECONDS = 250 };

// A handler can reach nothing but globals.
static Pool *_Atomic watched_pool;
static atomic_llong first_signal_at;

static void on_signal(int number) {
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    long long now = 1 + time.tv_sec * 1000LL + time.tv_nsec / 1000000, first = 0;
    if (!atomic_compare_exchange_strong(&first_signal_at, &first, now) &&
        now - first > SAME_REQUEST_MILLISECONDS)
        _exit(128 + number);
    Pool *pool = watched_pool;
    if (pool)
        pool_cancel(pool);
}

static void catch_signals(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    REQUIRE(sigaction(SIGINT, &action, NULL) == 0 && sigaction(SIGTERM, &action, NULL) == 0);
    REQUIRE(sigaction(SIGHUP, NULL, &hangup) == 0);
    if (hangup.sa_handler != SIG_IGN) // as under nohup
        REQUIRE(sigaction(SIGHUP, &action, NULL) == 0);
    // A closed pipe or a file size limit is an error to report, not a reason to lose the run.
    REQUIRE(signal(SIGPIPE, SIG_IGN) != SIG_ERR && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
}

bool compilers_was_interrupted(void) {
    return first_signal_at != 0;
}

// A target that only compiles is not worth a campaign's time beside a twin that gives results, unless it is
// named in full.
static void drop_weak_twins(const Settings *settings, TargetSet *targets) {
    for (size_t i = targets->count; i--;) {
        const Target *target = &targets->items[i];
        if (target->only_compiles && target->twin && targets_find(targets, target->twin->name) &&
            !strings_hold(&settings->targets, target->name))
            LIST_REMOVE(targets, i, 1);
    }
}

ExitStatus compilers_open(const Settings *settings, bool is_campaign, Compilers *compilers) {
    TargetSet *targets = ARENA_NEW(settings->arena, TargetSet);
    ExitStatus status = targets_from_settings(settings, false, targets);
    if (is_campaign && !settings->languages.count)
        drop_weak_twins(settings, targets);
    return status == STATUS_CLEAN ? compilers_start(settings, targets, compilers) : status;
}

ExitStatus compilers_start(const Settings *settings, const TargetSet *targets, Compilers *compilers) {
    Error error;
    PoolSettings pool_settings = targets_pool_settings(settings);
    *compilers = (Compilers){.pool = pool_create(&pool_settings, &error),
                             .targets = targets,
                             .levels = settings->levels,
                             .compile_limit = pool_settings.compile_limit,
                             .run_limit = pool_settings.run_limit,
                             .options = targets_compiler_options(settings->arena, settings)};
    if (!compilers->pool)
        return output_fail(STATUS_CANNOT_TEST, "%s", error.message);
    watched_pool = compilers->pool;
    catch_signals();
    if (compilers_was_interrupted())
        pool_cancel(compilers->pool);
    return STATUS_CLEAN;
}

void compilers_close(Compilers *compilers) {
    watched_pool = NULL;
    if (compilers->pool)
        pool_destroy(compilers->pool);
    compilers->pool = NULL;
}
