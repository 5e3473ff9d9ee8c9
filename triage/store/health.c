// A record for each of the latest campaigns, named by its ID in hex so that they sort by age, and one series
// for them all. When the series is full, the two neighbours that are closest for their age become one point.
#include "triage/store/health.h"

#include "triage/store/txn.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_CAMPAIGNS = 32, MOST_POINTS = 300, POINT_SECONDS = 5, ID_TIME_SHIFT = 20 };

static const Field UNSUPPORTED_FIELDS[] = {
    FIELD(UnsupportedRuns, reason, TEXT), FIELD(UnsupportedRuns, runs, U64), {0}};

static const Field TARGET_FIELDS[] = {
    FIELD(TargetHealth, name, TEXT),
    FIELD(TargetHealth, runs, U64),
    FIELD(TargetHealth, restarts, U64),
    FIELD(TargetHealth, unsupported, U64),
    FIELD(TargetHealth, rate, REAL),
    FIELD(TargetHealth, last_activity, I64),
    FIELD(TargetHealth, set_aside, TEXT),
    FIELD(TargetHealth, activity, TEXT),
    FIELD(TargetHealth, levels_left_out, TEXT),
    FIELD(TargetHealth, only_compiles, BOOL),
    FIELD_LIST_OF(TargetHealth, unsupported_reasons, UNSUPPORTED_FIELDS),
    FIELD(TargetHealth, features, TEXTS),
    FIELD(TargetHealth, operations, TEXTS),
    FIELD(TargetHealth, missing_features, TEXTS),
    FIELD(TargetHealth, missing_operations, TEXTS),
    {0},
};

static const Field AVOIDED_FIELDS[] = {
    FIELD(AvoidedFeature, compiler, TEXT),
    FIELD(AvoidedFeature, feature, TEXT),
    FIELD(AvoidedFeature, bucket, TEXT),
    {0},
};

const Field CAMPAIGN_FIELDS[] = {
    FIELD(CampaignHealth, id, U64),
    FIELD(CampaignHealth, host, TEXT),
    FIELD(CampaignHealth, pid, I64),
    FIELD(CampaignHealth, pid_space, TEXT),
    FIELD(CampaignHealth, outlook, TEXT),
    FIELD(CampaignHealth, command, TEXT),
    FIELD(CampaignHealth, started, I64),
    FIELD(CampaignHealth, heartbeat, I64),
    FIELD(CampaignHealth, ended, I64),
    FIELD(CampaignHealth, end_reason, TEXT),
    FIELD(CampaignHealth, kernels, U64),
    FIELD(CampaignHealth, runs, U64),
    FIELD(CampaignHealth, rate, REAL),
    FIELD(CampaignHealth, jobs, U32),
    FIELD(CampaignHealth, pending_reductions, U32),
    FIELD_LIST_OF(CampaignHealth, targets, TARGET_FIELDS),
    FIELD_LIST_OF(CampaignHealth, avoided, AVOIDED_FIELDS),
    {0},
};

static const Field POINT_FIELDS[] = {
    FIELD(HealthPoint, start, I64),
    FIELD(HealthPoint, end, I64),
    FIELD(HealthPoint, kernels, U64),
    {0},
};

static const Field PLOT_FIELDS[] = {
    FIELDS_OF(POINT_FIELDS), FIELD(HealthPoint, bugs, U64), FIELD(HealthPoint, rate, REAL), {0}};

const Field HEALTH_FIELDS[] = {
    FIELD(Health, kernels, U64), FIELD(Health, runs, U64), FIELD_LIST_OF(Health, series, PLOT_FIELDS), {0}};

// A host name is not enough: containers may share one.
const char *health_pid_space(Arena *arena) {
    enum { MOST_BYTES = 64 };
    struct stat space;
    const char *boot = file_read_text(arena, "/proc/sys/kernel/random/boot_id", MOST_BYTES, NULL);
    return boot && stat("/proc/self/ns/pid", &space) == 0
               ? arena_format(arena, "%016" PRIx64, hash_text(space.st_ino, boot))
               : "";
}

