// The reducer's insides: its state, and the interface of a pass.
#pragma once

#include "triage/reduce/goal.h"
#include "triage/reduce/tidy.h"
#include "triage/rewrite/draft.h"

// A checked, well-defined kernel, in an arena of its own.
typedef struct {
    Arena arena;
    Candidate candidate;
    Evaluation evaluation;
    Survey survey;
    uint32_t *tags; // of each node: a number that it keeps from one kernel to the next
    uint64_t cost;
} Specimen;

typedef LIST_OF(uint64_t) KeyList;
typedef LIST_OF(uint32_t) TagList;

typedef struct {
    Arena arena;
    const ReduceGoal *goal;
    Specimen *current;  // the last one accepted
    Specimen *smallest; // the same, but after a pass that may grow
    LIST_OF(Specimen *) accepted;
    TidyLevel tidy;
    uint32_t tag_count;
    KeyList dull;    // hashes of kernels that were not interesting
    KeyList refused; // edits that made such a kernel, and are not tried again
    // Sets of nodes whose results could not be replaced by their values. A kernel needs one node of each.
    LIST_OF(TagList) needed;
    unsigned judged, limit;
    bool stopped;
} Reducer;

// ---- Specimens (specimen.c) ----

typedef enum {
    MAKE_SAME_OUTPUT = 1 << 0, // refuse a kernel whose expected words differ from its base's
    MAKE_REPAIRED = 1 << 1,    // mend what the edit left undefined
} MakeFlag;

// Starts a specimen. Edit the draft, then call specimen_finish.
Specimen *specimen_start(const Kernel *original, const Trace *traces, Draft *draft);
// Returns the specimen, or frees it and returns NULL if it is not fit to be judged. `base` is what the draft
// was copied from, or NULL for the first.
Specimen *specimen_finish(Reducer *reducer, Specimen *specimen, Draft *draft, const Specimen *base,
                          uint32_t flags);
void specimen_free(Specimen *specimen);

uint64_t candidate_hash(const Candidate *candidate);
bool keys_hold(const KeyList *keys, uint64_t key);
// Whether nothing more may be judged.
bool reducer_is_spent(const Reducer *reducer);
// Sets `candidate.interesting` of each. It asks the predicate only about kernels that are new.
void reducer_judge(Reducer *reducer, Specimen *const *specimens, size_t count);
// The reducer takes the specimen over.
void reducer_accept(Reducer *reducer, Specimen *specimen);
// Empties every accepted specimen but the current one, the smallest and `base`. Their addresses stay
// distinct, so a caller can still tell whether the current one has changed.
void reducer_empty_superseded(Reducer *reducer, const Specimen *base);
// Judges the specimen, which may be NULL, and accepts or frees it.
bool reducer_try(Reducer *reducer, Specimen *specimen);

// ---- Passes (search.c) ----

typedef struct {
    size_t site; // a node's number, or one of the pass's own past the last of those
    uint64_t choice;
    uint64_t key; // the same for the same edit of a later kernel
    const Survey *base;
} Edit;

// What a pass looks at, and where it puts its edits.
typedef struct {
    Arena *arena;
    const Specimen *base;
    const Kernel *kernel;
    const Node *nodes;
    size_t count;
    const Trace *traces;
    bool values_matter; // the failure may depend on the data
    LIST_OF(Edit) edits;
} Proposal;

static inline bool is_number_value(const Node *node) {
    return node->expr && node->is_value && !node->is_plumbing && type_is_number(node->expr->type);
}

// Propose the edits most likely to work first. Of the choices at one site, one is tried at a time.
void propose(Proposal *proposal, size_t node, uint64_t choice);
// For what is not a node. `site` comes back in Edit.site plus the count of nodes; `identity` names the thing
// from one kernel to the next.
void propose_other(Proposal *proposal, size_t site, uint64_t identity, uint64_t choice);

typedef enum {
    PASS_KEEPS_VALUES = 1 << 0, // where values matter, an edit must leave the expected words as they are
    PASS_REPAIRS = 1 << 1,
    PASS_MAY_GROW = 1 << 2, // it opens the way for other passes, and must end by itself
    PASS_ALONE = 1 << 3,    // its edits cannot be made together
    PASS_REMOVES = 1 << 4,  // it takes computations away, so Reducer.needed applies
    PASS_LOCATES = 1 << 5,  // an edit that fails adds to Reducer.needed
    PASS_DOUBTFUL = 1 << 6, // most of its edits fail, so small groups are not worth a compile
} PassFlag;

typedef struct {
    const char *name;
    void (*propose)(Proposal *proposal);
    void (*apply)(Draft *draft, const Edit *edit);
    uint32_t flags; // PassFlag
} Pass;

// Finds as many of the pass's edits as keep the kernel interesting.
void reducer_run(Reducer *reducer, const Pass *pass);

// statements.c
extern const Pass pass_drop_outputs, pass_prune, pass_delete, pass_flatten, pass_unwrap, pass_inline_calls,
    pass_unroll, pass_split_copies;
// values.c
extern const Pass pass_cut, pass_cut_varying, pass_fold, pass_constants, pass_forward, pass_inline_variables;
// expressions.c
extern const Pass pass_hoist, pass_lanes, pass_plain_modes, pass_first_modes, pass_any_operation,
    pass_spellings;
// declarations.c
extern const Pass pass_plain, pass_drop_members;
// instructions.c
extern const Pass pass_instructions;
// inputs.c
extern const Pass pass_inputs, pass_texture, pass_denormals;
// types.c
extern const Pass pass_types;

// ---- Steps that follow the wrong words (focus.c) ----

// Keeps one wrong column of the output.
void focus_output(Reducer *reducer);
// Stores every intermediate value, and keeps the first that comes out wrong.
void focus_first_wrong_value(Reducer *reducer);
// Keeps one wrong thread, or with `thorough` as few as will do. Returns whether the kernel changed.
bool focus_threads(Reducer *reducer, bool thorough);
