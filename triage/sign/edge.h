// Failures that need an edge value, and not a pair of operations.
#pragma once

#include "triage/rewrite/survey.h"

// The first operation of a one-thread kernel that takes the magnitude of the most negative value, or NULL.
Expr *magnitude_of_minimum(Arena *arena, const Survey *survey);
