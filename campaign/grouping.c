#include "campaign/grouping.h"

#include "triage/briefing.h"
#include "triage/diagnosis_bucket.h"
#include "triage/grid.h"
#include "triage/store/join.h"
#include "triage/store/likeness.h"
#include "triage/tie.h"
#include "util/clock.h"

// What a reduced case has been compared with.
typedef struct {
    Runner runner;
    uint64_t compared; // the revision of the catalog
    Bug *same;
    const char *why;
    bool is_better; // than the case that stands for that bucket
    Bug *returned;  // a finding of the baseline that it is, but that was fixed
} Match;

// The baseline explains nothing without proof. Nor does a bucket whose cases come with no results of
// experiments.
static bool is_tied(const Parts *parts, Arena *arena, const Diagnosis *diagnosis, const Bucket *bucket,
                    const Bug *bug, const KnownBug *known, Match *match, BucketList *cases) {
    Error error;
    bool ok = true, tied = false;
    if (!bug->finding)
        UNLOCKED(parts->run,
                 ok = store_get_cases(parts->run->settings.store, arena, bug->id.text, cases, &error));
    if (!run_check(parts->run, ok, &error))
        return false;
    const char *why = "";
    Likeness likeness = likeness_to_any(arena, bucket, cases, &why);
    if (likeness == LIKENESS_NONE && (bug->finding || (cases->count && !*cases->items->behaviour))) {
        UNLOCKED(parts->run, tied = tie_is_proved(&match->runner, diagnosis, known));
        why = "One rewrite makes both pass.";
    }
    match->why = match->same ? match->why : why;
    return tied || likeness == LIKENESS_TIED;
}

// A case that is tied to two buckets that nobody has judged shows that they are one, unless their cases
// differ.
static void join_buckets(const Parts *parts, Arena *arena, Bug *bug, const BucketList *cases, const Bug *into,
                         const BucketList *its_cases) {
    bool may_join = bug->state == STATE_NEW && into->state == STATE_NEW && !into->finding && !bug->finding;
    LIST_EACH(one, cases)
        may_join = may_join && likeness_to_any(arena, one, its_cases, NULL) != LIKENESS_DIFFER;
    Error error;
    const char *why = "A third case is tied to a case of each.";
    if (!may_join ||
        !run_check(parts->run,
                   store_join(parts->run->settings.store, bug->id.text, into->id.text, why, &error), &error))
        return;
    bug->is_joined = true;
    stats_forget_row(parts->stats, bug->id);
    run_tell(parts->run, "%s is the same bug as %s, and has joined it", bug->id.text, into->id.text);
}

// Compares it with the bugs that are new to it, and returns whether it is like none so far.
static bool compare(const Parts *parts, Arena *arena, const Failure *failure, const Diagnosis *diagnosis,
                    const Bucket *bucket, Match *match) {
    BugView view = bugs_view(parts->bugs, arena, failure->target, match->compared, false);
    match->compared = view.revision;
    BucketList same_cases = {0};
    for (size_t i = 0; i < view.known.count && !(match->same && match->same->finding); i++) {
        Bug *bug = view.bugs[i];
        BucketList cases = {0};
        if (bug->is_joined ||
            !is_tied(parts, arena, diagnosis, bucket, bug, &view.known.items[i], match, &cases))
            continue;
        if (bug_was_fixed(bug, &failure->setup, &diagnosis->trial)) {
            match->returned = bug;
        } else if (!match->same) {
            match->same = bug;
            same_cases = cases;
            match->is_better = cases.count && kernel_order(&bucket->row, &cases.items->row) <= 0;
        } else if (!bug->is_joined && !match->same->is_joined) {
            join_buckets(parts, arena, bug, &cases, match->same, &same_cases);
        }
    }
    // Checks that were cut short prove nothing. The row stays pending.
    return !match->same && !match->runner.trouble;
}

// Turns the pending row into the bucket. The lock is held until the catalog has it.
static bool resolve(const Parts *parts, const Failure *failure, const Bucket *bucket, StoreOutcome *outcome) {
    double since = clock_thread_cpu();
    Error error;
    bool ok = store_resolve(parts->run->settings.store, failure->id.text, bucket, outcome, &error);
    return stats_stored(parts->stats, since, ok, &error) && bugs_refresh(parts->bugs);
}

