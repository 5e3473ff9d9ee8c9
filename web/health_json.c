#include "triage/store/fields.h"
#include "web/condition.h"
#include "web/health_view.h"

BucketCounts health_count_buckets(const BucketRowList *rows) {
    BucketCounts counts = {0};
    LIST_EACH(row, rows) {
        counts.bugs += row->reduced && (bucket_state_is_open(row->state) || row->state == STATE_FIXED);
        counts.pending += bucket_is_pending(row);
    }
    return counts;
}

static json_t *target_to_json(const TargetHealth *target, bool is_stalled) {
    return json_pack("{sosIsIsIsfsIsosb}", "name", json_of_text(target->name), //
                     "runs", (json_int_t)target->runs,                         //
                     "restarts", (json_int_t)target->restarts,                 //
                     "unsupported", (json_int_t)target->unsupported,           //
                     "rate", target->rate,                                     //
                     "last_activity", (json_int_t)target->last_activity,       //
                     "set_aside", json_of_text(target->set_aside),             //
                     "stalled", is_stalled);
}

static json_t *campaign_to_json(const CampaignHealth *campaign, int64_t now) {
    json_t *json = json_checked(json_object());
    json_put(json, "condition", json_string(condition_name(condition_of_campaign(campaign, now))));
    json_put(json, "alive", json_boolean(campaign_is_alive(campaign, now)));
    json_put(json, "host", json_of_text(campaign->host));
    json_put(json, "pid", json_integer(campaign->pid));
    json_put(json, "command", json_of_text(campaign->command));
    json_put(json, "jobs", json_integer(campaign->jobs));
    json_put(json, "started", json_integer(campaign->started));
    json_put(json, "heartbeat", json_integer(campaign->heartbeat));
    json_put(json, "ended", json_integer(campaign->ended));
    json_put(json, "end_reason", json_of_text(campaign->end_reason));
    json_put(json, "kernels", json_integer((json_int_t)campaign->kernels));
    json_put(json, "runs", json_integer((json_int_t)campaign->runs));
    json_put(json, "rate", json_real(campaign->rate));
    json_t *targets = json_array_at(json, "targets"), *avoided = json_array_at(json, "avoided");
    LIST_EACH(target, &campaign->targets)
        json_push(targets, target_to_json(target, condition_target_is_stalled(campaign, target, now)));
    LIST_EACH(item, &campaign->avoided)
        json_push(avoided, json_pack("{sososo}", "compiler", json_of_text(item->compiler), "feature",
                                     json_of_text(item->feature), "bucket", json_of_text(item->bucket)));
    return json;
}

json_t *health_to_json(const Health *health, const BucketRowList *rows, int64_t now) {
    Overall overall = condition_overall(health, now);
    BucketCounts counts = health_count_buckets(rows);
    json_t *json = json_checked(json_object());
    json_put(json, "now", json_integer(now));
    json_put(json, "condition", json_string(condition_name(overall.condition)));
    json_put(json, "campaign", overall.campaign ? campaign_to_json(overall.campaign, now) : json_null());
    json_put(json, "rate", json_real(overall.rate));
    json_put(json, "kernels", json_integer((json_int_t)health->kernels));
    json_put(json, "runs", json_integer((json_int_t)health->runs));
    json_put(json, "bugs", json_integer((json_int_t)counts.bugs));
    json_put(json, "pending", json_integer((json_int_t)counts.pending));
    json_t *campaigns = json_array_at(json, "campaigns"), *series = json_array_at(json, "series");
    LIST_EACH(campaign, &health->campaigns)
        json_push(campaigns, campaign_to_json(campaign, now));
    LIST_EACH(point, &health->series)
        json_push(series, json_pack("{sIsIsIsfsI}", "start", (json_int_t)point->start, "end",
                                    (json_int_t)point->end, "kernels", (json_int_t)point->kernels, "rate",
                                    point->rate, "bugs", (json_int_t)point->bugs));
    return json;
}
