#include "campaign/fuzz.h"

#include "campaign/filing.h"
#include "triage/evidence.h"
#include "util/clock.h"
#include "util/hash.h"

#include <math.h>

enum {
    SECOND_LEVEL_PERCENT = 30,
    PLAIN_PERCENT = 70,
    MUTANT_PERCENT = 30,
    MUTANT_ATTEMPTS = 8,
    EVALUATION_SAMPLE = 16, // one kernel in so many is evaluated once more, to time the evaluator
    BATCH_TIME = 4,         // a whole batch is started only with so many of its target's quick_seconds left
};

static void count_trial(const Parts *parts, const Target *target, const TrialSetup *setup,
                        const Origin *origin, const Trial *trial, double waited) {
    Schedule *schedule = &parts->run->schedule;
    Share *share = run_share(parts->run, target);
    size_t level = setup_level_index(setup);
    double seconds = trial_seconds(trial);
    stats_charge(parts->stats, NULL, COST_COMPILE, trial->compile_seconds);
    stats_charge(parts->stats, NULL, COST_RUN, trial->run_seconds);
    // A job that waits for its device, or for a worker to start, keeps a core from the other targets too.
    schedule_charge(schedule, share, fmax(seconds, waited));
    if (origin->is_steered && !trial->trouble) {
        schedule_record_kernel(schedule, share, level, &origin->features, seconds);
        bugs_steering(parts->bugs, target)->seconds += seconds;
    }
    FeatureSet features = origin->is_steered ? origin->features : kernel_traits(trial->of.kernel).features;
    stats_count_trial(parts->stats, target, trial, &features);
}

void fuzz_judge(const Parts *parts, const Target *target, const TrialSetup *setup, const Origin *origin,
                const Trial *trial, double waited) {
    count_trial(parts, target, setup, origin, trial, waited);
    if (outages_trust(parts->outages, target, setup_level_index(setup), trial) && trial_failed(trial))
        filing_handle(parts, target, setup, origin, trial);
}

// A kernel, on its way through the levels of one target.
typedef struct {
    Origin origin;
    const Kernel *kernel;
    Evaluation evaluation;
    bool is_cured; // its first try is of a copy, with known bugs cured
    bool ran;      // there was a verdict
} Subject;
typedef LIST_OF(Subject *) SubjectList;

// Returns the CPU time that it took to cure and print them.
static double try_together(Arena *arena, const TrialSetup *setup, Cures cures, SubjectList subjects,
                           Trial *trials) {
    double since = clock_thread_cpu();
    Case *cases = ARENA_ARRAY(arena, Case, subjects.count);
    for (size_t i = 0; i < subjects.count; i++) {
        Subject *subject = subjects.items[i];
        cases[i] =
            cured_case(arena, &setup->job, subject->kernel, &subject->evaluation, cures, &subject->is_cured);
    }
    double seconds = clock_thread_cpu() - since;
    trial_run_joined(arena, setup, cases, trials, subjects.count);
    return seconds;
}

// Of a kernel in company, or with cures, only a pass is believed.
static Trial try_alone(Arena *arena, const TrialSetup *setup, const Subject *subject, const Trial *first) {
    if (trial_passed(first) || first->trouble == TROUBLE_CANCELLED ||
        !(first->in_company || subject->is_cured || first->trouble))
        return *first;
    Trial alone = setup_try(arena, setup, subject->kernel, &subject->evaluation);
    // A busy GPU may take longer than company's short limit.
    bool had_failed = trial_failed(first) && !(first->in_company && first->verdict == VERDICT_KERNEL_HANG &&
                                               setup->job.target->is_gpu);
    alone.failed_in_company = first->failed_in_company || (had_failed && !alone.trouble &&
                                                           !verdicts_alike(first->verdict, alone.verdict));
    alone.has_repeated = had_failed && first->verdict == alone.verdict;
    alone.compile_seconds += first->compile_seconds;
    alone.run_seconds += first->run_seconds;
    return alone;
}