bool campaign_is_alive(const CampaignHealth *campaign, int64_t now) {
    return !campaign->ended && !campaign->is_gone && now - campaign->heartbeat <= HEALTH_SILENCE_LIMIT;
}

// Makes one point of points `at` and `at + 1`. "busy" leaves out a gap between them.
static void join_points(json_t *points, size_t at) {
    json_t *point = json_array_get(points, at), *next = json_array_get(points, at + 1);
    json_add_at(point, "kernels", json_integer_at(next, "kernels"));
    json_add_at(point, "busy", json_integer_at(next, "busy"));
    json_put(point, "end", json_integer(json_integer_at(next, "end")));
    REQUIRE(json_array_remove(points, at + 1) == 0);
}

static void thin_points(json_t *points, int64_t now) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t at = 0; at + 1 < json_array_size(points); at++) {
        int64_t start = json_integer_at(json_array_get(points, at), "start");
        int64_t end = json_integer_at(json_array_get(points, at + 1), "end");
        double cost = (double)(end - start) / sqrt((double)MAX_OF(now - start, 1));
        if (cost < least) {
            least = cost;
            best = at;
        }
    }
    join_points(points, best);
}

static void extend_series(Txn *txn, HealthPoint fresh) {
    json_t *series = txn_get_or_new(txn, TABLE_META, "series"), *points = json_array_at(series, "points");
    size_t count = json_array_size(points);
    const json_t *last = count ? json_array_get(points, count - 1) : NULL;
    // Campaigns that run side by side overlap, and their common time counts once.
    int64_t last_end = json_integer_at(last, "end");
    fresh.start = MAX_OF(fresh.start, last_end);
    fresh.end = MAX_OF(fresh.end, fresh.start);
    json_t *point = fields_write(json_object(), POINT_FIELDS, &fresh);
    json_put(point, "busy", json_integer(fresh.end - fresh.start));
    json_push(points, point);
    bool is_short = json_integer_at(last, "busy") < POINT_SECONDS || fresh.end == fresh.start;
    if (last && fresh.start == last_end && is_short)
        join_points(points, count - 1);
    if (json_array_size(points) > MOST_POINTS)
        thin_points(points, fresh.end);
    txn_put(txn, TABLE_META, "series", series);
}

void health_trim(Txn *txn) {
    StringList names = txn_names(txn, TABLE_HEALTH, "");
    int64_t now = clock_unix();
    size_t count = names.count;
    for (size_t i = 0; i < names.count && count > MOST_CAMPAIGNS; i++) {
        CampaignHealth campaign = {0};
        txn_read_fields(txn, &txn->arena, txn_get(txn, TABLE_HEALTH, names.items[i]), CAMPAIGN_FIELDS,
                        &campaign);
        if (!campaign_is_alive(&campaign, now)) {
            txn_delete(txn, TABLE_HEALTH, names.items[i]);
            count--;
        }
    }
}

static const char *campaign_name(Txn *txn, uint64_t id) {
    return arena_format(&txn->arena, "%016" PRIx64, id);
}

// The time, then bits that differ between databases; and above every ID so far.
static uint64_t new_campaign_id(Txn *txn, int64_t now) {
    StringList names = txn_names(txn, TABLE_HEALTH, "");
    uint64_t last = names.count ? strtoull(names.items[names.count - 1], NULL, 16) : 0;
    uint64_t salt = hash_text((uint64_t)now, txn->store->origin.text) % (1 << ID_TIME_SHIFT);
    uint64_t id = (uint64_t)now << ID_TIME_SHIFT | salt;
    return id > last ? id : last + 1 + salt % 1024;
}

static int64_t gain(const json_t *before, const char *key, uint64_t now) {
    return MAX_OF((int64_t)now - json_integer_at(before, key), 0);
}

