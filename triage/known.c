#include "triage/known.h"

#include "triage/sign/sign.h"
#include "util/text.h"

Cure known_cure(Arena *arena, const KnownBug *bug) {
    return cure_parse(arena, bug->wider ? arena_format(arena, "%s\n%s", bug->cure, bug->wider) : bug->cure);
}

Suspects suspects_of(Arena *arena, KnownBugs known, const Target *target, Verdict kind) {
    Suspects suspects = {0};
    size_t exact = 0;
    for (const KnownBug *bug = known.items; bug && bug < known.items + known.count; bug++) {
        if (verdicts_alike(bug->kind, kind) && strcmp(bug->compiler, target->compiler) == 0)
            LIST_INSERT(arena, &suspects, bug->kind == kind ? exact++ : suspects.count,
                        (Suspect){bug, known_cure(arena, bug)});
    }
    return suspects;
}

// The most frequent is tried alone, as it is the likeliest. Then all together, which clears a new bug in one
// compile. If that cures the kernel, halving finds a cure that it needs; there may be two bugs in it.
static const Suspect *search_cures(Experiment *experiment, const Suspect **suspects, const Cure **cures,
                                   size_t count) {
    if (cures_fix(experiment, cures, 1))
        return suspects[0];
    if (count == 1 || !cures_fix(experiment, cures, count))
        return NULL;
    size_t too_few = 1, enough = count;
    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;
        *(cures_fix(experiment, cures, middle) ? &enough : &too_few) = middle;
    }
    return suspects[enough - 1];
}

const KnownBug *suspects_explain(const Suspects *suspects, Experiment *experiment) {
    Arena *arena = experiment->arena;
    const char *message = failure_message(arena, experiment->failure);
    const char *site = failure_site(arena, experiment->failure);
    const Suspect **present = ARENA_ARRAY(arena, const Suspect *, suspects->count);
    const Cure **cures = ARENA_ARRAY(arena, const Cure *, suspects->count);
    size_t count = 0;
    LIST_EACH(suspect, suspects) {
        const Cure *cure = &suspect->cure;
        if (strcmp(message, cure->message) != 0)
            continue;
        // Two bugs may have one message, so that is enough only where there is no cure to try.
        if (*message ? !cure_rewrites(cure) : strings_hold(&cure->marks, site))
            return suspect->bug;
        if (cure_applies(experiment, cure)) {
            present[count] = suspect;
            cures[count++] = &suspect->cure;
        }
    }
    const Suspect *found = count ? search_cures(experiment, present, cures, count) : NULL;
    return found && !cure_is_placebo(experiment, &found->cure) && !experiment->runner->trouble ? found->bug
                                                                                               : NULL;
}

Attribution attribute(const TrialSetup *setup, const Trial *failure, KnownBugs known) {
    Arena arena = {0};
    Runner runner = {.setup = *setup};
    Attribution attribution = {0};
    Suspects suspects = suspects_of(&arena, known, setup->job.target, failure->verdict);
    runner.setup.job.fresh = false;
    if (suspects.count) {
        Experiment experiment = experiment_of(&runner, &arena, failure);
        if (failure->interpreted)
            runner.setup.job.stop_after = experiment.stage;
        attribution.known = suspects_explain(&suspects, &experiment);
    }
    attribution.trouble = runner.trouble;
    attribution.compiles = runner.compiles;
    attribution.cpu_seconds = runner.cpu_seconds;
    arena_free(&arena);
    return attribution;
}
