// Small kernels that need one of OpenCL's optional features. A description offers such a feature for all its
// architectures, and each keeps those that it can compile.
#pragma once

#include "util/capability.h"

#include <stdint.h>

typedef struct {
    uint32_t capability;
    const char *options, *source; // the source follows the trivial kernel
} Extra;

enum { OPENCL_EXTRA_COUNT = 3 };
extern const Extra opencl_extras[OPENCL_EXTRA_COUNT];
