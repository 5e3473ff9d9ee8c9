#include "campaign/filing.h"

#include "gen/text/text.h"
#include "triage/evidence.h"
#include "triage/grid.h"
#include "triage/tie.h"
#include "util/clock.h"
#include "util/hash.h"

#include <inttypes.h>

enum { TITLE_MESSAGE_BYTES = 120, RATE_RUNS = 10, MOST_FLAKY_ROWS = 20 };

static void charge(const Parts *parts, Failure *failure, double seconds) {
    failure->seconds += seconds;
    stats_charge(parts->stats, failure->target, COST_CONFIRM, seconds);
}

Trouble filing_attribute(const Parts *parts, Failure *failure, Bug **bug) {
    Arena arena = {0};
    BugView view = bugs_view(parts->bugs, &arena, failure->target, failure->compared, true);
    Attribution attribution = {0};
    TrialSetup setup = failure_setup(failure);
    if (view.known.count > 0 && !parts->run->settings.is_gate && !*failure->sampled_from.text)
        UNLOCKED(parts->run, attribution = attribute(&setup, &failure->trial, view.known));
    charge(parts, failure, attribution.cpu_seconds);
    if (!attribution.trouble)
        failure->compared = view.revision;
    *bug = attribution.trouble ? NULL : bugs_view_bug(&view, attribution.known);
    arena_free(&arena);
    return attribution.trouble;
}

Finding *filing_record(const Parts *parts, const Failure *failure, const StoreOutcome *outcome) {
    bool is_gate = parts->run->settings.is_gate;
    stats_forget_row(parts->stats, failure->id);
    stats_tally(parts->stats, failure->target)->judged++;
    if (!*outcome->id.text || !(outcome->created || outcome->reopened || is_gate))
        return NULL;
    Finding *finding = stats_finding(parts->stats, failure, outcome);
    finding->counts = is_gate;
    return finding;
}

// Stores the failure as `bucket`, or else as a hit of `into`, or else nowhere. Its pending row, if any, goes.
static bool store_failure(Store *store, const Failure *failure, const Bucket *bucket, const char *into,
                          StoreOutcome *outcome, Error *error) {
    const char *row = failure->id.text;
    if (bucket)
        return *row ? store_resolve(store, row, bucket, outcome, error)
                    : store_add(store, bucket, false, outcome, error);
    if (*row)
        return into ? store_fold(store, row, into, outcome, error) : store_discard(store, row, error);
    Arena arena = {0};
    Setup recorded = evidence_setup(&arena, &failure->setup, &failure->trial);
    bool ok = !into || store_hit(store, into, &recorded, failure->origin.recipe, 1, outcome, error);
    arena_free(&arena);
    return ok;
}

// Takes the failure to a flaky `bucket`, or else to `bug`.
static bool settle(const Parts *parts, const Failure *failure, const Bucket *bucket, const Bug *bug) {
    Run *run = parts->run;
    const char *into = bug && bugs_find(parts->bugs, bug->id) ? bug->id.text : NULL;
    double since = clock_thread_cpu();
    Error error;
    StoreOutcome outcome = {0};
    bool ok;
    UNLOCKED(run, ok = store_failure(run->settings.store, failure, bucket, into, &outcome, &error));
    if (!stats_stored(parts->stats, since, ok, &error))
        return false;
    if (bucket && outcome.created)
        run_tell(run, "flaky %s: %s", outcome.id.text, bucket->row.title);
    if (bug && outcome.reopened)
        run_tell(run, "reopened %s: it is back on %s", into, failure->target->name);
    if (bug)
        outcome.id = bug->finding ? (BucketId){0} : bug->id;
    (void)filing_record(parts, failure, &outcome);
    return true;
}

static void tally_hit(const Parts *parts, const Failure *failure) {
    Tally *tally = stats_tally(parts->stats, failure->target);
    tally->known_hits++;
    tally->known_seconds += failure->seconds;
}

void filing_count_hit(const Parts *parts, const Failure *failure, Bug *bug) {
    if (!settle(parts, failure, NULL, bug))
        return;
    bug->hits++;
    tally_hit(parts, failure);
    bugs_charge_hit(parts->bugs, bug, failure, failure->seconds);
}

