// A command is a file cli/cmd_NAME.c that defines `const Command command_NAME`. The build gathers them, and
// main.c parses the flags, answers --help and checks standard output around each.
#pragma once

#include "cli/settings.h"

enum { OPERANDS_ANY = -1 };

typedef struct {
    const char *name;
    const char *summary;     // one line, with no capital and no full stop: "list the buckets"
    const char *usage;       // what follows "lanesmith NAME": "ID STATE [flags]"
    const char *description; // optional paragraphs for --help and the man page, wrapped when printed
    const char *example;     // whole command lines, parted by newlines
    FlagSet flags;           // FLAG(DB) | FLAG(JSON); with FLAG(CONFIG), the INI file is read too
    FlagSet required;        // those of `flags` that must be given
    int least_operands;
    int most_operands; // or OPERANDS_ANY
    bool is_internal;  // left out of help; all its arguments are operands, unparsed
    ExitStatus (*run)(const Settings *settings);
} Command;

// Ends with NULL.
extern const Command *const command_table[];
