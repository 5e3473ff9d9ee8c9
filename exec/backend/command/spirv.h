// A described compiler whose output is SPIR-V. It makes a target with each OpenCL runtime that takes that.
#pragma once

#include "exec/backend/command/description.h"
#include "exec/discover/discovery.h"
#include "exec/pool/steps.h"

bool spirv_is_module(const Buffer *code);
// Adds a target for each runtime that has been found, and returns how many. `front` has all but a device.
size_t spirv_add_targets(Discovery *discovery, Target front);

// The language's trivial kernel, as a kernel file with no host code.
const char *spirv_probe(Language language);
// Removes the options that are the runtime's, and returns them as it spells them.
StringList spirv_take_options(Arena *arena, StringList *options);
// In these, `options` are all of the job's. The first is the command that runs the module in a reproducer.
StringList spirv_runner(Arena *arena, const Target *target, const char *options);
// Builds the last step's module in the target's runtime, and runs it.
void spirv_run(Steps *steps, const char *options);
