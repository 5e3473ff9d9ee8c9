// The steps of a job on one of NVRTC's targets.
#pragma once

#include "exec/pool/steps.h"

extern const WorkerType nvrtc_worker;

void nvrtc_run(Steps *steps);
