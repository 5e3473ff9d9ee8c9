// What `gen --stats` prints.
#pragma once

#include "gen/stats.h"

void gen_stats_print(const Stats *stats, bool as_json);
