// Makes the targets of the described compilers, from what their probes answered.
#pragma once

#include "exec/discover/discovery.h"

// A target's `own` is its Compiler.
bool command_add_targets(Discovery *discovery);
