// A rehearsal starts from the beginning, with the answers that are known. Once that is slow, the reduction
// begins again from its best kernel.
#include "triage/reduce/lookahead.h"

#include "triage/reduce/reducer.h"
#include "util/clock.h"

static const double SLOW_SECONDS = 1; // of CPU, for all the rehearsals before a compile

typedef struct {
    uint64_t hash;
    bool interesting;
    const uint32_t *actual;
    uint64_t note;
} Answer;

typedef struct {
    const ReduceGoal *goal;
    Foresight *foresee;
    Arena arena;
    const Kernel *start;
    bool has_shrunk, is_slow, begins_again;
    LIST_OF(Answer) answers; // all that the goal's judge has given
    KeyList foreseen;        // the hashes of the kernels that were handed over last
} Lookahead;

typedef struct {
    Lookahead *lookahead;
    Arena arena;
    LIST_OF(const Kernel *) kernels;
    unsigned guesses, depth; // a bit for each answer to come, and how many of those are used
} Rehearsal;

static bool recall(const Lookahead *lookahead, uint64_t hash, Candidate *candidate) {
    LIST_EACH(answer, &lookahead->answers) {
        if (answer->hash == hash) {
            candidate->interesting = answer->interesting;
            candidate->actual = answer->actual;
            candidate->note = answer->note;
            return true;
        }
    }
    return false;
}

// An edit that keeps the expected words is likely to keep the wrong ones. Otherwise all are taken to be
// wrong.
static const uint32_t *guess_words(const Candidate *current, const Candidate *candidate) {
    const Evaluation *right = candidate->evaluation;
    if (!current || !current->actual)
        return NULL;
    bool is_same = evaluations_agree(right, current->evaluation);
    uint32_t *words = ARENA_ARRAY(candidate->arena, uint32_t, right->out_count);
    for (size_t i = 0; i < right->out_count; i++)
        words[i] = is_same ? current->actual[i] : ~right->out[i];
    return words;
}

static bool rehearse(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    Rehearsal *rehearsal = context;
    Lookahead *lookahead = rehearsal->lookahead;
    Candidate *candidate = *candidates;
    REQUIRE(count == 1);
    uint64_t hash = candidate_hash(candidate);
    if (recall(lookahead, hash, candidate))
        return true;
    if (!keys_hold(&lookahead->foreseen, hash)) {
        LIST_PUSH(&lookahead->arena, &lookahead->foreseen, hash);
        LIST_PUSH(&rehearsal->arena, &rehearsal->kernels, kernel_clone(&rehearsal->arena, candidate->kernel));
    }
    candidate->interesting = rehearsal->guesses >> rehearsal->depth++ & 1;
    candidate->actual = guess_words(current, candidate);
    return rehearsal->depth < LOOKAHEAD_DEPTH;
}

static void look_ahead(Lookahead *lookahead) {
    Rehearsal rehearsal = {.lookahead = lookahead};
    ReduceGoal goal = *lookahead->goal;
    goal.judge = rehearse;
    goal.improved = NULL;
    goal.context = &rehearsal;
    goal.width = NULL;
    lookahead->foreseen.count = 0;
    for (; rehearsal.guesses < 1U << (LOOKAHEAD_DEPTH - 1); rehearsal.guesses++) {
        rehearsal.depth = 0;
        reduce(&rehearsal.arena, lookahead->start, &goal);
    }
    lookahead->foresee(lookahead->goal->context, rehearsal.kernels.items, rehearsal.kernels.count);
    arena_free(&rehearsal.arena);
}

static bool judge(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    Lookahead *lookahead = context;
    Candidate *candidate = *candidates;
    uint64_t hash = candidate_hash(candidate);
    if (recall(lookahead, hash, candidate))
        return true;
    if (current && !keys_hold(&lookahead->foreseen, hash)) {
        lookahead->begins_again = lookahead->has_shrunk && lookahead->is_slow;
        if (lookahead->begins_again)
            return false;
        double began = clock_thread_cpu();
        look_ahead(lookahead);
        lookahead->is_slow = clock_thread_cpu() - began > SLOW_SECONDS;
    }
    // The goal takes a candidate with no `current` for its own kernel.
    if (!current && lookahead->answers.count)
        return false;
    bool goes_on = lookahead->goal->judge(lookahead->goal->context, current, candidates, count);
    const uint32_t *actual = candidate->actual;
    if (actual)
        actual = arena_copy(&lookahead->arena, actual, candidate->evaluation->out_count, sizeof *actual);
    LIST_PUSH(&lookahead->arena, &lookahead->answers,
              (Answer){hash, candidate->interesting, actual, candidate->note});
    return goes_on;
}

static void improved(void *context, const Kernel *kernel) {
    Lookahead *lookahead = context;
    const ReduceGoal *goal = lookahead->goal;
    lookahead->has_shrunk = true;
    if (goal->improved)
        goal->improved(goal->context, kernel);
}

Reduction reduce_looking_ahead(Arena *arena, const Kernel *kernel, const ReduceGoal *goal,
                               Foresight *foresee) {
    Lookahead lookahead = {.goal = goal, .foresee = foresee};
    ReduceGoal own = *goal;
    own.judge = judge;
    own.improved = improved;
    own.context = &lookahead;
    own.width = NULL;
    Reduction reduction = {0};
    do {
        Kernel *best = reduction.kernel;
        lookahead.start = best ? best : kernel;
        lookahead.has_shrunk = lookahead.begins_again = false;
        reduction = reduce(arena, lookahead.start, &own);
        reduction.kernel = reduction.kernel ? reduction.kernel : best;
    } while (lookahead.begins_again);
    reduction.judged = (unsigned)lookahead.answers.count;
    arena_free(&lookahead.arena);
    return reduction;
}
