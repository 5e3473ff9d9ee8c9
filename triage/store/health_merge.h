// The part of a merge that concerns campaigns' health.
#pragma once

#include "triage/store/txn.h"

// Takes the other's campaign records. Its series is taken only by a database that has none.
void health_merge(Txn *txn, Txn *other);
