#include "triage/grid.h"

#include "exec/backend/harness/harness.h"
#include "exec/command_lines.h"
#include "gen/features.h"
#include "triage/evidence.h"
#include "util/text.h"

typedef LIST_OF(TrialSetup) TrialSetupList;

static bool is_of_family(const Bucket *bucket, const Target *target) {
    return strcmp(target->compiler, bucket->row.compiler) == 0 ||
           target_names_match(target->name, bucket->example.setup.target);
}

static bool is_in_scope(const Bucket *bucket, const Target *target, const Level *level, GridScope scope) {
    const Setup *home = &bucket->example.setup;
    bool is_home_level = strcmp(level->name, home->level) == 0;
    if (scope == GRID_REPEAT)
        return is_of_family(bucket, target) && is_home_level;
    if (is_home_level || level->is_default)
        return true;
    // Each cell of a hang may cost the whole time limit.
    return strcmp(target->name, home->target) == 0 && (bucket->example.time_limit <= 0 || level->is_debug);
}

bool grid_can_show(const Bucket *bucket, const Target *target) {
    return target->language == bucket->example.language &&
           !(target->only_compiles && verdict_is_of_run(bucket->row.kind));
}

static TrialSetupList choose_setups(Arena *arena, const Compilers *compilers, const Bucket *bucket,
                                    const Kernel *kernel, GridScope scope) {
    const BucketCase *example = &bucket->example;
    const char *options = evidence_user_options(arena, compilers, &example->setup, kernel, example->language);
    const char *failing_options = evidence_user_options(arena, &(Compilers){.targets = compilers->targets},
                                                        &example->setup, kernel, example->language);
    double limit = example->time_limit;
    TrialSetupList setups = {0};
    for (const Target *target = compilers->targets->items;
         target < compilers->targets->items + compilers->targets->count; target++) {
        for (const Level *level = target->levels; level < target->levels + target->level_count; level++) {
            if (!grid_can_show(bucket, target) || !is_in_scope(bucket, target, level, scope))
                continue;
            TrialSetup setup = compilers_setup(compilers, target, level);
            setup.job.options = is_of_family(bucket, target) ? options : compilers->options;
            setup.job.fresh = scope == GRID_REPEAT;
            setup.job.compile_limit = bucket->row.kind == VERDICT_COMPILER_HANG ? limit : 0;
            setup.job.run_limit = bucket->row.kind == VERDICT_KERNEL_HANG ? limit : 0;
            LIST_PUSH(arena, &setups, setup);
            setup.job.options = failing_options;
            if (is_in_scope(bucket, target, level, GRID_REPEAT) && !options_match(options, failing_options))
                LIST_PUSH(arena, &setups, setup);
        }
    }
    return setups;
}

// Whether a command's description has lost a flag that the bug was found with. Its pass would show no fix.
static bool lacks_a_flag(Arena *arena, const Bucket *bucket, const TrialSetup *setup, const Trial *trial) {
    // Another architecture is not a lost flag.
    Target home = *setup->job.target;
    home.arch = harness_command_arch(arena, bucket->example.setup.target);
    Job job = setup->job;
    job.target = &home;
    job.options = trial->options ? trial->options : "";
    job.launch = &trial->of.launch;
    const char *line = job_command_lines(arena, &job).compile;
    if (!*line || !is_in_scope(bucket, job.target, job.level, GRID_REPEAT))
        return false;
    StringList now = text_split(arena, line, " ");
    StringList then = text_split(arena, bucket->example.compile_line, " ");
    LIST_EACH(word, &then)
        if (**word == '-' && !strchr(*word, '/') && !strings_hold(&now, *word))
            return true;
    return false;
}

// A broken target fails on this kernel as on any other, which is no news of the bug.
static void drop_broken_targets(const TrialSetupList *setups, Trial *trials, double *seconds) {
    for (size_t first = 0, end = 0; first < setups->count; first = end) {
        bool passes = false, fails = false;
        for (; end < setups->count && setups->items[end].job.target == setups->items[first].job.target;
             end++) {
            passes |= trial_passed(&trials[end]);
            fails |= trial_failed(&trials[end]);
        }
        if (passes || !fails)
            continue;
        Probe probe = setup_probe(&setups->items[first]);
        *seconds += probe.seconds;
        for (size_t i = first; !probe.works && i < end; i++)
            trials[i].trouble = TROUBLE_WORKER;
    }
}

