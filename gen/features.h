// What a kernel can be made of: the names that --focus and --avoid take, and that campaigns steer by.
#pragma once

#include "gen/ir/ir.h"
#include "util/buffer.h"

// The named features are in features.def. After them comes one feature for each operation.
#define FEATURE_OF_OP(op) ((Feature)(NAMED_FEATURE_COUNT + (op)))
enum { FEATURE_COUNT = NAMED_FEATURE_COUNT + OP_COUNT };

typedef struct {
    uint64_t words[(FEATURE_COUNT + 63) / 64];
} FeatureSet;

static inline bool features_has(const FeatureSet *set, Feature feature) {
    return set->words[feature / 64] >> feature % 64 & 1;
}

static inline void features_add(FeatureSet *set, Feature feature) {
    set->words[feature / 64] |= 1ULL << feature % 64;
}

static inline void features_add_all(FeatureSet *set, const FeatureSet *more) {
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= more->words[i];
}

bool features_empty(const FeatureSet *set);
const char *feature_name(Feature feature);
// Adds the names of a comma-separated list to the set.
bool features_parse(const char *names, FeatureSet *set, Error *error);
void features_print(Buffer *text, const FeatureSet *set);

// What any kernel that holds the named feature needs of a target.
uint32_t feature_needs(Feature feature);
// What it takes of a language: DialectFlags.
uint32_t feature_constructs(Feature feature);
uint32_t scalar_needs(Scalar scalar);

// What a kernel holds, and what it asks of a target.
typedef struct {
    FeatureSet features;
    LanguageSet languages;             // those that it can be printed in
    uint32_t capabilities[LANG_COUNT]; // Capability masks
} KernelTraits;

KernelTraits kernel_traits(const Kernel *kernel);
