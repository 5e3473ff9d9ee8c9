#include "triage/tie.h"

#include "gen/text/text.h"
#include "triage/pass.h"
#include "util/text.h"

// How often a cured kernel must pass. One that fails only sometimes also passes by luck.
enum { PASSES_IF_STEADY = 2, PASSES_IF_ERRATIC = 24 };

typedef enum { OUTCOME_ABSENT, OUTCOME_FAILS, OUTCOME_FIXES } Outcome;

// The reduced kernel and the known bug's, side by side.
typedef struct {
    Arena arena;
    Runner *runner, *their_runner; // theirs is on the target, or its twin, that takes their language
    const KnownBug *bug;
    Cure our_cure, their_cure;
    Experiment ours, theirs;
    Trial their_trial;
    const char *our_pass;
    unsigned passes;
} Pair;

static Outcome try_cure(Experiment *experiment, const Cure *cure, unsigned passes) {
    if (!cure_applies(experiment, cure))
        return OUTCOME_ABSENT;
    for (unsigned i = 0; i < passes; i++) {
        if (!cures_fix(experiment, &cure, 1))
            return OUTCOME_FAILS;
    }
    return OUTCOME_FIXES;
}

bool known_bug_shows(Runner *runner, const KnownBug *bug, const Trial *own) {
    Arena arena = {0};
    Cure cure = cure_parse(&arena, bug->cure);
    bool shows = trial_failed(own) && verdicts_alike(own->verdict, bug->kind) &&
                 (!*bug->cure || strcmp(failure_message(&arena, own), cure.message) == 0) &&
                 !stages_differ(runner->setup.job.target, stage_name(blame_by_code(runner, own)), cure.stage);
    arena_free(&arena);
    return shows;
}

// Whether the two can be one bug, as far as shows without a compile. If so, their kernel is read but not yet
// run.
static bool pair_up(Pair *pair, const Diagnosis *diagnosis) {
    Arena *arena = &pair->arena;
    const KnownBug *bug = pair->bug;
    pair->our_cure = cure_parse(arena, diagnosis->signature.cure);
    pair->their_cure = cure_parse(arena, bug->cure);
    pair->passes = diagnosis->rate.failures == diagnosis->rate.runs ? PASSES_IF_STEADY : PASSES_IF_ERRATIC;
    if (!verdicts_alike(diagnosis->trial.verdict, bug->kind) ||
        strcmp(pair->our_cure.message, pair->their_cure.message) != 0 ||
        stages_differ(pair->runner->setup.job.target, pair->our_cure.stage, pair->their_cure.stage))
        return false;
    const Kernel *kernel = ir_parse(arena, bug->key, bug->ir, strlen(bug->ir), NULL);
    if (!kernel || evaluate(arena, kernel, NULL).fault)
        return false;
    pair->their_trial = (Trial){.of.kernel = kernel, .verdict = VERDICT_COMPILER_CRASH};
    pair->theirs = experiment_of(pair->their_runner, arena, &pair->their_trial);
    pair->ours = experiment_of(pair->runner, arena, &diagnosis->trial);
    return true;
}

// Whether running their kernel is worth a compile: our cure's pattern is in its source, or may be in its
// code.
static bool may_cure_theirs(Pair *pair) {
    return pair->our_cure.chains.count || cure_applies(&pair->theirs, &pair->our_cure);
}

// Runs their kernel at that level, where its cures are then tried too.
static bool theirs_shows(Pair *pair, const char *level) {
    Runner *runner = pair->their_runner;
    if (!(runner->setup.job.level = target_find_level(runner->setup.job.target, level)))
        return false;
    pair->their_trial = runner_run(runner, &pair->arena, pair->theirs.failure->of.kernel);
    if (!known_bug_shows(runner, pair->bug, &pair->their_trial))
        return false;
    pair->theirs = experiment_of(runner, &pair->arena, &pair->their_trial);
    return true;
}

static bool is_same_kernel(const Pair *pair) {
    Buffer ours = {0}, theirs = {0};
    ir_write(&ours, pair->ours.failure->of.kernel);
    ir_write(&theirs, pair->theirs.failure->of.kernel);
    bool same = strcmp(buffer_text(&ours), buffer_text(&theirs)) == 0;
    buffer_free(&ours);
    buffer_free(&theirs);
    return same;
}