static void save_heartbeat(Txn *txn, const CampaignHealth *campaign) {
    const char *name = campaign_name(txn, campaign->id), *origin_name = txn->store->origin.text;
    json_t *record = txn_get_or_new(txn, TABLE_HEALTH, name);
    int64_t kernels = gain(record, "kernels", campaign->kernels),
            since = json_integer_at(record, "heartbeat");

    json_t *origin = txn_get_or_new(txn, TABLE_ORIGIN, origin_name);
    json_add_at(origin, "kernels", kernels);
    json_add_at(origin, "runs", gain(record, "runs", campaign->runs));
    txn_put(txn, TABLE_ORIGIN, origin_name, origin);
    txn->changed_counts = true;
    extend_series(txn, (HealthPoint){.start = since ? since : campaign->started,
                                     .end = campaign->heartbeat,
                                     .kernels = (uint64_t)kernels});

    txn_put(txn, TABLE_HEALTH, name, fields_write(record, CAMPAIGN_FIELDS, campaign));
    if (!since)
        health_trim(txn);
}

bool store_heartbeat(Store *store, CampaignHealth *campaign, Error *error) {
    CampaignHealth saved = *campaign;
    saved.heartbeat = clock_unix();
    if (!saved.started)
        saved.started = saved.heartbeat;
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn)) {
        if (!campaign->id)
            saved.id = new_campaign_id(&txn, saved.heartbeat);
        save_heartbeat(&txn, &saved);
    }
    if (txn.ok)
        *campaign = saved;
    return txn.ok;
}

// Counted from the list as it is, since merges and decisions change the past.
static void count_bugs(Health *health, const BucketRowList *rows) {
    if (!health->series.count)
        return;
    LIST_EACH(row, rows) {
        size_t at = health->series.count - 1;
        while (at > 0 && row->first_seen <= health->series.items[at - 1].end)
            at--;
        health->series.items[at].bugs += bucket_counts(&(BucketRowList){row, 1, 1}).bugs;
    }
    for (size_t at = 1; at < health->series.count; at++)
        health->series.items[at].bugs += health->series.items[at - 1].bugs;
}

static void read_health(Txn *txn, Arena *arena, Health *health) {
    StringList names = txn_names(txn, TABLE_HEALTH, "");
    LIST_EACH(name, &names) {
        LIST_INSERT(arena, &health->campaigns, 0, (CampaignHealth){0});
        txn_read_fields(txn, arena, txn_get(txn, TABLE_HEALTH, *name), CAMPAIGN_FIELDS,
                        health->campaigns.items);
    }
    const char *here = health_pid_space(&txn->arena);
    LIST_EACH(campaign, &health->campaigns)
        campaign->is_gone = txn->ok && *here && strcmp(campaign->pid_space, here) == 0 && campaign->pid > 0 &&
                            kill((pid_t)campaign->pid, 0) != 0 && errno == ESRCH;
    names = txn_names(txn, TABLE_ORIGIN, "");
    LIST_EACH(name, &names) {
        const json_t *origin = txn_get(txn, TABLE_ORIGIN, *name);
        health->kernels += (uint64_t)json_integer_at(origin, "kernels");
        health->runs += (uint64_t)json_integer_at(origin, "runs");
    }
    const json_t *points = json_object_get(txn_get(txn, TABLE_META, "series"), "points");
    for (size_t i = 0; i < json_array_size(points); i++) {
        HealthPoint point = {0};
        txn_read_fields(txn, arena, json_array_get(points, i), POINT_FIELDS, &point);
        point.rate =
            (double)point.kernels / (double)MAX_OF(json_integer_at(json_array_get(points, i), "busy"), 1);
        LIST_PUSH(arena, &health->series, point);
    }
}

bool store_health(Store *store, Arena *arena, const BucketRowList *rows, Health *health, Error *error) {
    *health = (Health){0};
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn))
        read_health(&txn, arena, health);
    count_bugs(health, rows);
    return txn.ok;
}
