// How much of the machine this process may use.
#pragma once

#include "util/base.h"

uint64_t machine_memory_bytes(void);
// Raises the limit on open files as far as it may go, and returns it.
uint64_t machine_claim_files(void);
