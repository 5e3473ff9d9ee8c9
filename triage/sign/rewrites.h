// Rewrites: small rewrites that may hide a construct from a compiler. A rule is a rewrite and the shape of
// the places where it is applied, such as `opaque neg.16>sext.16`. Trying rules on a reduced kernel finds
// what is at fault, and a rule that works is a cure for other kernels.
#pragma once

#include "triage/sign/shape.h"

typedef enum {
    REWRITE_OPAQUE,   // a value is hidden from the operation that takes it
    REWRITE_RESPELL,  // an operation gets another spelling
    REWRITE_RESTYLE,  // a statement in assembly loses its styles
    REWRITE_PRUNE,    // a jump or a barrier that never runs goes
    REWRITE_FLATTEN,  // a branch that always goes one way becomes that arm
    REWRITE_BLIND,    // the test of a loop, a branch or a switch is hidden, and so are its operands
    REWRITE_UNROLL,   // a loop is written out
    REWRITE_FENCE,    // a statement gets a barrier on each side
    REWRITE_INLINE,   // a call becomes its callee's body
    REWRITE_SPLIT,    // a whole struct or vector is assigned part by part
    REWRITE_VOLATILE, // an array, or a variable that keeps what it loaded, becomes volatile
    REWRITE_BYPASS, // an operation's result comes from the input, mixed with its operands so that they count
    REWRITE_COUNT
} Rewrite;

typedef struct {
    Rewrite rewrite;
    const char *shape;
} Rule;

typedef struct {
    Rule rule;
    size_t node;
} Site;
typedef LIST_OF(Site) SiteList;

// A well-defined kernel, and where rewrites can be applied to it.
typedef struct {
    Arena *arena;
    Language language;
    Survey survey;
    FactSet facts;
    const Trace *traces;         // made when first needed
    Evaluation answer;           // likewise, unless it is given
    Evaluation rewritten_answer; // of the copy that sites_rewrite gave last
    bool listed[REWRITE_COUNT];
    SiteList sites[REWRITE_COUNT];
} SiteMap;

// For REWRITE_VOLATILE: the variables that are assigned from shared or global memory, in a kernel with
// barriers.
#define SHAPE_LOADED "loaded"
// For REWRITE_BYPASS, between an operation and a place: those uses whose mode there is not the first.
#define SHAPE_MODE ":mode"

const char *rewrite_name(Rewrite rewrite);
SiteMap site_map_of(Arena *arena, const Kernel *kernel, Language language);
// One for each node of the survey.
const Trace *site_map_traces(SiteMap *map);
// In the order of the source. A node may be there with several shapes.
const SiteList *site_map_sites(SiteMap *map, Rewrite rewrite);
// Adds the sites of the rule to the list.
void site_map_find(SiteMap *map, Rule rule, SiteList *found);
// A copy with the rewrites applied at all of the sites where that leaves it well defined. NULL if there is
// none.
const Kernel *sites_rewrite(SiteMap *map, const SiteList *sites);
