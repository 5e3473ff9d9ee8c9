// POCL makes a kernel's machine code during its first launch, so a crash or a hang there may be the
// compiler's or the kernel's. The code goes through a shared object in POCL's cache folder: until that file
// exists, the compiler is at work.
#pragma once

#include "util/base.h"

#define POCL_PLATFORM "Portable Computing Language"
// The cache folder, within a worker's folder.
#define POCL_FOLDER "pocl"

bool pocl_kernel_is_built(const char *worker_folder);
// Removes the kernels of earlier jobs.
void pocl_forget_kernels(const char *worker_folder);
