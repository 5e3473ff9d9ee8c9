#pragma once

#include "gen/print/printer.h"

// Prints what the kernel's operations on __half and __nv_bfloat16 need before them, if it has any.
void cuda_define_halves(Printer *printer);
