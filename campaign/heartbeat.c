#include "campaign/heartbeat.h"

#include "campaign/coverage.h"
#include "campaign/outlook.h"
#include "triage/store/health.h"
#include "util/clock.h"

#include <limits.h>
#include <unistd.h>

static const double RATE_SMOOTHING = 0.3;

struct Heartbeat {
    const Parts *parts;
    CampaignReport first; // the store has had these figures from an earlier campaign
    CampaignHealth last;
    double last_at;
};

Heartbeat *heartbeat_create(const Parts *parts) {
    Run *run = parts->run;
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    Heartbeat *heartbeat = ARENA_NEW(&run->arena, Heartbeat);
    *heartbeat = (Heartbeat){parts, stats_report(parts->stats, &run->arena),
                             .last = {.host = arena_strdup(&run->arena, host),
                                      .command = run->settings.command,
                                      .pid = getpid(),
                                      .pid_space = health_pid_space(&run->arena),
                                      .started = clock_unix(),
                                      .jobs = run->jobs}};
    LIST_EACH(target, run->targets)
        LIST_PUSH(&run->arena, &heartbeat->last.targets,
                  (TargetHealth){.name = target->name, .only_compiles = target->only_compiles});
    return heartbeat;
}

static void advance(uint64_t *count, double *rate, uint64_t now, double seconds) {
    double lately = seconds > 0 ? (double)(now - *count) / seconds : 0;
    *rate = *rate > 0 ? *rate + RATE_SMOOTHING * (lately - *rate) : lately;
    *count = now;
}

static void list_avoided(const Parts *parts, CampaignHealth *health) {
    health->avoided.count = 0;
    LIST_EACH(each, &parts->bugs->all) {
        const Bug *bug = *each;
        bool is_avoided = false;
        LIST_EACH(target, parts->run->targets)
            is_avoided |= bugs_avoid(parts->bugs, bug, target);
        for (int feature = 0; is_avoided && feature < FEATURE_COUNT; feature++) {
            if (features_has(&bug->features, (Feature)feature))
                LIST_PUSH(
                    &parts->run->arena, &health->avoided,
                    (AvoidedFeature){bug->known.compiler, feature_name((Feature)feature), bug->id.text});
        }
    }
}

static void describe_target(Arena *arena, TargetHealth *health, const TargetReport *target) {
    Covered features = coverage_list(arena, &target->coverage, false),
            operations = coverage_list(arena, &target->coverage, true);
    health->features = features.had;
    health->missing_features = features.missing;
    health->operations = operations.had;
    health->missing_operations = operations.missing;
    health->set_aside = target->set_aside;
    health->activity = target->activity;
    health->levels_left_out = target->levels_left_out;
    memset(&health->unsupported_reasons, 0, sizeof health->unsupported_reasons);
    EACH_REASON(reason, target)
    LIST_PUSH(arena, &health->unsupported_reasons, (UnsupportedRuns){reason->text, reason->runs});
}

void heartbeat_write(Heartbeat *heartbeat, const CampaignReport *report) {
    Run *run = heartbeat->parts->run;
    CampaignHealth *health = &heartbeat->last;
    const CampaignReport *first = &heartbeat->first;
    double since = clock_thread_cpu(), seconds = report->seconds - heartbeat->last_at;
    heartbeat->last_at = report->seconds;
    advance(&health->kernels, &health->rate, report->tally.kernels - first->tally.kernels, seconds);
    health->runs = report->tally.runs - first->tally.runs;
    health->pending_reductions = (uint32_t)report->pending;
    health->ended = report->end == END_NONE ? 0 : clock_unix();
    health->end_reason = report->end_reason;
    Arena arena = {0};
    health->outlook = report->tally.runs == report->tally.unsupported
                          ? ""
                          : arena_format(&arena, "%s %s", outlook_evidence(&arena, &report->outlook),
                                         outlook_forecast(&arena, &report->outlook, report->seconds));
    for (size_t i = 0; i < health->targets.count; i++) {
        TargetHealth *target = &health->targets.items[i];
        const TargetReport *now = &report->targets.items[i], *then = &first->targets.items[i];
        advance(&target->runs, &target->rate, now->tally.runs - then->tally.runs, seconds);
        target->restarts = now->restarts - then->restarts;
        target->unsupported = now->tally.unsupported - then->tally.unsupported;
        target->last_activity = pool_stats(run->settings.compilers.pool, now->target).last_active;
        describe_target(&arena, target, now);
    }
    list_avoided(heartbeat->parts, health);
    Error error;
    bool ok;
    UNLOCKED(run, ok = store_heartbeat(run->settings.store, health, &error));
    (void)stats_stored(heartbeat->parts->stats, since, ok, &error);
    arena_free(&arena);
}
