// Attribution: whether a failure, or a newly signed bug, is one that is known.
#include "gen/text/text.h"
#include "triage/known.h"

Suspects suspects_of(Arena *arena, KnownBugs known, const Target *target, Verdict kind) {
    Suspects suspects = {0};
    size_t exact = 0;
    for (const KnownBug *bug = known.items; bug && bug < known.items + known.count; bug++) {
        bool is_related = bug->kind == kind || (verdict_is_of_run(bug->kind) && verdict_is_of_run(kind));
        if (is_related && strcmp(bug->compiler, target->compiler) == 0)
            LIST_INSERT(arena, &suspects, bug->kind == kind ? exact++ : suspects.count,
                        (Suspect){bug, cure_parse(arena, bug->cure)});
    }
    return suspects;
}

// The most frequent is tried alone, as it is the likeliest. Then all together, which clears a new bug in one
// compile. If that cures the kernel, halving finds a cure that it needs; there may be two bugs in it.
static const Suspect *search_cures(Examination *examination, const Suspect **suspects, const Cure **cures,
                                   size_t count) {
    if (cures_fix(examination, cures, 1))
        return suspects[0];
    if (count == 1 || !cures_fix(examination, cures, count))
        return NULL;
    size_t too_few = 1, enough = count;
    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;
        *(cures_fix(examination, cures, middle) ? &enough : &too_few) = middle;
    }
    return suspects[enough - 1];
}

const KnownBug *suspects_explain(const Suspects *suspects, Examination *examination) {
    Arena *arena = examination->arena;
    const char *message = failure_message(arena, examination->failure);
    const char *site = failure_site(arena, examination->failure);
    const Suspect **present = ARENA_ARRAY(arena, const Suspect *, suspects->count);
    const Cure **cures = ARENA_ARRAY(arena, const Cure *, suspects->count);
    size_t count = 0;
    LIST_EACH(suspect, suspects) {
        if (*message ? strcmp(message, suspect->cure.message) == 0 : strings_hold(&suspect->cure.marks, site))
            return suspect->bug;
        if (!*message && cure_applies(examination, &suspect->cure)) {
            present[count] = suspect;
            cures[count++] = &suspect->cure;
        }
    }
    const Suspect *found = count ? search_cures(examination, present, cures, count) : NULL;
    return found && !cure_is_placebo(examination, &found->cure) && !examination->lab->trouble ? found->bug
                                                                                              : NULL;
}

Attribution attribute(const Bench *bench, const Trial *failure, KnownBugs known) {
    Arena arena = {0};
    Lab lab = {.bench = *bench};
    Attribution attribution = {0};
    Suspects suspects = suspects_of(&arena, known, bench->job.target, failure->verdict);
    Trial trial = *failure;
    bool lacks_ptx = bench->job.target->makes_ptx && verdict_is_of_run(failure->verdict) &&
                     !failure->interpreted && !*failure->ptx;
    lab.bench.job.fresh = false;
    lab.bench.job.want_ptx = lacks_ptx;
    if (suspects.count && lacks_ptx)
        trial = lab_run(&lab, &arena, failure->kernel);
    if (suspects.count && trial_failed(&trial)) {
        Examination examination = examination_of(&lab, &arena, &trial);
        lab.bench.job.skip_ptxas |= bench->job.target->kind == TARGET_PTX && examination.stage == STAGE_NVVM;
        attribution.known = suspects_explain(&suspects, &examination);
    }
    attribution.trouble = lab.trouble;
    attribution.compiles = lab.compiles;
    attribution.cpu_seconds = lab.cpu_seconds;
    arena_free(&arena);
    return attribution;
}

typedef enum { OUTCOME_ABSENT, OUTCOME_FAILS, OUTCOME_FIXES } Outcome;

// What the cure does for a bug's reduced kernel. `failure` is a trial of that, or NULL to have it run here.
static Outcome try_on_bug(Lab *lab, Arena *arena, const Cure *cure, const KnownBug *bug,
                          const Trial *failure) {
    Trial trial;
    if (!failure) {
        const Kernel *kernel = ir_parse(arena, bug->key, bug->ir, strlen(bug->ir), NULL);
        if (!kernel || evaluate(arena, kernel, NULL).fault)
            return OUTCOME_ABSENT;
        // Without its pattern in the source or a chain to look for, the compile is saved.
        trial = (Trial){.kernel = kernel, .verdict = VERDICT_COMPILER_CRASH, .ptx = ""};
        Examination source_only = examination_of(lab, arena, &trial);
        if (!cure->chains.count && !cure_applies(&source_only, cure))
            return OUTCOME_ABSENT;
        trial = lab_run(lab, arena, kernel);
        failure = &trial;
    }
    if (!trial_failed(failure))
        return OUTCOME_FAILS;
    Examination examination = examination_of(lab, arena, failure);
    if (!cure_applies(&examination, cure))
        return OUTCOME_ABSENT;
    return cures_fix(&examination, &cure, 1) ? OUTCOME_FIXES : OUTCOME_FAILS;
}

static bool is_nvidia_stage(Stage stage) {
    return stage == STAGE_NVVM || stage == STAGE_PTXAS;
}

// One bug may need the optimiser in one kernel and not in another, but NVVM and ptxas share no code. Where a
// cure finds nothing to change in the other's kernel, the other direction decides alone.
bool suspect_is_same(Lab *lab, const Suspect *suspect, const Suspect *own, const Trial *failure) {
    const Cure *a = &suspect->cure, *b = &own->cure;
    if (*a->message || *b->message)
        return strcmp(a->message, b->message) == 0;
    if (a->stage != b->stage && is_nvidia_stage(a->stage) && is_nvidia_stage(b->stage))
        return false;
    LIST_EACH(mark, &a->marks) {
        if (strings_hold(&b->marks, *mark))
            return true;
    }
    Arena arena = {0};
    Outcome forth = try_on_bug(lab, &arena, a, own->bug, failure);
    Outcome back = forth == OUTCOME_FAILS ? forth : try_on_bug(lab, &arena, b, suspect->bug, NULL);
    arena_free(&arena);
    return !lab->trouble && back != OUTCOME_FAILS && (forth == OUTCOME_FIXES || back == OUTCOME_FIXES);
}

bool known_bugs_are_one(const Bench *bench, const KnownBug *a, const KnownBug *b) {
    Arena arena = {0};
    Lab lab = {.bench = *bench};
    lab.bench.job.want_ptx = bench->job.target->makes_ptx;
    lab.bench.job.fresh = false;
    Suspects others = suspects_of(&arena, (KnownBugs){b, 1}, bench->job.target, a->kind);
    bool same =
        others.count && suspect_is_same(&lab, others.items, &(Suspect){a, cure_parse(&arena, a->cure)}, NULL);
    arena_free(&arena);
    return same;
}
