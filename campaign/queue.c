#include "campaign/queue.h"

#include "gen/text/text.h"

#include <math.h>

enum { LEAST_ROOM = 3, MOST_WIDTH = 8, TRIES_BEFORE_REST = 3, REST_SECONDS = 120 };

// Before a target's first reduction, one is taken to cost as much as this many of its kernels.
static const double KERNELS_A_REDUCTION = 70, HANG_FACTOR = 8, ESTIMATE_SMOOTHING = 0.3;
// The queue should be done within this part of the time that is left.
static const double URGENT_PART = 0.6;
// A run that has nothing left to reduce may end this much before its time.
static const double MOST_RESERVE = 0.08;

// A row that has left the queue. If it is still pending, something went wrong with it.
typedef struct {
    BucketId id;
    double until; // when that is forgotten; never, if the row was declined
} Departure;

typedef struct {
    const Failure *failure;
    ReductionReport report;
    double granted_at; // when it was last given cores
    double advance;    // the seconds that its target has been charged ahead
} Progress;

struct Queue {
    Run *run;
    const Outages *outages;
    const Seeds *seeds;
    LIST_OF(Failure *) failures;
    LIST_OF(Departure) departures;
    LIST_OF(Progress) reductions;
    double *reduction_seconds; // on each target; 0 before the first
};

Queue *queue_create(Run *run, const Outages *outages, const Seeds *seeds) {
    Queue *queue = ARENA_NEW(&run->arena, Queue);
    *queue = (Queue){run, outages, seeds,
                     .reduction_seconds = ARENA_ARRAY(&run->arena, double, run->targets->count)};
    return queue;
}

size_t queue_length(const Queue *queue) {
    return queue->failures.count;
}

void queue_add(Queue *queue, Failure *failure) {
    LIST_PUSH(&queue->run->arena, &queue->failures, failure);
    run_wake(queue->run);
}

// NULL unless it is being reduced. The pointer is good until the lock is let go.
static Progress *progress_of(const Queue *queue, const Failure *failure) {
    LIST_EACH(progress, &queue->reductions) {
        if (progress->failure == failure)
            return progress;
    }
    return NULL;
}

void queue_remove(Queue *queue, Failure *failure) {
    double now = run_elapsed(queue->run);
    const Progress *progress = progress_of(queue, failure);
    if (progress) {
        // The reduction has charged its CPU time. That of a compiler which blocks is next to nothing.
        schedule_charge(&queue->run->schedule, run_share(queue->run, failure->target),
                        -fmin(progress->advance, failure->seconds));
        LIST_REMOVE(&queue->reductions, (size_t)(progress - queue->reductions.items), 1);
    }
    for (size_t i = queue->failures.count; i-- > 0;) {
        if (queue->failures.items[i] == failure)
            LIST_REMOVE(&queue->failures, i, 1);
    }
    for (size_t i = queue->departures.count; i-- > 0;) {
        if (queue->departures.items[i].until < now)
            LIST_REMOVE(&queue->departures, i, 1);
    }
    LIST_PUSH(&queue->run->arena, &queue->departures, (Departure){failure->id, now + REST_SECONDS});
    store_release(queue->run->settings.store, failure->id.text);
    failure_free(failure);
}

void queue_clear(Queue *queue) {
    while (queue->failures.count > 0)
        queue_remove(queue, queue->failures.items[0]);
}

void queue_decline(Queue *queue, BucketId id, const char *reason) {
    LIST_PUSH(&queue->run->arena, &queue->departures, (Departure){id, INFINITY});
    run_tell(queue->run, "%s stays unreduced: %s", id.text, reason);
}

bool queue_shuns(const Queue *queue, BucketId id) {
    unsigned tries = 0;
    LIST_EACH(departure, &queue->departures) {
        if (strcmp(departure->id.text, id.text) == 0 && departure->until >= run_elapsed(queue->run))
            tries += isinf(departure->until) ? TRIES_BEFORE_REST : 1;
    }
    return tries >= TRIES_BEFORE_REST;
}

static bool is_workable(const Queue *queue, const Failure *failure) {
    return outages_level_works(queue->outages, failure->target, setup_level_index(&failure->setup));
}

bool queue_is_full(const Queue *queue, const Target *target) {
    size_t count = 0;
    LIST_EACH(failure, &queue->failures)
        count += (*failure)->target == target && is_workable(queue, *failure);
    return (double)count >= fmax(LEAST_ROOM, 1.5 * queue->run->jobs * run_share(queue->run, target)->weight);
}

double queue_estimate(const Queue *queue, const Target *target) {
    double seconds = queue->reduction_seconds[run_target_index(queue->run, target)];
    return seconds > 0 ? seconds : KERNELS_A_REDUCTION * run_share(queue->run, target)->typical;
}

