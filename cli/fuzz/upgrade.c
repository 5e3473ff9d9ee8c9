#include "cli/fuzz/upgrade.h"

#include "cli/compilers.h"
#include "cli/output.h"
#include "util/clock.h"

#include <unistd.h>

// An installer replaces its files one by one, so targets that are missing get a minute to come back.
static const double WAITS_SECONDS[] = {2, 4, 8, 16, 32};

static bool end_run(CampaignReport *report, CampaignEnd end, const char *reason) {
    report->end = end;
    report->end_reason = reason;
    return false;
}

static bool wait_unless_over(const CampaignSettings *plan, CampaignReport *report, double seconds) {
    enum { STEP_MICROSECONDS = 50 * 1000 };
    double until = clock_monotonic() + seconds;
    while (clock_monotonic() < until) {
        report->seconds = clock_monotonic() - plan->started;
        if (compilers_was_interrupted())
            return end_run(report, END_INTERRUPTED, "interrupted");
        if (plan->seconds > 0 && report->seconds >= plan->seconds)
            return end_run(report, END_TIME, "time limit");
        (void)usleep(STEP_MICROSECONDS);
    }
    return true;
}

bool fuzz_follow_upgrade(const Settings *settings, CampaignSettings *plan, CampaignReport *report) {
    size_t wanted = plan->compilers.targets->count, found = 0;
    for (size_t i = 0; i < COUNT_OF(WAITS_SECONDS) && found < wanted; i++) {
        compilers_close(&plan->compilers);
        output_note("looking for the compilers again in %.0f s", WAITS_SECONDS[i]);
        if (!wait_unless_over(plan, report, WAITS_SECONDS[i]))
            return false;
        found = compilers_open(settings, true, &plan->compilers) == STATUS_CLEAN
                    ? plan->compilers.targets->count
                    : 0;
    }
    if (found == 0)
        return end_run(report, END_TROUBLE, "a compiler was replaced, and no target is left");
    plan->earlier = arena_copy(settings->arena, report, 1, sizeof *report);
    return true;
}
