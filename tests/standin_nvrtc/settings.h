// The stand-in's settings. Each comes from STANDIN_NVRTC_KEY in the environment, unless a file named KEY lies
// beside the library: then copies of the prefix can differ within one run.
#pragma once

#include "util/base.h"

typedef struct {
    char faults[1024]; // FAULTS: "all", or names between commas
    char real[4096];   // REAL: the path of the real libnvrtc
    char version[32];  // VERSION: what to report, as in 12.7.1
} StandinSettings;

// A setting that is not given is "".
bool standin_read_settings(StandinSettings *settings, Error *error);
