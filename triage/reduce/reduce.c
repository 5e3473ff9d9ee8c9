// The order of the passes. Those that keep every value come first, since the failure's data survives them,
// and among those the ones that remove most for a compile.
#include "triage/reduce/reduce.h"

#include "triage/reduce/reducer.h"

enum {
    DEFAULT_PATIENCE = 80,
    DEFAULT_LIMIT = 400,
    TIDY_STATEMENTS = 10, // a kernel of more is worth a second look at what was refused
};

static const Pass *const shortening[] = {
    &pass_cut,    &pass_flatten, &pass_forward,      &pass_inline_variables, &pass_lanes,
    &pass_delete, &pass_unwrap,  &pass_instructions, &pass_cut_varying,      &pass_fold,
    &pass_hoist,  &pass_plain,   &pass_drop_members,
};
static const Pass *const canonical[] = {&pass_types,       &pass_any_operation, &pass_plain_modes,
                                        &pass_first_modes, &pass_spellings,     &pass_denormals,
                                        &pass_texture};
static const Pass *const opening[] = {&pass_unroll, &pass_split_copies};
static const Pass *const polishing[] = {&pass_constants, &pass_inputs};

// Returns whether the kernel changed.
static bool run_all(Reducer *reducer, const Pass *const *passes, size_t count) {
    const Specimen *before = reducer->current;
    for (size_t i = 0; i < count; i++)
        reducer_run(reducer, passes[i]);
    return reducer->current != before;
}

// Goes up to the highest level of tidying that keeps the kernel interesting.
static void raise_tidy_level(Reducer *reducer) {
    TidyLevel known = reducer->tidy;
    for (reducer->tidy = TIDY_CASTS; reducer->tidy > known; reducer->tidy--) {
        Draft draft;
        Specimen *tidied = specimen_start(reducer->current->candidate.kernel, NULL, &draft);
        tidied = specimen_finish(reducer, tidied, &draft, reducer->current, 0);
        if (tidied && tidied->cost == reducer->current->cost) {
            specimen_free(tidied);
            return;
        }
        if (reducer_try(reducer, tidied))
            return;
    }
}

static bool shorten(Reducer *reducer) {
    const Specimen *before = reducer->current;
    reducer->needed.count = 0;
    raise_tidy_level(reducer);
    focus_output(reducer);
    focus_threads(reducer, false);
    reducer_run(reducer, &pass_drop_outputs);
    reducer_run(reducer, &pass_prune);
    reducer_run(reducer, &pass_inline_calls);
    focus_first_wrong_value(reducer);
    run_all(reducer, shortening, COUNT_OF(shortening));
    return reducer->current != before;
}

static size_t statement_count(const Specimen *specimen) {
    size_t count = 0;
    LIST_EACH(node, &specimen->survey.nodes)
        count += !node->expr;
    return count;
}

static void reduce_fully(Reducer *reducer) {
    unsigned patience = reducer->goal->patience ? reducer->goal->patience : DEFAULT_PATIENCE;
    bool opened = false, forgot = false;
    // Slicing is the first tidying too, which saves a compile unless the failure needs dead code.
    const Specimen *first = reducer->current;
    reducer->tidy = TIDY_CASTS;
    focus_output(reducer);
    reducer->tidy = reducer->current == first ? TIDY_NOTHING : TIDY_CASTS;
    while (!reducer_is_spent(reducer)) {
        if (shorten(reducer) || focus_threads(reducer, true) ||
            run_all(reducer, canonical, COUNT_OF(canonical)))
            continue;
        if (!opened) {
            opened = true;
            if (run_all(reducer, opening, COUNT_OF(opening)))
                continue;
        }
        bool went_astray = reducer->current != reducer->smallest;
        reducer->current = reducer->smallest;
        // An edit that was refused may work now that the kernel has changed.
        if (!forgot &&
            (reducer->judged < patience / 2 || statement_count(reducer->current) > TIDY_STATEMENTS)) {
            forgot = true;
            reducer->refused.count = 0;
        } else if (went_astray || reducer->judged >= patience) {
            break;
        } else {
            unsigned limit = reducer->limit;
            reducer->limit = MIN_OF(limit, patience);
            bool changed = run_all(reducer, polishing, COUNT_OF(polishing));
            reducer->limit = limit;
            if (!changed)
                break;
        }
    }
}

Reduction reduce(Arena *arena, const Kernel *kernel, const ReduceGoal *goal) {
    Reducer reducer = {.goal = goal, .limit = goal->limit ? goal->limit : DEFAULT_LIMIT};
    Draft draft;
    Specimen *first = specimen_start(kernel, NULL, &draft);
    if (reducer_try(&reducer, specimen_finish(&reducer, first, &draft, NULL, 0)))
        reduce_fully(&reducer);
    Reduction reduction = {.judged = reducer.judged, .stopped = reducer.stopped};
    if (reducer.smallest)
        reduction.kernel = kernel_clone(arena, reducer.smallest->candidate.kernel);
    LIST_EACH(specimen, &reducer.accepted)
        specimen_free(*specimen);
    arena_free(&reducer.arena);
    return reduction;
}
