#include "campaign/stats.h"

#include "campaign/coverage.h"
#include "campaign/outlook.h"
#include "util/clock.h"

#include <sys/resource.h>

struct Stats {
    Run *run;
    CampaignReport counted; // without what this campaign's pool counts
};

// A target that is gone stays in the report. It is missed unless another version has taken its place.
static void take_over_target(Stats *stats, TargetReport earlier) {
    const char *name = earlier.target->name;
    earlier.set_aside = "its compiler was removed";
    earlier.activity = "gone";
    for (size_t i = 0; i < stats->run->targets->count; i++) {
        TargetReport *now = &stats->counted.targets.items[i];
        if (strcmp(now->target->name, name) == 0) {
            earlier.target = now->target;
            earlier.set_aside = earlier.level_aside = earlier.levels_left_out = NULL;
            *now = earlier;
            return;
        }
        if (target_names_match(now->target->name, name))
            earlier.set_aside = NULL;
    }
    LIST_PUSH(&stats->run->arena, &stats->counted.targets, earlier);
}

Stats *stats_create(Run *run) {
    CampaignReport earlier = run->settings.earlier ? *run->settings.earlier : (CampaignReport){0};
    Stats *stats = ARENA_NEW(&run->arena, Stats);
    *stats = (Stats){run,
                     {.is_fixed = run->is_fixed,
                      .is_gate = run->settings.is_gate,
                      .left_out = run->targets->left_out,
                      .seconds_limit = run->settings.seconds,
                      .kernels_limit = run->settings.kernels,
                      .jobs = run->jobs,
                      .outlook = earlier.outlook,
                      .tally.kernels = earlier.tally.kernels,
                      .replayed = earlier.replayed,
                      .compiles = earlier.compiles,
                      .cpu_compilers = earlier.cpu_compilers}};
    memcpy(stats->counted.costs, earlier.costs, sizeof earlier.costs);
    LIST_EACH(finding, &earlier.findings)
        LIST_PUSH(&run->arena, &stats->counted.findings, *finding);
    LIST_EACH(target, run->targets)
        LIST_PUSH(&run->arena, &stats->counted.targets, (TargetReport){.target = target});
    LIST_EACH(target, &earlier.targets)
        take_over_target(stats, *target);
    for (size_t i = 0; i < run->targets->count; i++)
        stats->counted.targets.items[i].coverage.reachable =
            coverage_reachable(&run->settings, &run->targets->items[i]);
    return stats;
}

Tally *stats_tally(Stats *stats, const Target *target) {
    return &stats->counted.targets.items[run_target_index(stats->run, target)].tally;
}

void stats_count_trial(Stats *stats, const Target *target, const Trial *trial, const FeatureSet *features) {
    TargetReport *counted = &stats->counted.targets.items[run_target_index(stats->run, target)];
    Tally *tally = &counted->tally;
    tally->runs += !trial->trouble;
    tally->troubles += trial->trouble && trial->trouble != TROUBLE_CANCELLED;
    tally->unsupported += !trial->trouble && trial->verdict == VERDICT_UNSUPPORTED;
    tally->failures += trial_failed(trial);
    tally->in_company += trial->failed_in_company;
    if (!trial->trouble)
        coverage_record(counted, trial, features);
}

void stats_count_kernels(Stats *stats, uint64_t generated, uint64_t replayed) {
    stats->counted.tally.kernels += generated;
    stats->counted.replayed += replayed;
}

void stats_charge(Stats *stats, const Target *target, Cost cost, double seconds) {
    double *costs = stats->counted.costs;
    // The evaluator's time is an estimate of a part of the generator's.
    if (cost == COST_EVALUATE) {
        seconds = MIN_OF(seconds, costs[COST_GENERATE]);
        costs[COST_GENERATE] -= seconds;
    }
    costs[cost] += seconds;
    if (target)
        schedule_charge(&stats->run->schedule, run_share(stats->run, target), seconds);
}

bool stats_stored(Stats *stats, double since, bool ok, const Error *error) {
    stats_charge(stats, NULL, COST_STORE, clock_thread_cpu() - since);
    return run_check(stats->run, ok, error);
}

