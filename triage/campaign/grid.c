#include "triage/campaign/grid.h"

#include "gen/features.h"
#include "triage/campaign/evidence.h"

// A quick look at a known hang need not wait out its whole limit.
static const double QUICK_HANG_SECONDS = 5;

typedef LIST_OF(Bench) BenchList;

static bool is_of_family(const Bucket *bucket, const Target *target) {
    return strcmp(target->compiler, bucket->row.compiler) == 0;
}

static bool is_in_scope(const Bucket *bucket, const Target *target, const Level *level, GridScope scope) {
    const Setup *home = &bucket->example.setup;
    bool is_home_level = strcmp(level->name, home->level) == 0;
    if (scope != GRID_FULL)
        return is_of_family(bucket, target) && is_home_level;
    if (is_home_level || level->is_default)
        return true;
    // Each cell of a hang may cost the whole time limit.
    return strcmp(target->name, home->target) == 0 && (bucket->example.time_limit <= 0 || level->is_debug);
}

static BenchList choose_benches(Arena *arena, const Rig *rig, const Bucket *bucket, const Kernel *kernel,
                                GridScope scope) {
    const BucketCase *example = &bucket->example;
    const char *options = evidence_user_options(arena, rig, &example->setup, kernel, example->language);
    double limit =
        scope == GRID_QUICK ? MIN_OF(example->time_limit, QUICK_HANG_SECONDS) : example->time_limit;
    BenchList benches = {0};
    for (const Target *target = rig->targets->items; target < rig->targets->items + rig->targets->count;
         target++) {
        for (const Level *level = target->levels; level < target->levels + target->level_count; level++) {
            if (target->language != example->language || !is_in_scope(bucket, target, level, scope))
                continue;
            Bench bench = rig_bench(rig, target, level);
            bench.job.options = is_of_family(bucket, target) ? options : rig->options;
            bench.job.want_ptx = false;
            bench.job.fresh = scope == GRID_REPEAT;
            bench.job.compile_limit = bucket->row.kind == VERDICT_COMPILER_HANG ? limit : 0;
            bench.job.run_limit = bucket->row.kind == VERDICT_KERNEL_HANG ? limit : 0;
            LIST_PUSH(arena, &benches, bench);
        }
    }
    return benches;
}

// A broken target fails on this kernel as on any other, which is no news of the bug.
static void drop_broken_targets(const BenchList *benches, Trial *trials, double *seconds) {
    for (size_t first = 0, end = 0; first < benches->count; first = end) {
        bool passes = false, fails = false;
        for (; end < benches->count && benches->items[end].job.target == benches->items[first].job.target;
             end++) {
            passes |= trial_passed(&trials[end]);
            fails |= trial_failed(&trials[end]);
        }
        if (passes || !fails)
            continue;
        Probe probe = bench_probe(&benches->items[first]);
        *seconds += probe.seconds;
        for (size_t i = first; !probe.works && i < end; i++)
            trials[i].trouble = TROUBLE_WORKER;
    }
}

Grid grid_run(Arena *arena, const Rig *rig, const Bucket *bucket, GridScope scope) {
    Error error;
    Evaluation evaluation;
    const Kernel *kernel = evidence_read_kernel(arena, "kernel.ir", bucket->example.ir, &evaluation, &error);
    if (!kernel)
        return (Grid){.reason = arena_strdup(arena, error.message)};
    if (!(kernel_traits(kernel).languages >> bucket->example.language & 1))
        return (Grid){.reason = "kernel.ir is not of the finding's language"};

    BenchList benches = choose_benches(arena, rig, bucket, kernel, scope);
    const Kernel **kernels = ARENA_ARRAY(arena, const Kernel *, benches.count);
    Trial *trials = ARENA_ARRAY(arena, Trial, benches.count);
    for (size_t i = 0; i < benches.count; i++)
        kernels[i] = kernel;
    if (benches.count > 0)
        trial_run_batch(arena, benches.items, kernels, trials, benches.count);

    Grid grid = {0};
    drop_broken_targets(&benches, trials, &grid.seconds);
    SetupResultList of_family = {0};
    for (size_t i = 0; i < benches.count; i++) {
        grid.seconds += trial_seconds(&trials[i]);
        if (trials[i].trouble)
            continue;
        SetupResult result = {.setup = evidence_setup(arena, &benches.items[i], &trials[i]),
                              .verdict = trials[i].verdict};
        LIST_PUSH(arena, &grid.results, result);
        if (is_of_family(bucket, benches.items[i].job.target))
            LIST_PUSH(arena, &of_family, result);
    }
    grid_conclude(arena, &grid, bucket, &of_family);
    return grid;
}

