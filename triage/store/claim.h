// A claim is a lock on one byte of the owner file, so the kernel drops it when its process ends, and no copy
// of the database carries it.
#pragma once

#include "triage/store/store.h"

// False if this process or another holds it.
bool claim_take(Store *store, BucketId id);
