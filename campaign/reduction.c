#include "campaign/reduction.h"

#include "campaign/grouping.h"
#include "campaign/resume.h"
#include "gen/text/text.h"
#include "triage/evidence.h"
#include "util/clock.h"

static const double SAVE_SECONDS = 2;

typedef struct {
    const Parts *parts;
    Failure *failure;
    DiagnosisRequest request;
    ReductionProgress before; // what earlier attempts left
    Buffer best;              // the IR of the smallest kernel of this attempt
    Effort effort;
    double saved_at;
    Bug *explained_by; // a bucket that appeared meanwhile
} Reduction;

static void save(Reduction *reduction, const char *text, uint32_t attempts) {
    Run *run = reduction->parts->run;
    double since = clock_thread_cpu();
    ReductionProgress progress = {.text = text,
                                  .compiles = reduction->before.compiles + reduction->effort.compiles,
                                  .seconds = reduction->before.seconds + reduction->effort.seconds,
                                  .attempts = attempts};
    Error error;
    bool ok;
    UNLOCKED(run,
             ok = store_save_progress(run->settings.store, reduction->failure->id.text, &progress, &error));
    (void)stats_stored(reduction->parts->stats, since, ok, &error);
    reduction->saved_at = clock_monotonic();
}

// This and the next are called without the lock.
static void on_improved(void *context, const Kernel *kernel, Effort effort) {
    Reduction *reduction = context;
    buffer_truncate(&reduction->best, 0);
    ir_write(&reduction->best, kernel);
    reduction->effort = effort;
    queue_show_progress(reduction->parts->queue, reduction->failure, reduction->best.data, effort.compiles);
    if (clock_monotonic() - reduction->saved_at < SAVE_SECONDS)
        return;
    run_lock(reduction->parts->run);
    save(reduction, buffer_text(&reduction->best), 1);
    run_unlock(reduction->parts->run);
}

// Several failures of one frequent bug are often being reduced at once. The first to finish stops the others.
static bool should_stop(void *context) {
    Reduction *reduction = context;
    const Parts *parts = reduction->parts;
    run_lock(parts->run);
    reduction->request.width = queue_width(parts->queue, reduction->failure);
    if (reduction->failure->compared < parts->bugs->revision && !reduction->explained_by)
        (void)filing_attribute(parts, reduction->failure, &reduction->explained_by);
    run_unlock(parts->run);
    return reduction->explained_by != NULL;
}

static void conclude(Reduction *reduction, Arena *arena, const Diagnosis *diagnosis, const BugView *view) {
    const Parts *parts = reduction->parts;
    Failure *failure = reduction->failure;
    switch (diagnosis->status) {
    case DIAGNOSIS_SIGNED:
        // If the target broke on the way, every candidate failed, and the result is worthless.
        if (outages_probe(parts->outages, failure->target, setup_level_index(&failure->setup)))
            grouping_file(parts, arena, failure, diagnosis, &reduction->before);
        else if (!run_is_cancelled(parts->run))
            save(reduction, "", 0);
        break;
    case DIAGNOSIS_KNOWN: filing_count_hit(parts, failure, bugs_view_bug(view, diagnosis->known)); break;
    case DIAGNOSIS_FLAKY:
        if (reduction->request.kernel != failure->kernel) // it may be only the saved kernel that is
            save(reduction, "", reduction->before.attempts + 1);
        else // a busy GPU may have outlasted the rerun's short limit
            filing_add_flaky(parts, failure,
                             failure->kind == VERDICT_KERNEL_HANG && failure->target->is_gpu ? (Rate){1, 2}
                                                                                             : (Rate){2, 3});
        break;
    case DIAGNOSIS_INTERRUPTED:
        if (reduction->explained_by)
            filing_count_hit(parts, failure, reduction->explained_by);
        else if (reduction->best.length > 0)
            save(reduction, buffer_text(&reduction->best), 0);
        break;
    }
}

static void reduce(const Parts *parts, Arena *arena, Failure *failure) {
    Run *run = parts->run;
    Reduction reduction = {.parts = parts, .failure = failure};
    ReductionProgress *before = &reduction.before;
    Error error;
    if (!run_check(run, store_load_progress(run->settings.store, arena, failure->id.text, before, &error),
                   &error))
        return;
    save(&reduction, before->text, before->attempts + 1);
    Evaluation evaluation;
    const Kernel *smaller =
        *before->text ? evidence_read_kernel(arena, "", before->text, &evaluation, NULL) : NULL;
    BugView view = bugs_view(parts->bugs, arena, failure->target, 0, true);
    reduction.request =
        (DiagnosisRequest){.setup = failure->setup,
                           .kernel = smaller ? smaller : failure->kernel,
                           .kind = failure->kind,
                           .known = view.known,
                           .width = queue_width(parts->queue, failure),
                           .improved = on_improved,
                           .should_stop = should_stop,
                           .context = &reduction,
                           .reduces_known = run->settings.is_gate || *failure->sampled_from.text};
    double since = clock_thread_cpu();
    Diagnosis diagnosis;
    UNLOCKED(run, diagnosis = diagnose(arena, &reduction.request));
    double seconds = diagnosis.effort.cpu_seconds + clock_thread_cpu() - since;
    failure->seconds += seconds;
    stats_charge(parts->stats, failure->target, COST_REDUCE, seconds);
    if (diagnosis.status == DIAGNOSIS_SIGNED && diagnosis.time_limit <= 0)
        queue_record_reduction(parts->queue, failure->target, seconds);
    reduction.effort = diagnosis.effort;
    conclude(&reduction, arena, &diagnosis, &view);
    // An attempt that the end of the run cut short is not held against the row, if that is still pending.
    if (run_is_cancelled(run))
        save(&reduction, reduction.best.length > 0 ? buffer_text(&reduction.best) : before->text,
             before->attempts);
    buffer_free(&reduction.best);
}

static bool work_on(const Parts *parts, Failure *failure) {
    if (!failure)
        return false;
    Arena arena = {0};
    Bug *bug = NULL;
    bool goes_on = (!failure->first || resume_confirm(parts, failure)) &&
                   filing_attribute(parts, failure, &bug) == TROUBLE_NONE;
    if (bug) {
        filing_count_hit(parts, failure, bug);
    } else if (goes_on && failure->stage == FAILURE_COMPARING) {
        failure->stage = FAILURE_WAITING;
        return true;
    } else if (goes_on) {
        reduce(parts, &arena, failure);
    }
    arena_free(&arena);
    queue_remove(parts->queue, failure);
    resume_pending(parts);
    return true;
}

bool reduction_compare_next(const Parts *parts) {
    return work_on(parts, queue_take_stale(parts->queue, parts->bugs->revision));
}

bool reduction_next(const Parts *parts, bool any_share) {
    return work_on(parts, queue_take_to_reduce(parts->queue, any_share));
}