// A kernel that fails again keeps a row of its own, as does any in a gate. One row for each target and kind
// takes the rest, lest a faulty machine fill the database.
void filing_add_flaky(const Parts *parts, const Failure *failure, Rate rate) {
    Runner runner = {.setup = failure->setup};
    UNLOCKED(parts->run, runner_measure_rate(&runner, &failure->trial, RATE_RUNS, &rate));
    stats_charge(parts->stats, failure->target, COST_CONFIRM, runner.cpu_seconds);
    Arena arena = {0};
    const char *target = failure->target->name, *kind = verdict_name(failure->trial.verdict);
    Bucket bucket = evidence_bucket(&arena, &failure->setup, &failure->trial, failure->origin.recipe);
    bucket.row.state = STATE_FLAKY;
    bucket.key = arena_format(&arena, FLAKY_KEY " %s %s", target, kind);
    bucket.row.title = arena_format(&arena, "%s: %s that did not repeat", target, kind);
    if (parts->run->settings.is_gate ||
        (rate.failures > 1 && stats_tally(parts->stats, failure->target)->flaky++ < MOST_FLAKY_ROWS)) {
        bucket.key = arena_format(&arena, "%s %016" PRIx64, bucket.key, hash_text(0, bucket.example.ir));
        bucket.row.title =
            arena_format(&arena, "%s: %s in %u of %u runs", target, kind, rate.failures, rate.runs);
    }
    (void)settle(parts, failure, &bucket, NULL);
    arena_free(&arena);
}

// Counts a crash for the pending row that has its message, if there is one.
static bool count_twin(const Parts *parts, const Failure *failure) {
    const Failure *twin = parts->run->settings.is_gate ? NULL : queue_find_twin(parts->queue, failure);
    if (!twin)
        return false;
    BucketId id = twin->id;
    // Its twin may have left the database a moment ago, as a bug of the baseline, so this may fail.
    UNLOCKED(parts->run, store_failure(parts->run->settings.store, failure, NULL, id.text, NULL, NULL));
    tally_hit(parts, failure);
    return true;
}

// The finding of the baseline whose own kernel this is, if it fails as recorded; or NULL.
static Bug *find_owner(const Parts *parts, const Failure *failure) {
    Buffer ir = {0};
    ir_write(&ir, failure->kernel);
    Bug *bug = NULL;
    bool shows = false;
    for (size_t i = 0; i < parts->run->settings.baseline.count && !shows; i++) {
        bug = parts->bugs->all.items[i];
        if (strcmp(bug->known.ir, buffer_text(&ir)) == 0 &&
            strcmp(bug->known.compiler, failure->target->compiler) == 0 &&
            !bug_was_fixed(bug, &failure->setup, &failure->trial))
            UNLOCKED(parts->run, shows = known_bug_shows(&(Runner){.setup = failure->setup}, &bug->known,
                                                         &failure->trial));
    }
    buffer_free(&ir);
    return shows ? bug : NULL;
}

// Whether it repeats in a fresh worker. If it does, the failure no longer points at the first trial.
static bool confirm(const Parts *parts, Failure *failure) {
    Trial again;
    UNLOCKED(parts->run, again = failure_rerun(failure));
    charge(parts, failure, trial_seconds(&again));
    stats_tally(parts->stats, failure->target)->troubles +=
        again.trouble && again.trouble != TROUBLE_CANCELLED;
    if (trial_failed(&again))
        failure_take_trial(failure, &again);
    else if (!again.trouble)
        filing_add_flaky(parts, failure, (Rate){1, 2});
    return trial_failed(&again);
}

// Code that is wrong before any compiler has seen it is Lanesmith's own mistake.
static bool is_our_fault(const Parts *parts, Failure *failure) {
    Runner runner = {.setup = failure->setup};
    const Stage *stage = NULL;
    if (failure->target->stages->is_ours)
        UNLOCKED(parts->run, stage = blame_by_code(&runner, &failure->trial));
    charge(parts, failure, runner.cpu_seconds);
    if (!stage || !stage->is_ours)
        return false;
    stats_tally(parts->stats, failure->target)->unsupported++;
    run_tell(parts->run, "%s is at fault, and not the compiler; please report the recipe %s", stage->title,
             failure->origin.recipe);
    return true;
}