void queue_record_reduction(Queue *queue, const Target *target, double seconds) {
    double *estimate = &queue->reduction_seconds[run_target_index(queue->run, target)];
    *estimate += (*estimate > 0 ? ESTIMATE_SMOOTHING : 1) * (seconds - *estimate);
}

// What is found in the last moments could not be reduced, and a gate cannot pass until it is.
bool queue_is_closed(const Queue *queue) {
    const CampaignSettings *settings = &queue->run->settings;
    double reserve = MOST_RESERVE * settings->seconds;
    LIST_EACH(target, queue->run->targets)
        reserve = settings->is_gate ? reserve : fmin(reserve, 2 * queue_estimate(queue, target));
    return seeds_are_spent(queue->seeds) ||
           (settings->seconds > 0 && settings->seconds - run_elapsed(queue->run) < reserve);
}

static double feature_overlap(const FeatureSet *a, const FeatureSet *b) {
    int both = 0, either = 0;
    for (size_t i = 0; i < COUNT_OF(a->words); i++) {
        both += __builtin_popcountll(a->words[i] & b->words[i]);
        either += __builtin_popcountll(a->words[i] | b->words[i]);
    }
    return either ? (double)both / either : 1;
}

// From 0 to 1: how likely two failures are to be one bug.
static double likeness(const Failure *a, const Failure *b) {
    if (strcmp(a->target->compiler, b->target->compiler) != 0 || a->kind != b->kind)
        return 0;
    if (*a->message || *b->message)
        return strcmp(a->message, b->message) == 0;
    double place =
        (a->target == b->target) + (strcmp(a->setup.job.level->name, b->setup.job.level->name) == 0);
    return 0.15 * place + 0.6 * feature_overlap(&a->origin.features, &b->origin.features);
}

const Failure *queue_find_twin(const Queue *queue, const Failure *failure) {
    LIST_EACH(other, &queue->failures) {
        if (*failure->message && likeness(failure, *other) > 0)
            return *other;
    }
    return NULL;
}

Failure *queue_take_stale(Queue *queue, uint64_t revision) {
    LIST_EACH(failure, &queue->failures) {
        if ((*failure)->stage == FAILURE_WAITING && (*failure)->compared < revision &&
            is_workable(queue, *failure)) {
            (*failure)->stage = FAILURE_COMPARING;
            return *failure;
        }
    }
    return NULL;
}

// How many cores its reduction takes, if that is to end well before the run does. A hang is counted as any
// other: it is not worth the rest of the run.
static double cores_needed(const Queue *queue, const Failure *failure) {
    double now = run_elapsed(queue->run), limit = queue->run->settings.seconds;
    double whole = queue_estimate(queue, failure->target);
    double done = failure->stage == FAILURE_REDUCING ? now - failure->started_at : 0;
    return limit > 0 ? fmax(whole - done, whole / 4) / fmax(URGENT_PART * (limit - now), 0.01) : 0;
}

// Half of them, until the run is near its end.
static unsigned cores_for_reduction(const Queue *queue) {
    bool is_urgent = queue_is_closed(queue);
    double total = 0;
    LIST_EACH(failure, &queue->failures) {
        double cores = cores_needed(queue, *failure);
        is_urgent |= cores > 1 && (*failure)->stage == FAILURE_WAITING;
        total += cores;
    }
    unsigned jobs = queue->run->jobs;
    return is_urgent || 2 * total > jobs ? jobs : MAX_OF(jobs / 2, 1);
}

unsigned queue_paused(const Queue *queue) {
    unsigned paused = 0;
    LIST_EACH(progress, &queue->reductions)
        paused += progress->report.is_paused;
    return paused;
}

// A gate or a fixed range has to finish every reduction anyway.
unsigned queue_most_paused(const Queue *queue) {
    const Run *run = queue->run;
    return run->is_fixed || run->settings.is_gate ? 0 : (unsigned)run->targets->count - 1;
}

static bool starves_another(const Queue *queue, const Target *own) {
    LIST_EACH(target, queue->run->targets) {
        if (outages_target_works(queue->outages, target) && !queue_is_full(queue, target) &&
            run_share(queue->run, target)->turn < run_share(queue->run, own)->turn)
            return !queue_is_closed(queue) && !run_is_cancelled(queue->run);
    }
    return false;
}

static void wait_for_turn(Queue *queue, const Failure *failure) {
    Run *run = queue->run;
    Progress *progress = progress_of(queue, failure);
    double seconds = run_elapsed(run) - progress->granted_at;
    progress->advance += seconds;
    schedule_charge(&run->schedule, run_share(run, failure->target), seconds);
    progress->report.is_paused = queue_paused(queue) < queue_most_paused(queue);
    while (progress->report.is_paused && starves_another(queue, failure->target)) {
        run_wait(run);
        progress = progress_of(queue, failure);
    }
    progress->report.is_paused = false;
    progress->granted_at = run_elapsed(run);
}