static void try_at(const Parts *parts, const Target *target, size_t level, Cures cures,
                   SubjectList subjects) {
    Arena arena = {0};
    TrialSetup setup = compilers_setup(&parts->run->settings.compilers, target, &target->levels[level]);
    Trial *trials = ARENA_ARRAY(&arena, Trial, subjects.count);
    double began = clock_monotonic(), printing;
    UNLOCKED(parts->run, printing = try_together(&arena, &setup, cures, subjects, trials));
    stats_charge(parts->stats, target, COST_GENERATE, printing);
    double waited = (clock_monotonic() - began) / (double)subjects.count;
    bool was_broken =
        false; // then the rest of the batch says nothing of its kernels, even if the target mends
    for (size_t i = 0; i < subjects.count; i++) {
        Subject *subject = subjects.items[i];
        UNLOCKED(parts->run, trials[i] = try_alone(&arena, &setup, subject, &trials[i]));
        (was_broken ? count_trial : fuzz_judge)(parts, target, &setup, &subject->origin, &trials[i], waited);
        was_broken |= !outages_level_works(parts->outages, target, level);
        subject->ran |= !trials[i].trouble;
    }
    arena_free(&arena);
}

static bool seed_has_level(const Compilers *compilers, const Target *target, uint64_t seed, size_t level) {
    if (compilers->levels.count > 0)
        return compilers_uses_level(compilers, &target->levels[level]);
    Pcg pcg = pcg_seed(hash_mix(seed), hash_text(0, "level"));
    return level == 0 || (pcg_percent(&pcg, SECOND_LEVEL_PERCENT) &&
                          level == pcg_between(&pcg, 1, (uint32_t)target->level_count - 1));
}

static void try_at_their_levels(const Parts *parts, const Target *target, SubjectList subjects) {
    Arena arena = {0};
    for (size_t level = 0; level < target->level_count; level++) {
        SubjectList chosen = {0};
        LIST_EACH(subject, &subjects)
            if (seed_has_level(&parts->run->settings.compilers, target, (*subject)->origin.seed, level))
                LIST_PUSH(&arena, &chosen, *subject);
        if (chosen.count && outages_level_works(parts->outages, target, level))
            try_at(parts, target, level, (Cures){0}, chosen);
        else if (!outages_level_is_left_out(parts->outages, target, level))
            stats_tally(parts->stats, target)->skipped += chosen.count;
    }
    arena_free(&arena);
}

bool fuzz_try(const Parts *parts, const Target *target, const Origin *origin, const Kernel *kernel,
              const Evaluation *evaluation) {
    Subject subject = {*origin, kernel, .evaluation = *evaluation};
    try_at_their_levels(parts, target, (SubjectList){(Subject *[]){&subject}, 1, 1});
    return subject.ran;
}

static const Target *next_in_range(const Parts *parts) {
    while (!queue_is_closed(parts->queue)) {
        const Target *target = seeds_turn(parts->seeds);
        if (outages_target_works(parts->outages, target))
            return queue_is_full(parts->queue, target) ? NULL : target;
        if (outages_are_hopeless(parts->outages))
            break;
        stats_tally(parts->stats, target)->skipped++;
        seeds_skip(parts->seeds, target);
    }
    return NULL;
}

// Near the end, a slow target's failures could not be reduced, so its time goes to those that are quicker.
static const Target *pick_target(const Parts *parts, Arena *arena) {
    Run *run = parts->run;
    double limit = run->settings.seconds, left = limit - run_elapsed(run);
    bool *open = ARENA_ARRAY(arena, bool, run->targets->count);
    Share *share = NULL;
    for (int choosy = limit > 0; choosy >= 0 && !share && !queue_is_closed(parts->queue); choosy--) {
        LIST_EACH(target, run->targets)
            open[run_target_index(run, target)] =
                outages_target_works(parts->outages, target) && !queue_is_full(parts->queue, target) &&
                !(choosy && left < fmin(queue_estimate(parts->queue, target), limit / 3));
        share = schedule_pick_target(&run->schedule, open, run_elapsed(run));
    }
    return share ? share->target : NULL;
}

