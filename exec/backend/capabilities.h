// What architectures, versions and compiler options take from a target's capabilities. Each function returns
// a mask of those that are lost.
#pragma once

#include "util/capability.h"

// `arch` is 75 for sm_75.
uint32_t lost_to_arch(unsigned arch);
// Of HIP, on one such as "gfx90a". Any other text stands for one that is not known.
uint32_t lost_to_amd_arch(const char *arch);
// `version` is 1108 for CUDA 11.8.
uint32_t lost_to_toolkit(unsigned version);
// `options` may be NULL. They are any compiler's, and count also where one is passed on to another, as in
// -Xnvvm=-ftz=1. An option counts even if a later one would undo it.
uint32_t lost_to_options(const char *options);