// A wider reduction ends sooner and wastes more compiles, so it widens only as the end comes near.
unsigned queue_width(Queue *queue, const Failure *failure) {
    if (verdict_is_hang(failure->kind) && progress_of(queue, failure))
        wait_for_turn(queue, failure);
    size_t spare = cores_for_reduction(queue) / MAX_OF(queue->failures.count, 1);
    double needed = cores_needed(queue, failure);
    double wanted = queue_is_closed(queue) ? MOST_WIDTH : needed > 1 ? 2 * ceil(needed) : spare > 2 ? 2 : 1;
    return (unsigned)fmax(fmin(fmin(wanted, MOST_WIDTH), (double)spare), 1);
}

// New buckets for each CPU second: a cheap failure that is unlike those being reduced comes first. Hangs are
// slow to reduce and often one bug, so a compiler's take turns.
static double promise(const Queue *queue, const Failure *failure, bool any_share) {
    double novelty = 1;
    LIST_EACH(other, &queue->failures) {
        double alike = (*other)->stage == FAILURE_REDUCING ? likeness(failure, *other) : 0;
        novelty *= alike > 0 && verdict_is_hang(failure->kind) && !any_share ? 0 : 1 - alike;
    }
    return novelty /
           (queue_estimate(queue, failure->target) * (verdict_is_hang(failure->kind) ? HANG_FACTOR : 1));
}

static size_t count_lines(const char *text) {
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

Failure *queue_take_to_reduce(Queue *queue, bool any_share) {
    Failure *best = NULL;
    double best_promise = 0;
    unsigned reducing = 0;
    LIST_EACH(failure, &queue->failures) {
        reducing += (*failure)->stage == FAILURE_REDUCING;
        bool is_ready = (*failure)->stage == FAILURE_WAITING && is_workable(queue, *failure);
        double its_promise = is_ready ? promise(queue, *failure, any_share) : 0;
        if (its_promise > best_promise) {
            best = *failure;
            best_promise = its_promise;
        }
    }
    if (!best || (!any_share && reducing - queue_paused(queue) >= cores_for_reduction(queue)))
        return NULL;
    best->stage = FAILURE_REDUCING;
    best->started_at = run_elapsed(queue->run);
    Buffer ir = {0};
    ir_write(&ir, best->kernel);
    size_t lines = count_lines(buffer_text(&ir));
    buffer_free(&ir);
    ReductionReport report = {best->id,       best->target,         best->kind,
                              best->found_at, .first_lines = lines, .lines = lines};
    LIST_PUSH(&queue->run->arena, &queue->reductions,
              (Progress){best, report, .granted_at = best->started_at});
    return best;
}

void queue_show_progress(Queue *queue, const Failure *failure, const char *ir, uint32_t compiles) {
    run_lock(queue->run);
    ReductionReport *report = &progress_of(queue, failure)->report;
    report->lines = count_lines(ir);
    report->first_lines = MAX_OF(report->first_lines, report->lines); // a step may lengthen it
    report->compiles = compiles;
    run_unlock(queue->run);
}

// How long its kernels have been under way, their triage included.
static double waited(const Queue *queue, const Share *share) {
    return share->running ? run_elapsed(queue->run) - share->began / share->running : 0;
}

static const char *activity(const Queue *queue, Arena *arena, const Target *target) {
    enum { LONG_SECONDS = 5 };
    const Share *share = run_share(queue->run, target);
    size_t held = queue->reductions.count - queue_paused(queue); // threads that will not be free soon
    bool is_reducing = false, is_ahead = false;
    LIST_EACH(progress, &queue->reductions)
        is_reducing |= progress->report.target == target && !progress->report.is_paused;
    LIST_EACH(each, queue->run->targets) {
        const Share *other = run_share(queue->run, each);
        held += waited(queue, other) >= LONG_SECONDS ? other->running : 0;
        is_ahead |= (share->turn - other->turn) * share->weight >= LONG_SECONDS;
    }
    if (!outages_target_works(queue->outages, target))
        return "set aside";
    if (!outages_are_surveyed(queue->outages))
        return "starting";
    if (waited(queue, share) >= LONG_SECONDS)
        return arena_format(arena, "%.0fs on a kernel", waited(queue, share));
    if (is_reducing)
        return share->running ? "fuzzing, reducing" : "reducing";
    if (queue_is_full(queue, target))
        return "queue full";
    if (share->running)
        return "fuzzing";
    if (queue_is_closed(queue))
        return "done";
    return is_ahead ? "over its share" : held >= queue->run->jobs ? "waiting" : "fuzzing";
}

void queue_report(const Queue *queue, Arena *arena, CampaignReport *report) {
    report->pending = queue->failures.count;
    LIST_EACH(progress, &queue->reductions) {
        progress->report.seconds = report->seconds - progress->failure->started_at;
        LIST_PUSH(arena, &report->reductions, progress->report);
    }
    LIST_EACH(target, queue->run->targets)
        report->targets.items[run_target_index(queue->run, target)].activity = activity(queue, arena, target);
}
