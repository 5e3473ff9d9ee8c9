// A described compiler as it is installed here: its programs, and the command lines that compile with it.
#pragma once

#include "exec/backend/command/description.h"
#include "exec/protocol.h"

// How a kernel's own options ask that a * b + c stay two operations. A description may spell it otherwise.
#define UNFUSED_OPTION "--fmad=false"

typedef struct {
    Description description;
    const char *prefix;   // of an installed compiler, whose programs come before PATH's; or NULL
    StringList variables; // that its commands need, as NAME=VALUE
    StringList files;     // that a rebuild changes
    uint64_t stamp;       // of those, when the compiler was probed
} Compiler;

// Looks for the programs of its commands, and fails if one is missing.
bool compiler_locate(Arena *arena, Compiler *compiler, Error *error);
// Changes when one of the files does.
uint64_t files_stamp(const StringList *files);

// A request, but for its source and launch. `options` are as in a Job. With `as_written`, programs that are
// on PATH keep their bare names.
void compiler_request(Arena *arena, const Compiler *compiler, const char *arch, const char *options,
                      bool as_written, Request *request);
// Appends the language's main() to the request's code, where a program needs it.
void compiler_add_main(Arena *arena, const Compiler *compiler, Request *request);
// The language's trivial kernel with a header, as every other {source} has.
const char *language_probe_file(Arena *arena, Language language, const Launch *launch);
// The words as they are run: with the path of their program, and under the compiler's variables.
StringList compiler_command(Arena *arena, const Compiler *compiler, StringList words);
// The program that the words are there to run.
const char *command_program(const StringList *words);
// The words, with the path of their program.
StringList command_located(Arena *arena, StringList words);