// What an earlier run made of the same kernel must not decide a gate, so there the key is new each time.
static Bucket pending_bucket(const Run *run, Arena *arena, const Failure *failure) {
    double now = run->settings.is_gate ? clock_monotonic() : 0;
    const Job *job = &failure->setup.job;
    Bucket bucket = evidence_bucket(arena, &failure->setup, &failure->trial, failure->origin.recipe);
    bucket.key = arena_format(
        arena, "pending %s %s %016" PRIx64, job->target->name, job->level->name,
        hash_text(hash_text(now > 0 ? hash_bytes(0, &now, sizeof now) : 0, job->options), bucket.example.ir));
    bucket.row.title = arena_format(arena, "%s: %s, not yet reduced%s%.*s", job->target->compiler,
                                    verdict_name(failure->kind), *failure->message ? ": " : "",
                                    TITLE_MESSAGE_BYTES, failure->message);
    return bucket;
}

// Whether the row is this campaign's to reduce. The same kernel may have been filed before.
static bool add_pending(const Parts *parts, Failure *failure, bool suspect) {
    Store *store = parts->run->settings.store;
    double since = clock_thread_cpu();
    Arena arena = {0};
    Bucket bucket = pending_bucket(parts->run, &arena, failure);
    bucket.row.suspect = suspect;
    Error error;
    StoreOutcome outcome = {0};
    bool ok = store_add(store, &bucket, true, &outcome, &error), claimed = ok && outcome.created;
    if (ok && !claimed)
        ok = store_claim(store, outcome.id.text, &claimed, &error);
    arena_free(&arena);
    if (!stats_stored(parts->stats, since, ok, &error))
        return false;
    failure->id = outcome.id;
    if ((outcome.created || outcome.reopened) && !*failure->sampled_from.text)
        (void)stats_finding(parts->stats, failure, &outcome);
    stats_tally(parts->stats, failure->target)->known_hits += !outcome.created;
    return claimed;
}

// The bug that it is a probable hit of, or NULL. A cure may fix more than its own bug, so some are reduced
// all the same; but in a fixed range, nothing depends on what came before.
static Bug *find_probable(const Parts *parts, Failure *failure) {
    Bug *bug;
    (void)filing_attribute(parts, failure, &bug); // after trouble, the queue will try again
    if (!bug || parts->run->is_fixed || queue_is_full(parts->queue, failure->target) || !bug_samples_hit(bug))
        return bug;
    failure->sampled_from = bug->id;
    return NULL;
}

// Whether the failure is left for the queue. A fresh worker costs as much as a cure's test, so a failure that
// has repeated already is spared one, if it is only one more hit.
static bool file(const Parts *parts, Failure *failure) {
    Run *run = parts->run;
    Bug *bug = find_owner(parts, failure);
    bool has_repeated = !bug && failure->trial.has_repeated;
    if (has_repeated)
        bug = find_probable(parts, failure);
    bool needs_proof = !bug || (has_repeated && bug->state == STATE_FIXED);
    if (needs_proof && (!confirm(parts, failure) || is_our_fault(parts, failure)))
        return false;
    if (!bug)
        bug = find_probable(parts, failure);
    if (bug)
        filing_count_hit(parts, failure, bug);
    if (bug || count_twin(parts, failure) ||
        !outages_probe(parts->outages, failure->target, setup_level_index(&failure->setup)))
        return false;
    double seconds = 0;
    bool suspect = failure->trial.interpreted;
    TrialSetup setup = failure_setup(failure);
    if (suspect)
        UNLOCKED(run,
                 suspect = !grid_finds_witness(&run->settings.compilers, &setup, failure->kernel, &seconds));
    charge(parts, failure, seconds);
    // Every thread may have met one crash at the same moment, so the lock is held from here to the queue.
    return !count_twin(parts, failure) && add_pending(parts, failure, suspect);
}

void filing_handle(const Parts *parts, const Target *target, const TrialSetup *setup, const Origin *origin,
                   const Trial *trial) {
    Failure *failure = failure_create(target, setup, origin, trial->of.kernel);
    failure->found_at = run_elapsed(parts->run);
    failure->seconds = trial_seconds(trial);
    failure_take_trial(failure, trial);
    if (file(parts, failure))
        queue_add(parts->queue, failure);
    else
        failure_free(failure);
}
