#include "gen/check.h"
#include "gen/eval/repair.h"
#include "gen/features.h"
#include "gen/text/text.h"
#include "triage/reduce/cost.h"
#include "triage/reduce/reducer.h"
#include "util/hash.h"

#include <stdlib.h>

Specimen *specimen_start(const Kernel *original, const Trace *traces, Draft *draft) {
    Specimen *specimen = checked_calloc(1, sizeof *specimen);
    *draft = draft_open(&specimen->arena, original, traces);
    return specimen;
}

void specimen_free(Specimen *specimen) {
    if (specimen)
        arena_free(&specimen->arena);
    free(specimen);
}

static bool suits_goal(const Kernel *kernel, const ReduceGoal *goal) {
    KernelTraits traits = kernel_traits(kernel);
    return traits.languages >> goal->language & 1 &&
           !(traits.capabilities[goal->language] & ~goal->capabilities);
}

// Many edits make a loop endless. None that is of use makes a kernel much slower.
static uint64_t most_steps(const Specimen *base) {
    enum { GROWTH = 8, SPARE = 20000 };
    return base ? GROWTH * base->evaluation.steps + SPARE : UINT64_MAX;
}

static bool make_sound(const Reducer *reducer, Specimen *specimen, Kernel *kernel, const Specimen *base,
                       uint32_t flags) {
    // Tidying takes the rules of the IR for granted.
    if (!kernel_check(kernel, NULL))
        return false;
    tidy_kernel(kernel, reducer->tidy);
    if (!kernel_check(kernel, NULL))
        return false;
    specimen->evaluation = evaluate_within(&specimen->arena, kernel, most_steps(base));
    if (specimen->evaluation.fault && specimen->evaluation.fault != FAULT_STEPS && flags & MAKE_REPAIRED)
        return !kernel_repair(kernel, NULL).fault && make_sound(reducer, specimen, kernel, base, 0);
    return !specimen->evaluation.fault && suits_goal(kernel, reducer->goal);
}

static bool mentions(const Survey *survey, const Var *var) {
    LIST_EACH(node, &survey->nodes) {
        if (node->expr && node->expr->var == var)
            return true;
    }
    return false;
}

// A missing return that is never reached is well defined, but a vendor would take it for the cause.
static bool lacks_a_return(const Kernel *kernel) {
    LIST_EACH(function, &kernel->helpers) {
        const Block *body = &(*function)->body;
        if ((*function)->result && (!body->count || body->items[body->count - 1]->kind != STMT_RETURN))
            return true;
    }
    return false;
}

static bool is_fit(const Specimen *specimen, const Specimen *base, uint32_t flags) {
    if (lacks_a_return(specimen->survey.kernel) && !lacks_a_return(base->survey.kernel))
        return false;
    if (specimen->evaluation.idioms & ~base->evaluation.idioms)
        return false;
    if (flags & MAKE_SAME_OUTPUT && !evaluations_agree(&specimen->evaluation, &base->evaluation))
        return false;
    const Var *out = specimen->survey.kernel->out;
    return !base->candidate.actual || mentions(&specimen->survey, out) ||
           !mentions(&base->survey, base->survey.kernel->out);
}

Specimen *specimen_finish(Reducer *reducer, Specimen *specimen, Draft *draft, const Specimen *base,
                          uint32_t flags) {
    draft_close(draft);
    bool sound = make_sound(reducer, specimen, draft->kernel, base, flags);
    if (sound)
        specimen->survey = survey_kernel(&specimen->arena, draft->kernel);
    if (!sound || (base && !is_fit(specimen, base, flags))) {
        specimen_free(specimen);
        return NULL;
    }
    specimen->candidate = (Candidate){draft->kernel, &specimen->evaluation, &specimen->arena, false, NULL, 0};
    specimen->cost = kernel_cost(draft->kernel, &specimen->evaluation);
    specimen->tags = ARENA_ARRAY(&specimen->arena, uint32_t, specimen->survey.nodes.count);
    for (size_t i = 0; i < specimen->survey.nodes.count; i++) {
        const Node *node = &specimen->survey.nodes.items[i];
        size_t old = survey_find(&draft->survey, node_address(node));
        specimen->tags[i] = base && old != NO_NODE ? base->tags[old] : 0;
    }
    return specimen;
}

bool keys_hold(const KeyList *keys, uint64_t key) {
    LIST_EACH(each, keys) {
        if (*each == key)
            return true;
    }
    return false;
}

uint64_t candidate_hash(const Candidate *candidate) {
    Buffer text = {0};
    ir_write(&text, candidate->kernel);
    uint64_t hash = hash_bytes(0, text.data, text.length);
    buffer_free(&text);
    return hash;
}

bool reducer_is_spent(const Reducer *reducer) {
    return reducer->stopped || reducer->judged >= reducer->limit;
}

void reducer_judge(Reducer *reducer, Specimen *const *specimens, size_t count) {
    Arena arena = {0};
    LIST_OF(Candidate *) asked = {0};
    KeyList hashes = {0};
    uint64_t current = reducer->current ? candidate_hash(&reducer->current->candidate) : 0;
    for (size_t i = 0; i < count && !reducer_is_spent(reducer); i++) {
        uint64_t hash = candidate_hash(&specimens[i]->candidate);
        if (hash == current || keys_hold(&reducer->dull, hash) || keys_hold(&hashes, hash))
            continue;
        LIST_PUSH(&arena, &asked, &specimens[i]->candidate);
        LIST_PUSH(&arena, &hashes, hash);
        reducer->judged++;
    }
    const ReduceGoal *goal = reducer->goal;
    const Candidate *from = reducer->current ? &reducer->current->candidate : NULL;
    if (asked.count && !goal->judge(goal->context, from, asked.items, asked.count))
        reducer->stopped = true;
    for (size_t i = 0; i < asked.count; i++) {
        asked.items[i]->interesting &= !reducer->stopped;
        if (!asked.items[i]->interesting)
            LIST_PUSH(&reducer->arena, &reducer->dull, hashes.items[i]);
    }
    arena_free(&arena);
}

void reducer_accept(Reducer *reducer, Specimen *specimen) {
    for (size_t i = 0; i < specimen->survey.nodes.count; i++)
        specimen->tags[i] = specimen->tags[i] ? specimen->tags[i] : ++reducer->tag_count;
    LIST_PUSH(&reducer->arena, &reducer->accepted, specimen);
    reducer->current = specimen;
    if (reducer->smallest && specimen->cost >= reducer->smallest->cost)
        return;
    if (reducer->smallest && reducer->goal->improved)
        reducer->goal->improved(reducer->goal->context, specimen->candidate.kernel);
    reducer->smallest = specimen;
}

void reducer_empty_superseded(Reducer *reducer, const Specimen *base) {
    LIST_EACH(specimen, &reducer->accepted) {
        if (*specimen != reducer->current && *specimen != reducer->smallest && *specimen != base)
            arena_free(&(*specimen)->arena);
    }
}

bool reducer_try(Reducer *reducer, Specimen *specimen) {
    if (specimen)
        reducer_judge(reducer, &specimen, 1);
    if (!specimen || !specimen->candidate.interesting) {
        specimen_free(specimen);
        return false;
    }
    reducer_accept(reducer, specimen);
    return true;
}
