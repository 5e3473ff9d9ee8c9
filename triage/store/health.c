// A record for each of the latest campaigns, named by its ID in hex so that they sort by age, and one series
// for them all. When the series is full, the two neighbours that are closest for their age become one point.
#include "triage/store/health.h"

#include "triage/store/catalog.h"
#include "triage/store/health_merge.h"
#include "util/clock.h"
#include "util/hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_CAMPAIGNS = 32, MOST_POINTS = 300, POINT_SECONDS = 5, ID_TIME_SHIFT = 20 };

static const Field CAMPAIGN_FIELDS[] = {
    {"id", FIELD_U64, offsetof(CampaignHealth, id)},
    {"host", FIELD_TEXT, offsetof(CampaignHealth, host)},
    {"command", FIELD_TEXT, offsetof(CampaignHealth, command)},
    {"pid", FIELD_I64, offsetof(CampaignHealth, pid)},
    {"started", FIELD_I64, offsetof(CampaignHealth, started)},
    {"heartbeat", FIELD_I64, offsetof(CampaignHealth, heartbeat)},
    {"ended", FIELD_I64, offsetof(CampaignHealth, ended)},
    {"end_reason", FIELD_TEXT, offsetof(CampaignHealth, end_reason)},
    {"kernels", FIELD_U64, offsetof(CampaignHealth, kernels)},
    {"runs", FIELD_U64, offsetof(CampaignHealth, runs)},
    {"rate", FIELD_REAL, offsetof(CampaignHealth, rate)},
    {"jobs", FIELD_U32, offsetof(CampaignHealth, jobs)},
    {"pending_reductions", FIELD_U32, offsetof(CampaignHealth, pending_reductions)},
    {0},
};

static const Field TARGET_FIELDS[] = {
    {"name", FIELD_TEXT, offsetof(TargetHealth, name)},
    {"runs", FIELD_U64, offsetof(TargetHealth, runs)},
    {"restarts", FIELD_U64, offsetof(TargetHealth, restarts)},
    {"unsupported", FIELD_U64, offsetof(TargetHealth, unsupported)},
    {"rate", FIELD_REAL, offsetof(TargetHealth, rate)},
    {"last_activity", FIELD_I64, offsetof(TargetHealth, last_activity)},
    {"set_aside", FIELD_TEXT, offsetof(TargetHealth, set_aside)},
    {0},
};

static const Field AVOIDED_FIELDS[] = {
    {"compiler", FIELD_TEXT, offsetof(AvoidedFeature, compiler)},
    {"feature", FIELD_TEXT, offsetof(AvoidedFeature, feature)},
    {"bucket", FIELD_TEXT, offsetof(AvoidedFeature, bucket)},
    {0},
};

static const Field POINT_FIELDS[] = {
    {"start", FIELD_I64, offsetof(HealthPoint, start)},
    {"end", FIELD_I64, offsetof(HealthPoint, end)},
    {"kernels", FIELD_U64, offsetof(HealthPoint, kernels)},
    {"bugs", FIELD_U64, offsetof(HealthPoint, bugs)},
    {0},
};

bool campaign_is_alive(const CampaignHealth *campaign, int64_t now) {
    return !campaign->ended && now - campaign->heartbeat <= HEALTH_SILENCE_LIMIT;
}

static uint64_t count_bugs(Txn *txn) {
    uint64_t bugs = 0;
    BucketRowList rows = catalog_rows(txn, &txn->arena);
    LIST_EACH(row, &rows)
        bugs += row->reduced && (bucket_state_is_open(row->state) || row->state == STATE_FIXED);
    return bugs;
}

// Makes one point of points `at` and `at + 1`. "busy" leaves out a gap between them.
static void join_points(json_t *points, size_t at) {
    json_t *point = json_array_get(points, at), *next = json_array_get(points, at + 1);
    json_add_at(point, "kernels", json_integer_at(next, "kernels"));
    json_add_at(point, "busy", json_integer_at(next, "busy"));
    json_put(point, "end", json_integer(json_integer_at(next, "end")));
    json_put(point, "bugs", json_integer(json_integer_at(next, "bugs")));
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

static void trim_campaigns(Txn *txn) {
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
                                     .kernels = (uint64_t)kernels,
                                     .bugs = count_bugs(txn)});

    fields_write(record, CAMPAIGN_FIELDS, campaign);
    json_put(record, "targets", json_array());
    json_put(record, "avoided", json_array());
    LIST_EACH(target, &campaign->targets)
        json_push(json_array_at(record, "targets"), fields_write(json_object(), TARGET_FIELDS, target));
    LIST_EACH(avoided, &campaign->avoided)
        json_push(json_array_at(record, "avoided"), fields_write(json_object(), AVOIDED_FIELDS, avoided));
    txn_put(txn, TABLE_HEALTH, name, record);
    if (!since)
        trim_campaigns(txn);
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

static CampaignHealth read_campaign(Txn *txn, Arena *arena, const json_t *record) {
    CampaignHealth campaign = {0};
    txn_read_fields(txn, arena, record, CAMPAIGN_FIELDS, &campaign);
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(record, "targets"), i, item) {
        LIST_PUSH(arena, &campaign.targets, (TargetHealth){0});
        txn_read_fields(txn, arena, item, TARGET_FIELDS, &campaign.targets.items[i]);
    }
    json_array_foreach(json_object_get(record, "avoided"), i, item) {
        LIST_PUSH(arena, &campaign.avoided, (AvoidedFeature){0});
        txn_read_fields(txn, arena, item, AVOIDED_FIELDS, &campaign.avoided.items[i]);
    }
    return campaign;
}

static void read_health(Txn *txn, Arena *arena, Health *health) {
    StringList names = txn_names(txn, TABLE_HEALTH, "");
    LIST_EACH(name, &names)
        LIST_INSERT(arena, &health->campaigns, 0,
                    read_campaign(txn, arena, txn_get(txn, TABLE_HEALTH, *name)));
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

bool store_health(Store *store, Arena *arena, Health *health, Error *error) {
    *health = (Health){0};
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn))
        read_health(&txn, arena, health);
    return txn.ok;
}

static bool is_later(const json_t *a, const json_t *b) {
    static const char *const RISING[] = {"heartbeat", "runs", "kernels", "ended"};
    for (size_t i = 0; i < COUNT_OF(RISING); i++)
        if (json_integer_at(a, RISING[i]) != json_integer_at(b, RISING[i]))
            return json_integer_at(a, RISING[i]) > json_integer_at(b, RISING[i]);
    return false;
}

void health_merge(Txn *txn, Txn *other) {
    StringList names = txn_names(other, TABLE_HEALTH, "");
    LIST_EACH(name, &names) {
        const json_t *theirs = txn_get(other, TABLE_HEALTH, *name);
        if (is_later(theirs, txn_get(txn, TABLE_HEALTH, *name)))
            txn_put(txn, TABLE_HEALTH, *name, theirs);
    }
    trim_campaigns(txn);
    const json_t *series = txn_get(other, TABLE_META, "series");
    if (series && !txn_has(txn, TABLE_META, "series"))
        txn_put(txn, TABLE_META, "series", series);
}
