#include "campaign/replay.h"

#include "campaign/fuzz.h"
#include "triage/evidence.h"
#include "triage/grid.h"
#include "triage/tie.h"
#include "util/hash.h"

// A known hang need not wait out its whole limit.
static const double QUICK_HANG_SECONDS = 5;

// A failure other than the recorded one is handled as any new kernel's. Returns whether the trial says
// anything of the finding.
static bool try_finding(const Parts *parts, Arena *arena, Bug *bug, const Target *target,
                        const TrialSetup *setup, Trial *trial) {
    bool was_fixed = bug_was_fixed(bug, setup, trial);
    TrialSetup quick = *setup;
    double limit = was_fixed ? 0 : MIN_OF(bug->finding->example.time_limit, QUICK_HANG_SECONDS);
    *(bug->known.kind == VERDICT_COMPILER_HANG ? &quick.job.compile_limit : &quick.job.run_limit) = limit;
    UNLOCKED(parts->run, *trial = setup_try(arena, &quick, trial->of.kernel, NULL));
    bool is_live;
    UNLOCKED(parts->run,
             is_live = !was_fixed && known_bug_shows(&(Runner){.setup = *setup}, &bug->known, trial));
    if (trial->trouble || (trial_failed(trial) && !is_live)) {
        fuzz_judge(parts, target, setup, &(Origin){.recipe = bug->id.text}, trial, 0);
        return !trial->trouble && outages_probe(parts->outages, target, setup_level_index(setup));
    }
    stats_charge(parts->stats, NULL, COST_CONFIRM, trial_seconds(trial));
    if (is_live)
        bugs_set_live(parts->bugs, bug, target);
    return true;
}

static void replay_finding(const Parts *parts, Arena *arena, Bug *bug) {
    const BucketCase *example = &bug->finding->example;
    const Compilers *compilers = &parts->run->settings.compilers;
    Evaluation evaluation;
    const Kernel *kernel;
    UNLOCKED(parts->run, kernel = evidence_read_kernel(arena, "", example->ir, &evaluation, NULL));
    REQUIRE(kernel); // it was read when the baseline was
    SetupResultList results = {0};
    LIST_EACH(target, compilers->targets) {
        TrialSetup setup =
            compilers_setup(compilers, target, target_find_level(target, example->setup.level));
        if (!setup.job.level || !grid_can_show(bug->finding, target) ||
            strcmp(target->compiler, bug->known.compiler) != 0 || !job_takes(&setup.job, kernel))
            continue;
        setup.job.options =
            evidence_user_options(arena, compilers, &example->setup, kernel, target->language);
        Trial trial = {.of.kernel = kernel};
        if (try_finding(parts, arena, bug, target, &setup, &trial))
            LIST_PUSH(arena, &results, grid_result(arena, bug->finding, &setup, &trial));
    }
    Grid grid = {0};
    grid_conclude(arena, &grid, bug->finding, &results);
    bug->standing = grid.standing;
    stats_count_kernels(parts->stats, 0, results.count);
}

static void replay_seed(const Parts *parts, Arena *arena, const Target *target, const NamedKernel *seed) {
    Evaluation evaluation;
    const Kernel *kernel;
    UNLOCKED(parts->run, kernel = evidence_read_kernel(arena, seed->name, seed->ir, &evaluation, NULL));
    Job job = compilers_setup(&parts->run->settings.compilers, target, NULL).job;
    Origin origin = {.recipe = seed->name, .seed = hash_text(0, seed->ir)};
    if (kernel && job_takes(&job, kernel) && fuzz_try(parts, target, &origin, kernel, &evaluation))
        stats_count_kernels(parts->stats, 0, 1);
}

bool replay_next(Replay *replay, const Parts *parts) {
    const Run *run = parts->run;
    Arena arena = {0};
    if (replay->taken < run->settings.baseline.count) {
        size_t index = replay->taken++;
        double began = run_elapsed(run);
        if (index == 0)
            replay->seconds = ARENA_ARRAY(&parts->run->arena, double, run->settings.baseline.count);
        replay_finding(parts, &arena, parts->bugs->all.items[index]);
        replay->seconds[index] = run_elapsed(run) - began;
        replay->findings_done += !run_is_cancelled(run);
    } else {
        size_t pair = replay->taken - run->settings.baseline.count, seed = pair / run->targets->count;
        const Target *target = &run->targets->items[pair % run->targets->count];
        if (seed >= run->settings.replay.count || queue_is_full(parts->queue, target))
            return false;
        replay->taken++;
        replay_seed(parts, &arena, target, &run->settings.replay.items[seed]);
        replay->seeds_done += !run_is_cancelled(run);
    }
    arena_free(&arena);
    return true;
}

bool replay_knows_baseline(const Replay *replay, const Run *run) {
    return replay->findings_done == run->settings.baseline.count;
}

void replay_report(const Replay *replay, const Parts *parts, Arena *arena, CampaignReport *report) {
    const CampaignSettings *settings = &parts->run->settings;
    report->unreplayed = settings->baseline.count - replay->findings_done +
                         settings->replay.count * parts->run->targets->count - replay->seeds_done;
    LIST_EACH(bug, &parts->bugs->all) {
        if ((*bug)->finding)
            LIST_PUSH(arena, &report->baseline,
                      (BaselineReport){(*bug)->finding, (*bug)->standing, (*bug)->hits,
                                       replay->seconds ? replay->seconds[report->baseline.count] : 0});
    }
}
