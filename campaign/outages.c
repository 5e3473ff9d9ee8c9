#include "campaign/outages.h"

#include "util/text.h"

#include <math.h>

enum { PROBES_BEFORE_GIVING_UP = 3, BAD_STREAK_TO_PROBE = 4 };

static const double FIRST_WAIT_SECONDS = 1, LONGEST_WAIT_SECONDS = 600;

typedef struct {
    bool active, retrying;
    bool is_surveyed, is_left_out;
    unsigned probes; // that failed in a row
    double retry_at;
    Error reason;
} Outage;

typedef struct {
    Outage *levels;
    size_t main_level; // the first that is in use; if that is out, the whole target is
    unsigned bad_streak;
} TargetOutages;

struct Outages {
    Run *run;
    Stats *stats;
    TargetOutages *targets;
    bool has_worked;   // some kernel has passed
    size_t unsurveyed; // levels whose probe has not come back
};

static TargetOutages *of_target(const Outages *outages, const Target *target) {
    return &outages->targets[run_target_index(outages->run, target)];
}

static Outage *of_whole(const Outages *outages, const Target *target) {
    return &of_target(outages, target)->levels[of_target(outages, target)->main_level];
}

Outages *outages_create(Run *run, Stats *stats) {
    Outages *outages = ARENA_NEW(&run->arena, Outages);
    *outages = (Outages){run, stats, .targets = ARENA_ARRAY(&run->arena, TargetOutages, run->targets->count)};
    LIST_EACH(target, run->targets) {
        TargetOutages *own = of_target(outages, target);
        own->levels = ARENA_ARRAY(&run->arena, Outage, target->level_count);
        while (!compilers_uses_level(&run->settings.compilers, &target->levels[own->main_level]))
            REQUIRE(++own->main_level < target->level_count);
        for (size_t i = 0; i < target->level_count; i++) {
            own->levels[i].is_surveyed =
                i == own->main_level || !compilers_uses_level(&run->settings.compilers, &target->levels[i]);
            outages->unsurveyed += !own->levels[i].is_surveyed;
        }
    }
    return outages;
}

bool outages_target_works(const Outages *outages, const Target *target) {
    return !of_whole(outages, target)->active;
}

bool outages_level_is_left_out(const Outages *outages, const Target *target, size_t level) {
    return of_target(outages, target)->levels[level].is_left_out;
}

bool outages_level_works(const Outages *outages, const Target *target, size_t level) {
    const Outage *outage = &of_target(outages, target)->levels[level];
    return outages_target_works(outages, target) && !outage->active && !outage->is_left_out;
}

// A campaign that has worked waits for a lost device as long as it may. One that never has, or that can end
// only by testing its kernels, does not.
bool outages_are_hopeless(const Outages *outages) {
    const Run *run = outages->run;
    LIST_EACH(target, run->targets) {
        if (of_whole(outages, target)->probes < (run->is_fixed ? 1 : PROBES_BEFORE_GIVING_UP))
            return false;
    }
    return !outages->has_worked || run->settings.kernels > 0;
}

static void record_probe(Outages *outages, const Target *target, size_t level, const Probe *probe) {
    Outage *outage = &of_target(outages, target)->levels[level];
    bool is_whole = outage == of_whole(outages, target);
    if (outage->active == probe->works)
        run_tell(outages->run, "%s%s%s %s%s", target->name, is_whole ? "" : " at level ",
                 is_whole ? "" : target->levels[level].name,
                 probe->works ? "works again" : "is set aside, and will be tried again: ",
                 probe->works ? "" : probe->why_not.message);
    // Threads that meet one outage together count as one probe.
    if (probe->works) {
        outage->probes = 0;
    } else if (!outage->active || outage->retrying) {
        outage->reason = probe->why_not;
        outage->retry_at = run_elapsed(outages->run) +
                           fmin(FIRST_WAIT_SECONDS * exp2(outage->probes++), LONGEST_WAIT_SECONDS);
    }
    outage->active = !probe->works;
}

