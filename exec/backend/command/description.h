// The INI file that describes a compiler which is a command. docs/compiler-files.md has the format.
#pragma once

#include "exec/discover/query.h"
#include "exec/target.h"

typedef enum { OUTPUT_PTX, OUTPUT_CUBIN, OUTPUT_PROGRAM, OUTPUT_OBJECT, OUTPUT_SPIRV, OUTPUT_COUNT } Output;

// In all of its text, {here} is already the file's folder, but for the levels' options, which are stored.
typedef struct {
    const char *path, *here;
    uint64_t hash; // of what it says
    const char *name, *family, *stage;
    Language language;
    bool has_siblings; // the file has other languages too
    Output output;
    StringList version, compile, run;                       // words; only `compile` always has some
    const char *pass_limit, *unfused, *lacks;               // or NULL
    const char *frontend_off, *runtime_off, *runtime_limit; // likewise
    StringList archs, watch, runtime_switches;
    StringList find; // a variable, and patterns for its value; or nothing
    uint32_t offers, max_block, max_shared, batch;
    LIST_OF(Level) levels; // the default first
} Description;
typedef LIST_OF(Description) DescriptionList;

// Gives one for each of its languages. The error starts with the file and line.
bool description_read(Arena *arena, const char *path, const TargetQuery *query, DescriptionList *descriptions,
                      Error *error);
// Whether one of the words holds the text, such as "{arch}".
bool words_mention(const StringList *words, const char *text);
// `text`, with each `mark` replaced.
const char *fill_in(Arena *arena, const char *text, const char *mark, const char *value);
