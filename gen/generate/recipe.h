// A recipe fixes a kernel, on any machine.
#pragma once

#include "gen/features.h"

// Raised whenever a released recipe would give another kernel.
enum { GENERATOR_VERSION = 3 };

enum { DEFAULT_SIZE = 100, MAX_SIZE = 2000 };
// Limits on a group from these up change no generated kernel.
enum { AMPLE_THREADS = 128, AMPLE_DEPTH = 4, AMPLE_SHARED = 16640 };

typedef struct {
    uint32_t version;
    uint64_t seed;
    LanguageSet languages; // the kernel prints in each of these: one language, or IN_BOTH
    uint32_t capabilities; // what it may need
    uint32_t threads, extent[3],
        shared;       // the most that a group may have: in all, along each axis, and in bytes
    FeatureSet focus; // always drawn, and weighted up; other features become rare
    FeatureSet avoid; // never drawn. The plumbing of inputs and outputs still converts, shifts and masks
    uint32_t size;    // percent of the usual number of statements
    uint32_t variant; // kernels that differ only in this differ only in regions that never run
} Recipe;

// With CAPABILITIES_DEFAULT, the usual size, and no limit on a group.
Recipe recipe_default(uint64_t seed, LanguageSet languages);
// One line, such as "v3 seed=7 lang=cuda needs=7 focus=pun".
void recipe_print(Buffer *text, const Recipe *recipe);
bool recipe_parse(const char *text, Recipe *recipe, Error *error);
// Whether the kernel prints in the recipe's languages, and keeps to its capabilities and limits.
bool recipe_admits(const Recipe *recipe, const Kernel *kernel);
// Whether the recipe's languages and capabilities leave any way to the feature.
bool recipe_reaches(const Recipe *recipe, Feature feature);