bool outages_probe(Outages *outages, const Target *target, size_t level) {
    static const Error no_room = {
        "the disk is full: there is no room for the compilers' temporary files (see TMPDIR)"};
    Run *run = outages->run;
    TargetOutages *own = of_target(outages, target);
    TrialSetup setup = compilers_setup(&run->settings.compilers, target, &target->levels[level]);
    Probe probe;
    UNLOCKED(run, probe = setup_probe(&setup));
    stats_charge(outages->stats, target, COST_CONFIRM, probe.seconds);
    if (probe.trouble == TROUBLE_CANCELLED || !run_check(run, probe.trouble != TROUBLE_DISK, &no_room))
        return false;
    // A level is to blame only if the target as a whole works.
    if (probe.works || level == own->main_level || outages_probe(outages, target, own->main_level))
        record_probe(outages, target, level, &probe);
    own->levels[level].retrying = false;
    return probe.works;
}

bool outages_trust(Outages *outages, const Target *target, size_t level, const Trial *trial) {
    unsigned *streak = &of_target(outages, target)->bad_streak;
    *streak = trial_passed(trial) ? 0 : *streak + 1;
    outages->has_worked |= trial_passed(trial);
    bool is_doubtful = trial->trouble || (*streak > 0 && *streak % BAD_STREAK_TO_PROBE == 0);
    return !is_doubtful || outages_probe(outages, target, level);
}

// A level that the user named is set aside instead, which a gate takes for a gap. Any other way to fail is
// left for the first kernel to meet.
static void survey(Outages *outages, const Target *target, size_t level) {
    Run *run = outages->run;
    TrialSetup setup = compilers_setup(&run->settings.compilers, target, &target->levels[level]);
    Probe probe;
    UNLOCKED(run, probe = setup_probe(&setup));
    stats_charge(outages->stats, NULL, COST_CONFIRM, probe.seconds);
    Outage *levels = of_target(outages, target)->levels;
    // If the whole target is broken, this sets it aside, and spares the others the wait for its other levels.
    if (probe.works || !outages_probe(outages, target, of_target(outages, target)->main_level) ||
        !probe.is_unsupported)
        return;
    if (run->settings.compilers.levels.count > 0 || target->levels[level].is_wanted) {
        record_probe(outages, target, level, &probe);
    } else {
        levels[level] = (Outage){.is_surveyed = true, .is_left_out = true, .reason = probe.why_not};
        run_tell(run, "%s cannot run level %s, which is left out: %s", target->name,
                 target->levels[level].name, probe.why_not.message);
    }
}

bool outages_survey_next(Outages *outages) {
    LIST_EACH(target, outages->run->targets) {
        Outage *levels = of_target(outages, target)->levels;
        for (size_t level = 0; level < target->level_count && outages->unsurveyed; level++) {
            if (levels[level].is_surveyed)
                continue;
            levels[level].is_surveyed = true;
            if (outages_target_works(outages, target))
                survey(outages, target, level);
            outages->unsurveyed--;
            return true;
        }
    }
    return false;
}

bool outages_are_surveyed(const Outages *outages) {
    return outages->unsurveyed == 0;
}

bool outages_retry_next(Outages *outages) {
    LIST_EACH(target, outages->run->targets) {
        for (size_t level = 0; level < target->level_count; level++) {
            Outage *outage = &of_target(outages, target)->levels[level];
            if (outage->active && !outage->retrying && outage->retry_at <= run_elapsed(outages->run) &&
                (outage == of_whole(outages, target) || outages_target_works(outages, target))) {
                outage->retrying = true;
                (void)outages_probe(outages, target, level);
                return true;
            }
        }
    }
    return false;
}

void outages_report(const Outages *outages, Arena *arena, CampaignReport *report) {
    LIST_EACH(target, outages->run->targets) {
        TargetReport *row = &report->targets.items[run_target_index(outages->run, target)];
        const Outage *levels = of_target(outages, target)->levels;
        if (!outages_target_works(outages, target))
            row->set_aside = arena_strdup(arena, of_whole(outages, target)->reason.message);
        for (size_t i = 0; i < target->level_count && !row->set_aside && !row->level_aside; i++) {
            if (levels[i].active)
                row->level_aside =
                    arena_format(arena, "at level %s, %s", target->levels[i].name, levels[i].reason.message);
        }
        for (size_t i = 0; i < target->level_count; i++) {
            const char *others = row->levels_left_out;
            if (levels[i].is_left_out)
                row->levels_left_out =
                    arena_format(arena, "%s%s%s (%s)", others ? others : "", others ? "; " : "",
                                 target->levels[i].name, levels[i].reason.message);
        }
    }
}