// Their recorded pass may be another version's, so it is found again here.
static bool passes_agree(Pair *pair) {
    const Stage *stage = target_find_stage(pair->their_runner->setup.job.target, pair->our_cure.stage);
    return !stage || !stage->pass_limit ||
           strcmp(guilt_find(pair->their_runner, &pair->arena, &pair->their_trial, stage).pass,
                  pair->our_pass) == 0;
}

// Unrolling a loop or inlining a call cures many bugs, so a cure ties alone only by its rules about
// operations. Two bugs may need one operation, so both must also go wrong in one pass.
static bool ties_alone(Pair *pair, const Cure *cure) {
    Cure narrow = cure_of_operations(&pair->arena, cure);
    return try_cure(&pair->ours, &narrow, pair->passes) == OUTCOME_FIXES &&
           try_cure(&pair->theirs, &narrow, 1) == OUTCOME_FIXES && passes_agree(pair);
}

// An integer operation that is wrong by itself is taken for one bug at all of its widths.
static void widen(Arena *arena, Cure *cure) {
    for (size_t i = 0, count = cure->rules.count; i < count; i++) {
        CureRule other = cure->rules.items[i];
        const char *shape = other.rule.shape, *dot = strchrnul(shape, '.');
        bool is_integer = *dot && !dot[1 + strspn(dot + 1, "0123456789")];
        for (unsigned bits = 8; bits <= 64 && is_integer && other.rule.rewrite == REWRITE_BYPASS; bits *= 2) {
            other.rule.shape = arena_format(arena, "%.*s.%u", (int)(dot - shape), shape, bits);
            if (strcmp(other.rule.shape, shape) != 0)
                LIST_PUSH(arena, &cure->rules, other);
        }
    }
}

static bool prove(Pair *pair) {
    const Job *job = &pair->runner->setup.job;
    if (pair->bug->language == job->target->language && is_same_kernel(pair))
        return true;
    widen(&pair->arena, &pair->our_cure);
    widen(&pair->arena, &pair->their_cure);
    const char *site = failure_site(&pair->arena, pair->ours.failure);
    // What no rewrite cures can be known only by how the compiler fails.
    bool is_bare = (*pair->our_cure.message || *site) && !cure_rewrites(&pair->our_cure) &&
                   !cure_rewrites(&pair->their_cure);
    Outcome forth = try_cure(&pair->ours, &pair->their_cure, pair->passes);
    if (forth == OUTCOME_FAILS || (forth == OUTCOME_ABSENT && !is_bare && !may_cure_theirs(pair)))
        return false;
    const char *usual = (job->level ? job->level : job->target->levels)->name, *own = pair->bug->level;
    if (!theirs_shows(pair, usual) && (strcmp(own, usual) == 0 || !theirs_shows(pair, own)))
        return false;
    if (is_bare)
        return strcmp(site, failure_site(&pair->arena, &pair->their_trial)) == 0;
    switch (try_cure(&pair->theirs, &pair->our_cure, 1)) {
    case OUTCOME_ABSENT: return forth == OUTCOME_FIXES && ties_alone(pair, &pair->their_cure);
    case OUTCOME_FAILS: return false;
    case OUTCOME_FIXES: return forth == OUTCOME_FIXES || ties_alone(pair, &pair->our_cure);
    }
    UNREACHABLE();
}

bool tie_is_proved(Runner *runner, const Diagnosis *diagnosis, const KnownBug *bug) {
    const Target *target = runner->setup.job.target;
    Runner theirs = {.setup = runner->setup};
    if (target->twin && target->twin->language == bug->language)
        theirs.setup.job.target = target->twin;
    Pair pair = {
        .runner = runner, .their_runner = &theirs, .bug = bug, .our_pass = diagnosis->signature.pass};
    bool tied =
        bug->language == theirs.setup.job.target->language && pair_up(&pair, diagnosis) && prove(&pair);
    runner->trouble = runner->trouble ? runner->trouble : theirs.trouble;
    runner->cpu_seconds += theirs.cpu_seconds;
    arena_free(&pair.arena);
    return tied && !runner->trouble;
}
