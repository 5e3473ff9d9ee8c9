// Copying from one kernel into another.
#pragma once

#include "gen/ir/ir.h"

// Copies the records, globals and helpers of `from` to the end of `into`'s lists, and its entry's locals to
// `into`'s entry. Returns a copy of its entry's body, which reads `into`'s `in` and writes `into`'s `out`.
Block kernel_import(Kernel *into, const Kernel *from);
