// Remedies: small rewrites that may hide a construct from a compiler. A rule is a remedy and the shape of the
// places where it is applied, such as `opaque neg.16>sext.16`. Trying rules on a reduced kernel finds what is
// at fault, and a rule that works is a cure for other kernels.
#pragma once

#include "triage/sign/shape.h"

typedef enum {
    REMEDY_OPAQUE,   // a value is hidden from the operation that takes it
    REMEDY_RESPELL,  // an operation gets another spelling
    REMEDY_PRUNE,    // a jump or a barrier that never runs goes
    REMEDY_FLATTEN,  // a branch that always goes one way becomes that arm
    REMEDY_BLIND,    // the test of a loop, a branch or a switch is hidden, and so are its operands
    REMEDY_UNROLL,   // a loop is written out
    REMEDY_FENCE,    // a statement gets a barrier on each side
    REMEDY_INLINE,   // a call becomes its callee's body
    REMEDY_SPLIT,    // a whole struct or vector is assigned part by part
    REMEDY_VOLATILE, // an array, or a variable that keeps what it loaded, becomes volatile
    REMEDY_BYPASS,   // an operation's result comes from the input, mixed with its operands so that they count
    REMEDY_COUNT
} Remedy;

typedef struct {
    Remedy remedy;
    const char *shape;
} Rule;

typedef struct {
    Rule rule;
    size_t node;
} Site;
typedef LIST_OF(Site) SiteList;

// A well-defined kernel, and where remedies can be applied to it.
typedef struct {
    Arena *arena;
    Language language;
    Survey survey;
    FactSet facts;
    const Trace *traces; // made when first needed
    bool listed[REMEDY_COUNT];
    SiteList sites[REMEDY_COUNT];
} Patient;

// For REMEDY_VOLATILE: the variables that are assigned from shared or global memory, in a kernel with
// barriers.
#define SHAPE_LOADED "loaded"
// For REMEDY_BYPASS, between an operation and a place: those uses whose mode there is not the first.
#define SHAPE_MODE ":mode"

const char *remedy_name(Remedy remedy);
Patient patient_of(Arena *arena, const Kernel *kernel, Language language);
// One for each node of the survey.
const Trace *patient_traces(Patient *patient);
// In the order of the source. A node may be there with several shapes.
const SiteList *patient_sites(Patient *patient, Remedy remedy);
// Adds the sites of the rule to the list.
void patient_find(Patient *patient, Rule rule, SiteList *found);
// A copy with the remedies applied at all of the sites where that leaves it well defined. NULL if there is
// none.
const Kernel *patient_treat(Patient *patient, const SiteList *sites);
