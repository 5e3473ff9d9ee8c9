// The languages of kernels: what files and launches need to know of them. gen/dialect/ has how they are
// printed.
#pragma once

#include "util/base.h"

typedef enum {
#define LANGUAGE(id, ...) LANG_##id,
#include "util/languages.def"
#undef LANGUAGE
    LANG_COUNT
} Language;

typedef uint32_t LanguageSet;
enum {
#define LANGUAGE(id, ...) IN_##id = 1 << LANG_##id,
#include "util/languages.def"
#undef LANGUAGE
    IN_ANY = (1 << LANG_COUNT) - 1,
    IN_BOTH = 3, // the first two: what `both` means in a recipe, however many more there are
};

// How kernel files are joined for one compile: see join.h.
typedef enum {
    JOIN_KERNELS,        // C++ whose `k` is an extern "C" kernel
    JOIN_RENAMED,        // C whose `k` is a kernel
    JOIN_HOST_FUNCTIONS, // C++ whose `k` is called by a program's `main`
    JOIN_MODULES,        // PTX
} Joining;

typedef struct {
    const char *name;       // as --lang takes it
    const char *extension;  // with no dot
    const char *title;      // for people
    const char *probe;      // a k(in, out) that sets out[t] to in[t] + 1, for each thread t of one group
    unsigned room_of_three; // the lanes that a vector of three takes up
    bool has_local_args, has_dynamic_shared; // how a launch may give a group more shared memory
    Joining joining;
} LanguageFacts;

const LanguageFacts *language_facts(Language language);
const char *language_name(Language language);
const char *language_extension(Language language);
// These return LANG_COUNT if there is none.
Language language_named(const char *name);
Language language_of_path(const char *path);
