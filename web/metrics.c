// The Prometheus text format, version 0.0.4. No label holds a bucket or a campaign, so the series stay few.
#include "web/condition.h"
#include "web/health_view.h"

static void begin_metric(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP lanesmith_%s %s\n# TYPE lanesmith_%s %s\n", name, help, name, type);
}

static void append_metric(Buffer *out, const char *name, const char *type, const char *help, double value) {
    begin_metric(out, name, type, help);
    buffer_printf(out, "lanesmith_%s %.15g\n", name, value);
}

static void append_labelled(Buffer *out, const char *name, const char *label, const char *text,
                            double value) {
    buffer_printf(out, "lanesmith_%s{%s=\"", name, label);
    for (const char *at = text; *at; at++) {
        if (strchr("\\\"\n", *at))
            buffer_putc(out, '\\');
        buffer_putc(out, *at == '\n' ? 'n' : *at);
    }
    buffer_printf(out, "\"} %.15g\n", value);
}

static void append_buckets(const BucketRowList *rows, Buffer *out) {
    uint64_t by_state[STATE_COUNT] = {0}, hits = 0;
    LIST_EACH(row, rows) {
        by_state[row->state]++;
        hits += row->hits;
    }
    begin_metric(out, "buckets", "gauge", "Buckets in each state.");
    for (BucketState state = 0; state < STATE_COUNT; state++)
        append_labelled(out, "buckets", "state", bucket_state_name(state), (double)by_state[state]);
    BucketCounts counts = health_count_buckets(rows);
    append_metric(out, "bugs", "gauge", "Reduced buckets that are open or fixed.", (double)counts.bugs);
    append_metric(out, "pending_reductions", "gauge", "Buckets that await reduction.",
                  (double)counts.pending);
    append_metric(out, "hits_total", "counter", "Failures, over all buckets.", (double)hits);
}

static void append_campaigns(const Health *health, int64_t now, Buffer *out) {
    Overall overall = condition_overall(health, now);
    int64_t heartbeat = 0;
    LIST_EACH(campaign, &health->campaigns)
        heartbeat = MAX_OF(heartbeat, campaign->heartbeat);
    append_metric(out, "kernels_total", "counter", "Kernels tested.", (double)health->kernels);
    append_metric(out, "runs_total", "counter", "Runs of a kernel on a target.", (double)health->runs);
    append_metric(out, "kernels_per_second", "gauge", "The rate of the live campaigns.", overall.rate);
    append_metric(out, "campaigns_alive", "gauge", "Campaigns with a recent heartbeat.",
                  (double)overall.alive);
    append_metric(out, "last_heartbeat_timestamp_seconds", "gauge", "The latest heartbeat; 0 for none.",
                  (double)heartbeat);
    begin_metric(out, "condition", "gauge", "1 for the condition that the fuzzing is in.");
    for (Condition condition = 0; condition < CONDITION_COUNT; condition++)
        append_labelled(out, "condition", "condition", condition_name(condition),
                        condition == overall.condition);
}

typedef enum { TARGET_RATE, TARGET_RESTARTS, TARGET_ACTIVITY, TARGET_SET_ASIDE, TARGET_METRICS } TargetMetric;

typedef struct {
    const char *name;
    double values[TARGET_METRICS];
} TargetSum;
typedef LIST_OF(TargetSum) TargetSumList;

static void add_target(Arena *arena, TargetSumList *sums, const TargetHealth *target) {
    size_t at = 0;
    while (at < sums->count && strcmp(sums->items[at].name, target->name) != 0)
        at++;
    if (at == sums->count)
        LIST_PUSH(arena, sums, (TargetSum){.name = target->name});
    double *values = sums->items[at].values;
    values[TARGET_RATE] += target->rate;
    values[TARGET_RESTARTS] += (double)target->restarts;
    values[TARGET_ACTIVITY] = MAX_OF(values[TARGET_ACTIVITY], (double)target->last_activity);
    values[TARGET_SET_ASIDE] += *target->set_aside != '\0';
}

static void append_targets(const Health *health, int64_t now, Buffer *out) {
    static const struct {
        const char *name, *help;
    } METRICS[TARGET_METRICS] = {
        [TARGET_RATE] = {"target_runs_per_second", "The target's rate in the live campaigns."},
        [TARGET_RESTARTS] = {"target_restarts", "Restarts of its workers in the live campaigns."},
        [TARGET_ACTIVITY] = {"target_last_activity_timestamp_seconds", "When it last ran a kernel."},
        [TARGET_SET_ASIDE] = {"target_set_aside", "Live campaigns that have set it aside."},
    };
    Arena arena = {0};
    TargetSumList sums = {0};
    LIST_EACH(campaign, &health->campaigns) {
        if (!campaign_is_alive(campaign, now))
            continue;
        LIST_EACH(target, &campaign->targets)
            add_target(&arena, &sums, target);
    }
    for (TargetMetric metric = 0; metric < TARGET_METRICS; metric++) {
        begin_metric(out, METRICS[metric].name, "gauge", METRICS[metric].help);
        LIST_EACH(sum, &sums)
            append_labelled(out, METRICS[metric].name, "target", sum->name, sum->values[metric]);
    }
    arena_free(&arena);
}

void health_append_metrics(const Health *health, const BucketRowList *rows, int64_t now, Buffer *out) {
    append_buckets(rows, out);
    append_campaigns(health, now, out);
    append_targets(health, now, out);
}
