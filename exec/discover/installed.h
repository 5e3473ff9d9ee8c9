// The compilers that scripts/compilers has installed. Each has a prefix of its own, laid out as conda's are.
#pragma once

#include "util/list.h"

// Their real paths.
StringList installed_prefixes(Arena *arena);
// "NAME=VALUE" for each variable that the compiler needs whose prefix is, or holds, this real path. PATH and
// LD_LIBRARY_PATH go on with the user's own. None for a path elsewhere.
StringList installed_variables(Arena *arena, const char *path);
// This process's environment with those variables, as exec takes it.
char **installed_environment(Arena *arena, const char *path);