static size_t pick_level(const Parts *parts, Arena *arena, const Target *target) {
    bool *open = ARENA_ARRAY(arena, bool, target->level_count);
    for (size_t i = 0; i < target->level_count; i++)
        open[i] = compilers_uses_level(&parts->run->settings.compilers, &target->levels[i]) &&
                  outages_level_works(parts->outages, target, i);
    return schedule_pick_level(&parts->run->schedule, run_share(parts->run, target), open);
}

// Inline assembly hides code from the first stage, and a twin that takes assembly brings it to the last for
// less.
static bool leaves_assembly_to_twin(const Run *run, const Target *target) {
    const Target *twin = target->twin ? targets_find(run->targets, target->twin->name) : NULL;
    return twin && twin->is_gpu && language_has(twin->language, HAS_ONLY_ASM);
}

// Chooses for the user, who has named no focus.
static void adapt(Run *run, const Target *target, Recipe *recipe) {
    Schedule *schedule = &run->schedule;
    if (leaves_assembly_to_twin(run, target) && pcg_percent(&schedule->pcg, PLAIN_PERCENT))
        features_add(&recipe->avoid, FEATURE_ASM);
    recipe->focus = schedule_pick_focus(schedule, run_share(run, target), recipe);
}

// A kernel of the corpus that the job takes, or NULL. Its name goes into the recipe's text, after `role`.
static const Kernel *pick_parent(const Parts *parts, Arena *arena, const Job *job, Pcg *pcg, Buffer *text,
                                 const char *role) {
    const NamedKernelList *corpus = &parts->bugs->corpus;
    for (int attempt = 0; attempt < MUTANT_ATTEMPTS && corpus->count > 0; attempt++) {
        NamedKernel entry = corpus->items[pcg_below(pcg, (uint32_t)corpus->count)];
        Evaluation evaluation;
        const Kernel *kernel;
        UNLOCKED(parts->run, kernel = evidence_read_kernel(arena, entry.name, entry.ir, &evaluation, NULL));
        if (kernel && job_takes(job, kernel)) {
            buffer_printf(text, "%s %s", role, entry.name);
            return kernel;
        }
    }
    return NULL;
}

static const Kernel *make_kernel(const Parts *parts, Arena *arena, const Job *job, const Recipe *recipe,
                                 Origin *origin, Evaluation *evaluation) {
    const CampaignSettings *settings = &parts->run->settings;
    Buffer text = {0};
    recipe_print(&text, recipe);
    Pcg pcg = pcg_seed(hash_mix(recipe->seed), hash_text(0, "mutation"));
    const Kernel *base = NULL, *donor = NULL, *kernel;
    if (settings->mutate && pcg_percent(&pcg, MUTANT_PERCENT))
        base = pick_parent(parts, arena, job, &pcg, &text, ", a mutant of");
    if (base && pcg_percent(&pcg, 50))
        donor = pick_parent(parts, arena, job, &pcg, &text, " and");
    UNLOCKED(parts->run, kernel = base ? mutate(arena, recipe, base, donor, evaluation)
                                       : generate(arena, recipe, evaluation));
    *origin =
        (Origin){.recipe = buffer_take(&text, arena),
                 .from_seed = !base && memcmp(&recipe->focus, &settings->focus, sizeof(FeatureSet)) == 0 &&
                              memcmp(&recipe->avoid, &settings->avoid, sizeof(FeatureSet)) == 0,
                 .seed = recipe->seed,
                 .is_steered = true,
                 .features = kernel_traits(kernel).features};
    return kernel;
}

static Subject *make_subject(const Parts *parts, Arena *arena, const Target *target, uint64_t seed,
                             const FeatureSet *avoid) {
    Run *run = parts->run;
    Job job = compilers_setup(&run->settings.compilers, target, NULL).job;
    Recipe recipe = job_recipe(&job, seed);
    recipe.focus = run->settings.focus;
    features_add_all(&recipe.avoid, avoid);
    recipe.size = run->settings.size;
    if (!run->is_fixed && features_empty(&recipe.focus))
        adapt(run, target, &recipe);

    double since = clock_thread_cpu();
    Subject *subject = ARENA_NEW(arena, Subject);
    subject->kernel = make_kernel(parts, arena, &job, &recipe, &subject->origin, &subject->evaluation);
    // The generator evaluates as it goes, so the evaluator's part of that time has to be measured apart.
    double generated = clock_thread_cpu();
    bool is_sample = hash_mix(seed) % EVALUATION_SAMPLE == 0;
    if (is_sample)
        UNLOCKED(run, evaluate(arena, subject->kernel, NULL));
    double now = clock_thread_cpu();
    stats_charge(parts->stats, target, COST_GENERATE, now - since);
    stats_charge(parts->stats, NULL, COST_EVALUATE, is_sample ? EVALUATION_SAMPLE * (now - generated) : 0);
    return subject;
}

