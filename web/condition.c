#include "web/condition.h"

const char *condition_name(Condition condition) {
    static const char *const NAMES[CONDITION_COUNT] = {
        [CONDITION_RUNNING] = "running",   [CONDITION_NONE] = "none",       [CONDITION_STOPPED] = "stopped",
        [CONDITION_DEGRADED] = "degraded", [CONDITION_STALLED] = "stalled", [CONDITION_FAILED] = "failed",
        [CONDITION_DEAD] = "dead",
    };
    REQUIRE(condition < CONDITION_COUNT);
    return NAMES[condition];
}

// A reason that is not known to be harmless is taken for trouble.
static bool ended_as_asked(const CampaignHealth *campaign) {
    static const char *const REASONS[] = {"time limit", "kernel limit", "interrupted"};
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (strcmp(campaign->end_reason, REASONS[i]) == 0)
            return true;
    return false;
}

bool condition_target_is_stalled(const CampaignHealth *campaign, const TargetHealth *target, int64_t now) {
    return campaign_is_alive(campaign, now) &&
           now - MAX_OF(target->last_activity, campaign->started) > STALL_LIMIT;
}

Condition condition_of_campaign(const CampaignHealth *campaign, int64_t now) {
    if (campaign->ended)
        return ended_as_asked(campaign) ? CONDITION_STOPPED : CONDITION_FAILED;
    if (!campaign_is_alive(campaign, now))
        return CONDITION_DEAD;
    size_t working = 0;
    LIST_EACH(target, &campaign->targets)
        working += !*target->set_aside && !condition_target_is_stalled(campaign, target, now);
    if (!campaign->targets.count)
        return now - campaign->started > STALL_LIMIT ? CONDITION_STALLED : CONDITION_RUNNING;
    if (!working)
        return CONDITION_STALLED;
    return working < campaign->targets.count ? CONDITION_DEGRADED : CONDITION_RUNNING;
}

static bool was_taken_over(const Health *health, const CampaignHealth *campaign, int64_t now) {
    if (campaign_is_alive(campaign, now))
        return false;
    LIST_EACH(other, &health->campaigns)
        if (other->id > campaign->id && other->started >= campaign->heartbeat)
            return true;
    return false;
}

Overall condition_overall(const Health *health, int64_t now) {
    Overall overall = {.condition = CONDITION_NONE};
    LIST_EACH(campaign, &health->campaigns) {
        if (campaign_is_alive(campaign, now)) {
            overall.alive++;
            overall.rate += campaign->rate;
        }
    }
    LIST_EACH(campaign, &health->campaigns) {
        Condition condition = condition_of_campaign(campaign, now);
        if (was_taken_over(health, campaign, now) || (condition == CONDITION_STOPPED && overall.alive))
            continue;
        if (!overall.campaign || condition > overall.condition) {
            overall.condition = condition;
            overall.campaign = campaign;
        }
    }
    return overall;
}
