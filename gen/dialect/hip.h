// What the HIP dialect's two files share.
#pragma once

#include "gen/print/printer.h"

// Includes HIP's headers, or defines what the source uses of them.
void hip_print_runtime(Printer *printer);
