// Finds what ships with the program: seeds/, config/ and findings/. The search starts from the executable,
// never from the current folder, so it serves an installed copy, a moved archive and a build tree alike.
#pragma once

#include "util/arena.h"

// The path of `name`, such as "seeds" or "config/smoke.ini". LANESMITH_DATA overrides the search.
bool data_folder_find(Arena *arena, const char *name, const char **path, Error *error);
