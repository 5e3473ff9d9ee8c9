// A dialect is all that the generator and the printer know of a language. Each is a file of this folder,
// named by its row in util/languages.def.
#pragma once

#include "gen/ir/type.h"
#include "util/language.h"

typedef enum {
    // Constructs. A kernel prints only in the languages that have all of its own.
    HAS_ASM = 1 << 0,
    HAS_WARPS = 1 << 1,
    HAS_SUBGROUPS = 1 << 2,
    HAS_WIDE_ATOMICS = 1 << 3,
    HAS_VIEWS = 1 << 4, // pointer casts to other types than bytes
    HAS_JUMPS_INTO_BLOCKS = 1 << 5,
    HAS_VOLATILE_AGGREGATES = 1 << 6, // C++ cannot copy a volatile struct

    // What changes how a kernel is printed, or what it may rely on.
    HAS_CXX = 1 << 7,     // else references, templates, lambdas and members come out as plain C
    HAS_VECTORS = 1 << 8, // operators and swizzles on them; else they go lane by lane
    HAS_UNION_PUNNING = 1 << 9,

    // What its compilers are like, and so what is worth generating.
    HAS_PACKED = 1 << 10,        // intrinsics on the bytes and halves of a word
    HAS_FREE_NEGATION = 1 << 11, // an instruction negates an operand at no cost
    HAS_CPU_RUNTIMES = 1 << 12,

    // What SYCL brought.
    HAS_HOST_CODE = 1 << 13,         // so kernels have a KernelStyle
    HAS_GROUP_ALGORITHMS = 1 << 14,  // a construct
    HAS_TEMPLATE_BUILTINS = 1 << 15, // they promote no argument

    // More constructs.
    HAS_TRAPS = 1 << 16, // and assertions
    HAS_PRINTF = 1 << 17,
    HAS_FETCH = 1 << 18,
    HAS_WARP_MASKS = 1 << 19,
    HAS_BARRIER_VOTES = 1 << 20,
    HAS_INT128 = 1 << 21,
    HAS_FP16 = 1 << 22,
    // Styles of variables.
    HAS_LDG = 1 << 23,
    HAS_DYNAMIC_SHARED = 1 << 24,
    HAS_ONLY_ASM = 1 << 25, // it is an assembly language, whose statements have styles

    HAS_INSTRUCTIONS = 1 << 26, // a construct: those of gen/ops/tensor.def
} DialectFlag;

typedef struct Printer Printer;
typedef struct Code Code;
typedef struct Fetch Fetch;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Dialect Dialect;

typedef struct {
    const char *name;
    const char *vector;  // before a count of lanes
    const char *suffix;  // of a literal; a float's is that of its bits
    const char *meaning; // if `name` is a typedef that the prelude makes
} ScalarWords;

// A qualifier ends in a space, or is empty.
struct Dialect {
    uint32_t has;          // DialectFlag
    LanguageSet spellings; // whose spellings in the operation table it takes
    // Prints the whole source of a language that is not of the C family, which then needs none of the rest.
    void (*print)(Printer *printer);

    ScalarWords scalars[SCALAR_COUNT];
    const char *float_of_bits, *double_of_bits;
    const char *variable_space[SPACE_CONSTANT + 1], *pointee_space[SPACE_CONSTANT + 1];
    const char *restricted, *alignment[2]; // round the number
    const char *function, *no_inline, *force_inline;
    const char *entry, *texture_param; // the kernel's qualifier; its third parameter
    const char *local_id[3], *group_id[3], *global_id_x, *group_width;
    const char *barrier, *global_barrier;
    const char *trap; // with HAS_TRAPS

    // Whether it has a type of its own for the vector; if not, its prelude defines one named by type_tag.
    bool (*has_vector_type)(const Type *vector);
    Code (*vector)(Printer *printer, const Type *vector, const Code *lanes);
    // To and from consecutive scalars. If NULL, that is done lane by lane.
    const char *(*vector_load)(Printer *printer, const Type *vector, const char *address);
    const char *(*vector_store)(Printer *printer, const Type *vector, const char *address, const char *value);
    const char *(*texture_read)(Printer *printer, const char *index);
    const char *(*atomic)(Printer *printer, const Stmt *stmt, const char *address, Code value);
    const char *(*warp)(Printer *printer, const Stmt *stmt); // with HAS_WARPS
    const char *(*vote)(Printer *printer, const Stmt *stmt); // with HAS_BARRIER_VOTES
    // With HAS_FETCH: a call that gives the old word. It is not asked for a FETCH_LOOP.
    const char *(*fetch)(Printer *printer, const Fetch *fetch);
    // Prints what the functions turned out to need before them. Returns the compiler options that they need.
    const char *(*prelude)(Printer *printer);

    // The rest may be NULL.
    const char *asm_constraints; // a letter each for integers of 16, 32 and 64 bits, floats and doubles
    // Changes a copy of the dialect to suit the kernel, before anything is printed.
    void (*fit)(Printer *printer, Dialect *dialect);
    // The last parameter of a helper that asks about its thread or group, and the argument for it.
    const char *item_param, *item;
    // Prints the entry and its shared variables, round function_body_print.
    void (*print_entry)(Printer *printer);
    // What follows a vector, where that is not a member such as ".x" or ".zyx".
    const char *(*lane)(Printer *printer, const Type *vector, uint32_t lane);
    const char *(*swizzle)(Printer *printer, const Expr *swizzle);
};

#define LANGUAGE(id, stem, ...) extern const Dialect dialect_##stem;
#include "util/languages.def"
#undef LANGUAGE

static inline const Dialect *dialect_of(Language language) {
    static const Dialect *const dialects[LANG_COUNT] = {
#define LANGUAGE(id, stem, ...) &dialect_##stem,
#include "util/languages.def"
#undef LANGUAGE
    };
    return dialects[language];
}

static inline bool language_has(Language language, uint32_t flags) {
    return !(flags & ~dialect_of(language)->has);
}

static inline LanguageSet languages_with(uint32_t flags) {
    LanguageSet set = 0;
    for (Language language = 0; language < LANG_COUNT; language++)
        set |= (LanguageSet)language_has(language, flags) << language;
    return set;
}
