// A bucket's grid: its kernel on other levels, versions and targets, and what follows from the verdicts.
#pragma once

#include "triage/compilers.h"
#include "triage/store/bucket.h"

typedef enum {
    GRID_FULL,   // every level of the target that it failed on; two levels of each other one of its language
    GRID_RETEST, // the same, where the compiler that it failed on may have been rebuilt since
    GRID_REPEAT, // the level that it failed at, on the compilers of its family, in fresh workers
} GridScope;

// What one version of the compiler that the bug was found on did with the kernel.
typedef struct {
    const char *version;
    bool fails;
    bool passes;   // where the bug would show, and it fails nowhere
    bool is_fixed; // it passes, and the versions that failed are no later
} VersionResult;
typedef LIST_OF(VersionResult) VersionResultList;

// The entry of the version, which is added in its order if it is missing.
VersionResult *version_result_at(Arena *arena, VersionResultList *list, const char *version);

typedef struct {
    SetupResultList results;
    VersionResultList versions; // oldest first
    bool is_back;               // it fails on a version that should have had the fix
    Standing standing;
    const char *reason;                  // for the standing, as a phrase
    const char *first_bad, *first_fixed; // NULL where the bucket's own should stay
    double seconds;                      // CPU time
} Grid;

// Whether the target takes the bucket's kernel, and runs it if the bug is in what the kernel does.
bool grid_can_show(const Bucket *bucket, const Target *target);
// `bucket` is as the store or export_read gives it. The user's options are added to those that it failed
// with, and its family runs it without them too, as only that can show a fix.
Grid grid_run(Arena *arena, const Compilers *compilers, const Bucket *bucket, GridScope scope);

// A trial of the bucket's kernel, as a cell of its grid.
SetupResult grid_result(Arena *arena, const Bucket *bucket, const TrialSetup *setup, const Trial *trial);
// Sets all but `results` and `seconds`, from those of the results that are of the bucket's compiler.
void grid_conclude(Arena *arena, Grid *grid, const Bucket *bucket, const SetupResultList *of_family);

// Whether the kernel passes at another level or on another version. Unless it does, a failure under an
// interpreter may be the interpreter's own. Adds the CPU time to `seconds`.
bool grid_finds_witness(const Compilers *compilers, const TrialSetup *failing, const Kernel *kernel,
                        double *seconds);
