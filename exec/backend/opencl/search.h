#pragma once

#include "exec/discover/discovery.h"

// Adds a probe for each runtime, whose `context` is the .icd file that named it, or NULL. Fails on a bad
// --icd.
bool opencl_search(Discovery *discovery);
// Likewise, whatever --target says, for another back end that hands them its code.
bool opencl_search_all(Discovery *discovery);
// Of any target.
bool opencl_takes_spirv(const Target *target);
// Whether the runtime, by the names of its files, may be sound and still have no device.
bool opencl_needs_hardware(const Probe *probe);
