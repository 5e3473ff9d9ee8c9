// The types of flags, and the table in flags.def as data.
#pragma once

#include "util/list.h"

typedef struct {
    uint32_t index, count; // index < count
} Shard;

typedef enum {
    FLAG_TYPE_SWITCH,   // --name, --no-name or --name=yes
    FLAG_TYPE_NUMBER,   // a whole number, decimal or 0x
    FLAG_TYPE_DURATION, // seconds, from 90, 1.5m or 1h30m
    FLAG_TYPE_SHARD,
    FLAG_TYPE_TEXT,
    FLAG_TYPE_PATH, // not empty; a leading ~/ is the home folder
    // These may be repeated.
    FLAG_TYPE_TEXTS,
    FLAG_TYPE_PATHS,
    FLAG_TYPE_NAMES,     // split at commas and spaces
    FLAG_TYPE_LANGUAGES, // likewise, and each one of flag_languages
} FlagType;

// The C type of each one's field in Settings.
#define FLAG_FIELD_SWITCH bool
#define FLAG_FIELD_NUMBER uint64_t
#define FLAG_FIELD_DURATION double
#define FLAG_FIELD_SHARD Shard
#define FLAG_FIELD_TEXT const char *
#define FLAG_FIELD_PATH const char *
#define FLAG_FIELD_TEXTS StringList
#define FLAG_FIELD_PATHS StringList
#define FLAG_FIELD_NAMES StringList
#define FLAG_FIELD_LANGUAGES StringList

typedef enum {
#define FLAG_ROW(id, ...) FLAG_ID_##id,
#include "cli/flags.def"
#undef FLAG_ROW
    FLAG_TABLE_SIZE
} FlagId;

// A set of flags, written FLAG(DB) | FLAG(JSON).
typedef uint64_t FlagSet;
_Static_assert(FLAG_TABLE_SIZE <= 64, "a FlagSet has one bit for each flag");
#define FLAG(id) ((FlagSet)1 << FLAG_ID_##id)
#define FLAGS_ALL (~(FlagSet)0)

// What every command that runs kernels takes.
#define FLAGS_FOR_TARGETS                                                                                    \
    (FLAG(TARGET) | FLAG(LANG) | FLAG(NVRTC) | FLAG(ICD) | FLAG(COMPILER) | FLAG(ARCH) | FLAG(LEVEL) |       \
     FLAG(OPTIONS) | FLAG(COMPILE_TIMEOUT) | FLAG(RUN_TIMEOUT))

typedef struct {
    const char *name;
    const char *value_name; // NULL for a switch
    const char *initial;    // the default as a user would write it, or NULL
    const char *help;
    double least, most;
    FlagSet bit;
    FlagType type;
    char letter;
} Flag;

extern const Flag flag_table[FLAG_TABLE_SIZE];

// Iterates over the flags of a set, in the table's order.
#define FLAG_EACH(flag, set) for (const Flag *flag = flag_next(set, NULL); flag; flag = flag_next(set, flag))
const Flag *flag_next(FlagSet set, const Flag *after);

// NULL if the set has no flag of that name.
const Flag *flag_find(FlagSet set, const char *name);
// The name in the set that `name` is most likely a slip for, or NULL.
const char *flag_nearest(FlagSet set, const char *name);
bool flag_repeats(const Flag *flag);
// The name of each language, and "ir", with the separator between them.
const char *flag_languages(Arena *arena, const char *separator);

// Parses `text` into the flag's field, or appends it there if the flag repeats. The error does not name the
// flag.
bool flag_parse(const Flag *flag, const char *text, Arena *arena, void *field, Error *error);
