// Chooses the next kernels, as many as share a compile, makes them, and tries them.
//
// In a fixed range every seed runs on every target, and each choice is a function of the seed. Otherwise the
// schedule picks the target, the level and the focus, and steering what to cure or avoid.
#pragma once

#include "campaign/parts.h"

bool fuzz_next(const Parts *parts);
// Runs a kernel at the levels that the user named; or else at the default, and for some seeds at one other.
// Returns whether there was a verdict.
bool fuzz_try(const Parts *parts, const Target *target, const Origin *origin, const Kernel *kernel,
              const Evaluation *evaluation);
// Counts a trial's verdict, and handles a failure. `waited` is its time by the clock.
void fuzz_judge(const Parts *parts, const Target *target, const TrialSetup *setup, const Origin *origin,
                const Trial *trial, double waited);
