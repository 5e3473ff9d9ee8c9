// Swarm testing: each kernel draws its own features, weights and limits. A kernel made of a few operations
// meets their combinations far more often than one made of all of them.
#pragma once

#include "gen/generate/recipe.h"
#include "util/pcg.h"

// What expressions are made of. A region of a kernel may narrow it.
typedef struct {
    uint32_t ops[OP_COUNT];
    uint32_t scalars[SCALAR_COUNT];
} Palette;

typedef struct {
    FeatureSet features;
    uint32_t emphasis[NAMED_FEATURE_COUNT]; // a factor on the weights of a feature's statements and idioms; 0
                                            // if off
    Palette palette;
    uint32_t statements, expression_depth, nesting;
    uint32_t inputs, variables;
    // Percentages.
    uint32_t constants;  // operands that are constant
    uint32_t repeats;    // operands that repeat an earlier subexpression
    uint32_t chains;     // operands made by their user's operation
    uint32_t negations;  // operands that are negated or complemented
    uint32_t tails;      // operations whose result goes through a cheap operation with a constant
    uint32_t neighbours; // operands and results of an operation in focus that go through a cheap one
    uint32_t idioms;     // operations that are an idiom instead
    uint32_t mixing;     // operands computed in another type and converted
    uint32_t guards;     // operations guarded whether they need it or not
    uint32_t assembly;   // operations spelled as inline assembly
    uint32_t observed;   // results that go straight to the output
    uint32_t regions;    // runs of statements with a narrower palette
    uint32_t literals;   // variables that start from a constant, not an input
    uint32_t folds;      // leaves that are constant, so that whole operations fold
    uint32_t ids;        // leaves that are a thread's id, whose range the compiler knows
    uint32_t loads;      // leaves that are read from an object
    uint32_t collapses;  // operations that stay though they give every thread the same value
    uint32_t carries;    // assignments in loops that take in their variable's old value
} Policy;

Policy policy_draw(Pcg *random, const Recipe *recipe);
// Keeps a few operations, or one width.
void palette_narrow(Pcg *random, Palette *palette);

// Whether each of the recipe's languages has these DialectFlags.
static inline bool recipe_has(const Recipe *recipe, uint32_t flags) {
    return !(recipe->languages & ~languages_with(flags));
}

// By the user's choice, or for want of a capability.
bool recipe_avoids(const Recipe *recipe, Feature feature);
// Whether each of the recipe's languages can print the operation in this way.
bool recipe_can_spell(const Recipe *recipe, const Policy *policy, OpId op, size_t spelling, const Type *t,
                      const Type *result, bool guarded);