static size_t find_row(const Stats *stats, BucketId id) {
    size_t at = 0;
    while (at < stats->counted.findings.count &&
           strcmp(stats->counted.findings.items[at].id.text, id.text) != 0)
        at++;
    return at;
}

Finding *stats_finding(Stats *stats, const Failure *failure, const StoreOutcome *outcome) {
    CampaignReport *counted = &stats->counted;
    size_t at = find_row(stats, outcome->id);
    if (at == counted->findings.count) {
        while (at > 0 && counted->findings.items[at - 1].found_at > failure->found_at)
            at--;
        LIST_INSERT(&stats->run->arena, &counted->findings, at,
                    (Finding){.id = outcome->id,
                              .found_at = failure->found_at,
                              .target = failure->target,
                              .level = failure->setup.job.level,
                              .from_seed = failure->origin.from_seed,
                              .seed = failure->origin.seed});
    }
    Finding *finding = &counted->findings.items[at];
    finding->added |= outcome->created;
    finding->reopened |= outcome->reopened;
    finding->reopenings += outcome->reopened;
    return finding;
}

void stats_forget_row(Stats *stats, BucketId id) {
    size_t at = find_row(stats, id);
    if (at < stats->counted.findings.count)
        LIST_REMOVE(&stats->counted.findings, at, 1);
}

void stats_look_ahead(Stats *stats) {
    Arena arena = {0};
    BucketRowList rows = {0};
    Error error;
    double since = clock_thread_cpu();
    bool ok = !stats->counted.findings.count || store_list(stats->run->settings.store, &arena, &rows, &error);
    stats->counted.seconds = run_elapsed(stats->run);
    if (stats_stored(stats, since, ok, &error))
        stats->counted.outlook = outlook_estimate(&stats->counted, &rows);
    arena_free(&arena);
}

// Not the kernels: in a fixed range, one kernel runs on every target.
static void add_tally(Tally *sum, const Tally *more) {
    sum->runs += more->runs;
    sum->failures += more->failures;
    sum->known_hits += more->known_hits;
    sum->known_seconds += more->known_seconds;
    sum->unsupported += more->unsupported;
    sum->judged += more->judged;
    sum->flaky += more->flaky;
    sum->in_company += more->in_company;
    sum->skipped += more->skipped;
    sum->troubles += more->troubles;
}

CampaignReport stats_report(Stats *stats, Arena *arena) {
    static const char *const reasons[] = {[END_NONE] = "",
                                          [END_TIME] = "time limit",
                                          [END_KERNELS] = "kernel limit",
                                          [END_INTERRUPTED] = "interrupted",
                                          [END_REPLACED] = "a compiler was replaced",
                                          [END_NO_TARGET] = "no target works"};
    const Run *run = stats->run;
    CampaignReport report = stats->counted;
    report.targets.items =
        arena_copy(arena, report.targets.items, report.targets.capacity, sizeof(TargetReport));
    report.findings.items =
        arena_copy(arena, report.findings.items, report.findings.capacity, sizeof(Finding));
    report.end = run->end;
    report.end_reason =
        run->end == END_TROUBLE ? arena_strdup(arena, run->trouble.message) : reasons[run->end];
    report.seconds = run_elapsed(run);
    report.cpu_total = clock_process_cpu();
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        report.peak_megabytes = (double)usage.ru_maxrss / 1024;
    for (size_t i = 0; i < report.targets.count; i++) {
        TargetReport *target = &report.targets.items[i];
        PoolStats pool = i < run->targets->count ? pool_stats(run->settings.compilers.pool, target->target)
                                                 : (PoolStats){0};
        target->cpu_seconds += pool_stats_vendor_seconds(&pool) + pool.interpret_seconds;
        target->restarts += pool.restarts;
        target->compiles = pool.runs;
        report.compiles += pool.runs;
        report.cpu_compilers += pool_stats_vendor_seconds(&pool);
        report.cpu_total += target->cpu_seconds;
        add_tally(&report.tally, &target->tally);
    }
    return report;
}
