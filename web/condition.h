// Judges how the fuzzing is going, once, for the pages and for /metrics.
#pragma once

#include "triage/store/health.h"

// A live campaign or a target that has run nothing for this many seconds is stalled.
enum { STALL_LIMIT = 120 };

// From the best to the worst.
typedef enum {
    CONDITION_RUNNING,
    CONDITION_NONE,     // no campaign has ever run
    CONDITION_STOPPED,  // it reached its limit, or someone stopped it
    CONDITION_DEGRADED, // a target is set aside or stalled
    CONDITION_STALLED,
    CONDITION_FAILED, // it ended on trouble, such as a full disk
    CONDITION_DEAD,   // it fell silent without ending
    CONDITION_COUNT
} Condition;

const char *condition_name(Condition condition);

bool condition_target_is_stalled(const CampaignHealth *campaign, const TargetHealth *target, int64_t now);
Condition condition_of_campaign(const CampaignHealth *campaign, int64_t now);

typedef struct {
    Condition condition;
    const CampaignHealth *campaign; // the one that is in that condition; NULL with CONDITION_NONE
    size_t alive;                   // campaigns
    double rate;                    // their kernels a second
} Overall;

// The worst of the campaigns that no later one has taken over from.
Overall condition_overall(const Health *health, int64_t now);