// Whether a trial on the very setup that the bucket was found on gave this answer.
static bool own_setup(Arena *arena, const Bucket *bucket, const TrialSetupList *setups, const Trial *trials,
                      bool (*answer)(const Trial *)) {
    for (size_t i = 0; i < setups->count; i++) {
        SetupResult result = {.setup = evidence_setup(arena, &setups->items[i], &trials[i])};
        if (answer(&trials[i]) && results_find(&(SetupResultList){&result, 1, 1}, &bucket->example.setup))
            return true;
    }
    return false;
}

// Some bugs show only in a fresh worker, so a pass counts only if it repeats in one. Others show only
// sometimes, so one that would close a bug must repeat many times.
static void repeat_passes(Arena *arena, const Bucket *bucket, const TrialSetupList *setups, Trial *trials,
                          GridScope scope, double *seconds) {
    enum { PASSES_TO_CLOSE = 24 };
    for (size_t i = 0; i < setups->count; i++) {
        TrialSetup fresh = setups->items[i];
        if (!trial_passed(&trials[i]) || !is_of_family(bucket, fresh.job.target))
            continue;
        SetupResult pass = grid_result(arena, bucket, &fresh, &trials[i]);
        bool closes = scope == GRID_RETEST && bucket_state_is_open(bucket->row.state) &&
                      !(bucket->first_fixed && *bucket->first_fixed) &&
                      is_in_scope(bucket, fresh.job.target, fresh.job.level, GRID_REPEAT) &&
                      versions_pass_shows_fix(bucket, &pass);
        for (unsigned passes = 1; passes < (closes ? PASSES_TO_CLOSE : 2) && trial_passed(&trials[i]);
             passes++) {
            fresh.job.fresh = passes == 1;
            *seconds += trial_seconds(&trials[i]);
            trials[i] = setup_try(arena, &fresh, trials[i].of.kernel, NULL);
        }
    }
}

// Any target with the stage shows a failure to compile. An interpreter takes the code that a stage hands on,
// and so shows nothing of what later ones do to it; nor need another device show what the last one does.
static bool covers_stage(const Bucket *bucket, const Target *target) {
    const Stage *stage = target_find_stage(target, bucket->row.stage);
    Verdict kind = bucket->row.kind;
    return stage && (kind == VERDICT_COMPILER_CRASH || kind == VERDICT_COMPILER_HANG ||
                     kind == VERDICT_COMPILE_ERROR || stage->output);
}

SetupResult grid_result(Arena *arena, const Bucket *bucket, const TrialSetup *setup, const Trial *trial) {
    return (SetupResult){.setup = evidence_setup(arena, setup, trial),
                         .verdict = trial->verdict,
                         .tested = true,
                         .covers = covers_stage(bucket, setup->job.target)};
}

Grid grid_run(Arena *arena, const Compilers *compilers, const Bucket *bucket, GridScope scope) {
    Error error;
    Evaluation evaluation;
    if (!*bucket->example.ir)
        return (Grid){.reason = "it has no IR; give its kernel file to `lanesmith run`"};
    const Kernel *kernel = evidence_read_kernel(arena, "kernel.ir", bucket->example.ir, &evaluation, &error);
    if (!kernel)
        return (Grid){.reason = arena_strdup(arena, error.message)};
    if (!(kernel_traits(kernel).languages >> bucket->example.language & 1))
        return (Grid){.reason = "kernel.ir is not of the finding's language"};

    TrialSetupList setups = choose_setups(arena, compilers, bucket, kernel, scope);
    Case *cases = ARENA_ARRAY(arena, Case, setups.count);
    Trial *trials = ARENA_ARRAY(arena, Trial, setups.count);
    for (size_t i = 0; i < setups.count; i++)
        cases[i] = case_of_kernel(arena, &setups.items[i].job, kernel, &evaluation);
    trial_run_batch(arena, setups.items, cases, trials, setups.count);

    Grid grid = {0};
    if ((scope == GRID_FULL || scope == GRID_RETEST) &&
        !own_setup(arena, bucket, &setups, trials, trial_failed))
        repeat_passes(arena, bucket, &setups, trials, scope, &grid.seconds);
    // A bug that has just been confirmed, and now hides, may as well hide on any other setup.
    bool hides = scope == GRID_FULL && own_setup(arena, bucket, &setups, trials, trial_passed);
    drop_broken_targets(&setups, trials, &grid.seconds);
    SetupResultList of_family = {0};
    for (size_t i = 0; i < setups.count; i++) {
        grid.seconds += trial_seconds(&trials[i]);
        if (trials[i].trouble ||
            (trial_passed(&trials[i]) &&
             (hides || (scope != GRID_FULL && lacks_a_flag(arena, bucket, &setups.items[i], &trials[i])))))
            continue;
        SetupResult result = grid_result(arena, bucket, &setups.items[i], &trials[i]);
        LIST_PUSH(arena, &grid.results, result);
        if (is_of_family(bucket, setups.items[i].job.target))
            LIST_PUSH(arena, &of_family, result);
    }
    grid_conclude(arena, &grid, bucket, &of_family);
    return grid;
}