static bool is_failure(Verdict verdict) {
    return verdict != VERDICT_PASS && verdict != VERDICT_UNSUPPORTED;
}

// A pass shows a fix only where the kernel once failed: at that level of that target, in its newest failing
// version or a later one. The same version on another device shows nothing.
static bool shows_fix(const Setup *pass, const SetupResultList *failures) {
    bool comparable = false;
    LIST_EACH(failure, failures) {
        const Setup *failed = &failure->setup;
        if (!target_names_match(failed->target, pass->target))
            continue;
        int order = strverscmp(pass->version, failed->version);
        if (order < 0)
            return false;
        comparable |= strcmp(failed->level, pass->level) == 0 &&
                      (order > 0 || strcmp(failed->device, pass->device) == 0);
    }
    return comparable;
}

static const char *older(const char *version, const char *other) {
    return !version || !*version || strverscmp(other, version) < 0 ? other : version;
}

void grid_conclude(Arena *arena, Grid *grid, const Bucket *bucket, const SetupResultList *of_family) {
    const Setup *home = &bucket->example.setup, *failing = NULL, *passing = NULL;
    SetupResultList failures = {0};
    LIST_PUSH(arena, &failures, (SetupResult){.setup = *home});
    LIST_EACH(result, &bucket->results) {
        if (result->tested && is_failure(result->verdict))
            LIST_PUSH(arena, &failures, *result);
    }
    grid->first_bad = older(bucket->first_bad, home->version);
    LIST_EACH(result, of_family) {
        if (!is_failure(result->verdict))
            continue;
        LIST_PUSH(arena, &failures, *result);
        grid->first_bad = older(grid->first_bad, result->setup.version);
        if (!failing || strverscmp(result->setup.version, failing->version) > 0)
            failing = &result->setup;
    }

    // A fix that was seen earlier stands, though its version is gone, until that version or a later one
    // fails.
    const char *newest_bad =
        failing && strverscmp(failing->version, home->version) > 0 ? failing->version : home->version;
    grid->first_fixed = strverscmp(bucket->first_fixed, newest_bad) > 0 ? bucket->first_fixed : "";
    LIST_EACH(result, of_family) {
        if (result->verdict != VERDICT_PASS || !shows_fix(&result->setup, &failures))
            continue;
        passing = &result->setup;
        if (strverscmp(passing->version, newest_bad) > 0)
            grid->first_fixed = older(grid->first_fixed, passing->version);
    }

    grid->standing = failing ? STANDING_FAILS : passing ? STANDING_GONE : STANDING_UNTESTED;
    if (failing)
        grid->reason = arena_format(arena, "fails on %s (%s)", failing->target, failing->level);
    else if (passing)
        grid->reason = arena_format(arena, "passes on %s (%s)", passing->target, passing->level);
    else
        grid->reason = arena_format(arena, "needs %s on %s, or a later version", home->target, home->device);
}

static bool passes_on(Bench bench, const Target *target, const Level *level, const Kernel *kernel,
                      double *seconds) {
    Arena arena = {0};
    bench.job.target = target;
    bench.job.level = level;
    bench.job.fresh = bench.job.want_ptx = false;
    Trial trial = bench_try(&arena, &bench, kernel, NULL);
    *seconds += trial_seconds(&trial);
    arena_free(&arena);
    return trial_passed(&trial);
}

bool grid_finds_witness(const Rig *rig, const Bench *failing, const Kernel *kernel, double *seconds) {
    const Target *home = failing->job.target;
    // The unoptimised level is the likeliest to pass, so it goes first.
    for (int debug = 1; debug >= 0; debug--) {
        for (const Level *level = home->levels; level < home->levels + home->level_count; level++) {
            if (level->is_debug == debug && level != failing->job.level && !level->ptxas_only &&
                passes_on(*failing, home, level, kernel, seconds))
                return true;
        }
    }
    for (const Target *other = rig->targets->items; other < rig->targets->items + rig->targets->count;
         other++) {
        // A pass on a GPU would speak against the interpreter, not for it.
        if (other != home && other->interpreted && passes_on(*failing, other, other->levels, kernel, seconds))
            return true;
    }
    return false;
}
