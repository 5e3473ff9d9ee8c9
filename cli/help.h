// --help, made from the tables of commands and flags.
#pragma once

#include "cli/command.h"

#define HELP_PITCH "find bugs in GPU compilers with random OpenCL and CUDA kernels"

// What each ExitStatus means.
extern const char *const help_exit_statuses[STATUS_CANNOT_TEST + 1];

// Iterates over the commands that users see.
#define COMMAND_EACH(command)                                                                                \
    for (const Command *command = help_next_command(NULL); command; command = help_next_command(command))
const Command *help_next_command(const Command *after);

// "-j, --jobs N"
const char *help_flag_synopsis(Arena *arena, const Flag *flag);
// The flag's help, with its default and whether it repeats.
const char *help_flag_text(Arena *arena, const Flag *flag);

void help_print_overview(void);
void help_print_command(Arena *arena, const Command *command);