VersionResult *version_result_at(Arena *arena, VersionResultList *list, const char *version) {
    size_t at = 0;
    while (at < list->count && strverscmp(list->items[at].version, version) < 0)
        at++;
    if (at == list->count || strcmp(list->items[at].version, version) != 0)
        LIST_INSERT(arena, list, at, (VersionResult){.version = version});
    return &list->items[at];
}

void grid_conclude(Arena *arena, Grid *grid, const Bucket *bucket, const SetupResultList *of_family) {
    const Setup *home = &bucket->example.setup, *failing = NULL, *passing = NULL;
    // An old failure stays beside a new pass, which is a fix only by comparison with it.
    Bucket after = *bucket;
    after.results = (SetupResultList){0};
    LIST_EACH(result, &bucket->results)
        if (!results_find(of_family, &result->setup) || (result->tested && result_fails(result)))
            LIST_PUSH(arena, &after.results, *result);
    LIST_EACH(result, of_family)
        LIST_PUSH(arena, &after.results, *result);
    Bucket derived = after;
    versions_derive(&derived);
    grid->first_bad = derived.first_bad;
    grid->first_fixed = derived.first_fixed;

    LIST_EACH(result, of_family) {
        const Setup *setup = &result->setup;
        if (result_fails(result) && (!failing || (versions_comparable(setup, failing) &&
                                                  strverscmp(setup->version, failing->version) > 0)))
            failing = setup;
        grid->is_back |= result_fails(result) && versions_after_fix(bucket, setup);
        if (!versions_comparable(setup, home))
            continue;
        bool shows_fix = versions_pass_shows_fix(&after, result);
        passing = shows_fix ? setup : passing;
        VersionResult *version = version_result_at(arena, &grid->versions, setup->version);
        version->fails |= result_fails(result);
        version->is_fixed |= shows_fix;
        version->passes |=
            shows_fix || (result->verdict == VERDICT_PASS && versions_would_show(&after, result));
    }
    LIST_EACH(version, &grid->versions) {
        version->passes &= !version->fails;
        version->is_fixed &= !version->fails;
    }
    grid->standing = failing ? STANDING_FAILS : passing ? STANDING_GONE : STANDING_UNTESTED;
    if (failing)
        grid->reason = arena_format(arena, "fails on %s (%s)", failing->target, failing->level);
    else if (passing)
        grid->reason = arena_format(arena, "passes on %s (%s)", passing->target, passing->level);
    else
        grid->reason = arena_format(arena, "needs %s on %s, or a later version", home->target, home->device);
}

static bool passes_on(TrialSetup setup, const Target *target, const Level *level, const Kernel *kernel,
                      double *seconds) {
    Arena arena = {0};
    setup.job.target = target;
    setup.job.level = level;
    setup.job.fresh = false;
    Trial trial = setup_try(&arena, &setup, kernel, NULL);
    *seconds += trial_seconds(&trial);
    arena_free(&arena);
    return trial_passed(&trial);
}

bool grid_finds_witness(const Compilers *compilers, const TrialSetup *failing, const Kernel *kernel,
                        double *seconds) {
    const Target *home = failing->job.target;
    // The unoptimised level is the likeliest to pass, so it goes first.
    for (int debug = 1; debug >= 0; debug--) {
        for (const Level *level = home->levels; level < home->levels + home->level_count; level++) {
            if (level->is_debug == debug && level != failing->job.level && !level->is_late &&
                passes_on(*failing, home, level, kernel, seconds))
                return true;
        }
    }
    for (const Target *other = compilers->targets->items;
         other < compilers->targets->items + compilers->targets->count; other++) {
        // A pass on a GPU would speak against the interpreter, not for it.
        if (other != home && other->interpreted && passes_on(*failing, other, other->levels, kernel, seconds))
            return true;
    }
    return false;
}
