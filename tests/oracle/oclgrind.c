// Oclgrind as a witness, and its own bugs.
//
// An objection is put down to a bug of Oclgrind only if it goes away when the builtins that are known to be
// wrong are replaced, and nothing else is changed. oclgrind/NAME.* is the smallest example of each bug.
#include "gen/ir/walk.h"
#include "gen/print/print.h"
#include "tests/oracle/oracle.h"
#include "util/files.h"
#include "util/text.h"

#define INTEGER_NAMES                                                                                        \
    { "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong" }

// Each is in Oclgrind 21.10.
static const struct {
    const char *name;
    const char *builtin, *mend; // a word or the start of a call, and a macro's body; # is a type of any width
    const char *scalars[9];     // those of #
} bugs[] = {
    {"convert_sat_of_nan",
     "convert_#_sat(",
     "convert_#_sat(ZERO_FOR_NAN(__VA_ARGS__))",
     {"char", "short", "int", "long"}},
    {"rounding_of_negative", "convert_#_rtn(", "convert_#_rtz(floor(__VA_ARGS__))", INTEGER_NAMES},
    {"rounding_of_negative", "convert_#_rtp(", "convert_#_rtz(ceil(__VA_ARGS__))", INTEGER_NAMES},
    {"rounding_of_negative", "convert_#_sat_rtn(", "convert_#_sat_rtz(floor(__VA_ARGS__))", INTEGER_NAMES},
    {"rounding_of_negative", "convert_#_sat_rtp(", "convert_#_sat_rtz(ceil(__VA_ARGS__))", INTEGER_NAMES},
    {"float_of_long", "convert_#(", "convert_#(sticky(__VA_ARGS__))", {"float"}},
    {"inlining_of_restrict", "always_inline", "noinline", {""}},
    {"add_sat_of_long", "add_sat(", "mended_add_sat(__VA_ARGS__)", {""}},
    {"sub_sat_of_long", "sub_sat(", "mended_sub_sat(__VA_ARGS__)", {""}},
    {"mad_sat_of_long", "mad_sat(", "mended_mad_sat(__VA_ARGS__)", {""}},
};

static const char *with_type(Arena *arena, const char *pattern, const char *type) {
    const char *mark = strchr(pattern, '#');
    return mark ? arena_format(arena, "%.*s%s%s", (int)(mark - pattern), pattern, type, mark + 1) : pattern;
}

// Appends a macro for each form of the bug's builtin that the source calls. Returns whether there is one.
static bool add_mends(Arena *arena, size_t bug, const char *source, Buffer *mends) {
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    size_t before = mends->length;
    for (const char *const *scalar = bugs[bug].scalars; *scalar; scalar++) {
        for (size_t width = 0; width < (**scalar ? COUNT_OF(widths) : 1); width++) {
            const char *type = arena_format(arena, "%s%s", *scalar, widths[width]);
            const char *call = with_type(arena, bugs[bug].builtin, type);
            if (strstr(source, call))
                buffer_printf(mends, "#define %s%s %s\n", call, text_ends_with(call, "(") ? "...)" : "",
                              with_type(arena, bugs[bug].mend, type));
        }
    }
    return mends->length > before;
}

static void respell_cast(void *context, Expr **slot) {
    (void)context;
    Expr *expr = *slot;
    if (expr->kind != EXPR_OP || expr->op != OP_CONVERT || expr->type != type_scalar(SCALAR_F32) ||
        !type_is_integer(expr->args.items[0]->type) || type_size(expr->args.items[0]->type) != 8)
        return;
    for (expr->spelling = 0; expr_spelling(expr, LANG_OPENCL)->form != FORM_CALL;)
        expr->spelling++;
}

// No macro can replace a cast, so those from 64 bits to float are printed as convert_float.
static const char *mendable_source(Arena *arena, const Case *each) {
    if (!each->kernel)
        return each->text;
    Kernel *kernel = kernel_clone(arena, each->kernel);
    walk_kernel(&(Walker){.expr = respell_cast}, kernel);
    return print_kernel(arena, kernel, LANG_OPENCL).source;
}

static Testimony hear_with(Arena *arena, const Court *court, const Case *each, const char *prelude,
                           const char *source) {
    Job job = {.target = court->targets[WITNESS_OCLGRIND],
               .source = arena_format(arena, "%s%s#line 1\n%s", SINGLE_SUBGROUPS, prelude, source),
               .launch = &each->file.launch,
               .check = true};
    job.level = target_find_level(job.target, "opt-disable");
    return testimony_of_job(arena, court, &job, each);
}

Testimony oclgrind_hear(Arena *arena, const Court *court, const Case *each) {
    Testimony testimony = hear_with(arena, court, each, "", each->text);
    if (testimony.outcome != OUTCOME_OBJECTS)
        return testimony;
    Buffer mends = {0};
    const char *source = mendable_source(arena, each), *names = NULL;
    REQUIRE(file_read(ORACLE_DIR "/oclgrind/mends.cl", KERNEL_FILE_MAX_BYTES, &mends, NULL));
    for (size_t bug = 0; bug < COUNT_OF(bugs); bug++) {
        if (add_mends(arena, bug, source, &mends) && !(names && text_ends_with(names, bugs[bug].name)))
            names = names ? arena_format(arena, "%s or %s", names, bugs[bug].name) : bugs[bug].name;
    }
    if (names)
        testimony = hear_with(arena, court, each, buffer_text(&mends), source);
    buffer_free(&mends);
    return testimony.outcome == OUTCOME_AGREES ? (Testimony){OUTCOME_KNOWN_BUG, names} : testimony;
}
