#include "campaign/steering.h"

#include "util/base.h"

enum { FREQUENT_HITS = 3, LEAST_SHARERS = 3, LEAST_LEAKS = 4 };

// The part of a target's time that all its known bugs may take.
static const double KNOWN_BUDGET = 0.12;

static double allowance(const Steering *steering) {
    return KNOWN_BUDGET * steering->seconds / MAX_OF(steering->frequent, LEAST_SHARERS);
}

bool steering_cures(const Steering *steering, const Steer *steer) {
    return steer->is_frequent && steer->seconds > allowance(steering);
}

bool steering_avoids(const Steering *steering, const Steer *steer) {
    return steer->leaks >= LEAST_LEAKS && steer->leak_seconds > allowance(steering);
}

void steering_record_hit(Steering *steering, Steer *steer, Hit hit) {
    if (!steering_cures(steering, steer)) {
        steer->cured_since = steering->seconds;
    } else if (hit.made_at >= steer->cured_since) {
        steer->leaks++;
        steer->leak_seconds += hit.seconds;
    }
    steer->seconds += hit.seconds;
    if (!steer->is_frequent && hit.number >= FREQUENT_HITS) {
        steer->is_frequent = true;
        steering->frequent++;
    }
}
