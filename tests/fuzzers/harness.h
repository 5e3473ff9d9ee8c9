// What libFuzzer calls with each input.
#pragma once

#include "util/base.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
