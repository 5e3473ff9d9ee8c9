// The clean-up after each edit: it removes what the edit has made pointless, and changes no result.
#pragma once

#include "gen/ir/ir.h"

// Each level does all that those before it do. A bug may need what a level removes.
typedef enum {
    TIDY_NOTHING,
    TIDY_DECLARATIONS, // unused helpers, variables, records and labels
    TIDY_DEAD_CODE,    // assignments that nothing reads, empty branches, and unread input columns
    TIDY_CASTS,        // conversions and addresses that cancel
} TidyLevel;

void tidy_kernel(Kernel *kernel, TidyLevel level);
// Drops the columns of `in` or `out` that are never named, and numbers the rest in order of use. Does nothing
// if the buffer is reached in any other way than by constant columns.
void tidy_columns(Kernel *kernel, Var *buffer);
// The same for the input, though a texture then reads other words, or out of bounds.
void shrink_texture(Kernel *kernel);
// Removes assignments, branches and calls whose results nothing reads (dead.c).
void tidy_dead_code(Kernel *kernel);