static void join(const Parts *parts, const Failure *failure, const Bucket *bucket, const Match *match) {
    Bug *bug = match->same;
    if (!bug->finding) {
        double since = clock_thread_cpu();
        Error error;
        StoreOutcome outcome = {0};
        bool ok = store_add_case(parts->run->settings.store, failure->id.text, bug->id.text, bucket,
                                 match->why, &outcome, &error);
        if (!stats_stored(parts->stats, since, ok, &error))
            return;
        bugs_grow_cure(parts->bugs, bug, bucket->cure);
        if (outcome.reopened) {
            (void)stats_finding(parts->stats, failure, &outcome);
            run_tell(parts->run, "reopened %s: it is back on %s", outcome.id.text, failure->target->name);
        }
    }
    filing_count_hit(parts, failure, bug);
}

static void add(const Parts *parts, const Failure *failure, Bucket *bucket, const Kernel *reduced,
                const Match *match) {
    Run *run = parts->run;
    StoreOutcome outcome = {0};
    // A finding whose kernel was edited keeps its key, but has not explained this case.
    for (size_t i = 0; i < run->settings.baseline.count; i++)
        if (strcmp(bucket->key, run->settings.baseline.items[i].key) == 0)
            bucket->key = arena_format(&run->arena, "%s again", bucket->key);
    // A bug that is back keeps its ID.
    if (match->returned && !bugs_find(parts->bugs, match->returned->id))
        bucket->key = match->returned->known.key;
    if (!resolve(parts, failure, bucket, &outcome) || !*outcome.id.text)
        return;
    const char *id = outcome.id.text;
    Finding *finding = filing_record(parts, failure, &outcome);
    if (finding)
        finding->reduced_at = run_elapsed(run);
    FeatureSet features = kernel_traits(reduced).features;
    if (outcome.created && !bucket->row.suspect)
        schedule_record_bucket(&run->schedule, run_share(run, failure->target),
                               setup_level_index(&failure->setup), &features);
    Bug *bug = bugs_find(parts->bugs, outcome.id);
    if (bug)
        bugs_charge_hit(parts->bugs, bug, failure, trial_seconds(&failure->trial));
    if (outcome.created)
        run_tell(run, "%s %s: %s (%s, %u lines)", bucket->row.suspect ? "suspect" : "new", id,
                 bucket->row.title, failure->target->name, bucket->row.lines);
    if (match->returned)
        run_tell(run, "%s is a regression: the known findings have it as fixed", id);
    // Its cure has taken for hits what is another bug, so more of them are reduced.
    Bug *mistaken = bugs_find(parts->bugs, failure->sampled_from);
    Error error;
    if (mistaken && mistaken != bug) {
        mistaken->next_sample = mistaken->probable_hits = 0;
        (void)run_check(run, store_link(run->settings.store, id, mistaken->id.text, &error), &error);
    }
}

void grouping_file(const Parts *parts, Arena *arena, const Failure *failure, const Diagnosis *diagnosis,
                   const ReductionProgress *before) {
    Run *run = parts->run;
    const Kernel *reduced = diagnosis->trial.of.kernel;
    Bucket bucket = diagnosis_bucket(arena, &failure->setup, diagnosis, failure->origin.recipe);
    bucket.reduce_compiles += before->compiles;
    bucket.reduce_seconds += before->seconds;
    double seconds = 0;
    if (bucket.row.interpreted)
        UNLOCKED(run, bucket.row.suspect =
                          !grid_finds_witness(&run->settings.compilers, &failure->setup, reduced, &seconds));
    Grid grid;
    UNLOCKED(run, grid = grid_run(arena, &run->settings.compilers, &bucket, GRID_FULL));
    if (run_is_cancelled(run))
        return;
    LIST_EACH(result, &grid.results) {
        if (!results_find(&bucket.results, &result->setup))
            LIST_PUSH(arena, &bucket.results, *result);
    }
    bucket.first_bad = grid.first_bad;
    bucket.first_fixed = grid.first_fixed;
    Match match = {.runner.setup = failure->setup};
    bool is_new = compare(parts, arena, failure, diagnosis, &bucket, &match);
    // What a report needs costs a dozen compiles, so it is gathered only for a case that may stand for its
    // bucket.
    if (is_new || match.is_better)
        UNLOCKED(run, seconds += briefing_gather(arena, &failure->setup, reduced, &bucket));
    // Other threads and processes add bugs meanwhile.
    while (is_new && (is_new = bugs_refresh(parts->bugs)) && match.compared < parts->bugs->revision)
        is_new = compare(parts, arena, failure, diagnosis, &bucket, &match);
    stats_charge(parts->stats, failure->target, COST_REDUCE,
                 seconds + grid.seconds + match.runner.cpu_seconds);
    if (is_new)
        add(parts, failure, &bucket, reduced, &match);
    else if (match.same)
        join(parts, failure, &bucket, &match);
}