// A gate must judge all that fails, so there the cured copy becomes the kernel. Chains edit only its source.
static void cure_for_good(const Run *run, Arena *arena, const Target *target, Cures cures, Subject *subject) {
    LIST_EACH(cure, &cures)
        cure->chains.count = 0;
    Job job = compilers_setup(&run->settings.compilers, target, NULL).job;
    bool is_cured;
    const Kernel *copy =
        cured_case(arena, &job, subject->kernel, &subject->evaluation, cures, &is_cured).kernel;
    FeatureSet features = kernel_traits(copy).features;
    for (size_t i = 0; i < COUNT_OF(features.words); i++)
        is_cured &= !(features.words[i] & ~subject->origin.features.words[i] & run->settings.avoid.words[i]);
    if (!is_cured)
        return;
    subject->kernel = copy;
    subject->evaluation = evaluate(arena, copy, NULL);
    subject->origin.recipe = arena_format(arena, "%s, with known bugs cured", subject->origin.recipe);
    subject->origin.from_seed = false;
}

// Company may hide a failure, so a gate has none. A batch that --time cuts short is lost, so they shrink
// towards the end.
static size_t batch_size(const Run *run, const Target *target) {
    double part = 1;
    if (run->settings.seconds > 0 && !run->is_fixed)
        part = fmin((run->settings.seconds - run_elapsed(run)) / (BATCH_TIME * target->quick_seconds), 1);
    return run->settings.is_gate ? 1 : (size_t)fmax(part * target->batch, 1);
}

// Returns whether there was a seed.
static bool fuzz_batch(const Parts *parts, Arena *arena, const Target *target) {
    Run *run = parts->run;
    size_t most = batch_size(run, target), level = run->is_fixed ? 0 : pick_level(parts, arena, target);
    Seed *seeds = ARENA_ARRAY(arena, Seed, most);
    size_t count = seeds_take(parts->seeds, target, most, seeds);
    if (!count)
        return false;
    double began = run_elapsed(run);
    schedule_begin(run_share(run, target), began);
    SubjectList subjects = {0};
    FeatureSet avoid = run->settings.avoid;
    Cures cures = bugs_steer(parts->bugs, arena, target, &avoid);
    double made_at = bugs_steering(parts->bugs, target)->seconds;
    for (size_t i = 0; i < count && !run_is_cancelled(run); i++) {
        LIST_PUSH(arena, &subjects, make_subject(parts, arena, target, seeds[i].value, &avoid));
        subjects.items[i]->origin.made_at = made_at;
        if (run->settings.is_gate && cures.count)
            UNLOCKED(run, cure_for_good(run, arena, target, cures, subjects.items[i]));
    }
    if (run->is_fixed)
        try_at_their_levels(parts, target, subjects);
    else if (subjects.count)
        try_at(parts, target, level, run->settings.is_gate ? (Cures){0} : cures, subjects);
    schedule_end(run_share(run, target), began);
    for (size_t i = 0; i < subjects.count; i++) {
        stats_tally(parts->stats, target)->kernels += subjects.items[i]->ran;
        stats_count_kernels(parts->stats, subjects.items[i]->ran && seeds[i].is_new, 0);
    }
    return true;
}

bool fuzz_next(const Parts *parts) {
    Arena arena = {0};
    const Target *target = parts->run->is_fixed ? next_in_range(parts) : pick_target(parts, &arena);
    bool worked = target && fuzz_batch(parts, &arena, target);
    arena_free(&arena);
    return worked;
}
