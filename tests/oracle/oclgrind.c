// Oclgrind as a witness, and its own bugs.
//
// An objection is put down to a bug of Oclgrind only if it goes away when the builtins that are known to be
// wrong are replaced, and nothing else is changed. oclgrind/NAME.cl is the smallest example of each bug.
#include "tests/oracle/oracle.h"
#include "util/files.h"

// Each is in Oclgrind 21.10.
static const struct {
    const char *name;
    const char *builtin; // with # for a signed integer type of any width
    const char *mend;    // a macro's body
} bugs[] = {
    {"convert_sat_of_nan", "convert_#_sat(", "convert_#_sat(ZERO_FOR_NAN(__VA_ARGS__))"},
    {"add_sat_of_long", "add_sat(", "mended_add_sat(__VA_ARGS__)"},
    {"mad_sat_of_long", "mad_sat(", "mended_mad_sat(__VA_ARGS__)"},
};

static const char *with_type(Arena *arena, const char *pattern, const char *type) {
    const char *mark = strchr(pattern, '#');
    return mark ? arena_format(arena, "%.*s%s%s", (int)(mark - pattern), pattern, type, mark + 1) : pattern;
}

// Appends a macro for each form of the bug's builtin that the source calls. Returns whether there is one.
static bool add_mends(Arena *arena, size_t bug, const char *source, Buffer *mends) {
    static const char *const scalars[] = {"char", "short", "int", "long"}, *const widths[] = {"",  "2", "3",
                                                                                              "4", "8", "16"};
    size_t before = mends->length,
           forms = strchr(bugs[bug].builtin, '#') ? COUNT_OF(scalars) * COUNT_OF(widths) : 1;
    for (size_t form = 0; form < forms; form++) {
        const char *type =
            arena_format(arena, "%s%s", scalars[form % COUNT_OF(scalars)], widths[form / COUNT_OF(scalars)]);
        const char *call = with_type(arena, bugs[bug].builtin, type);
        if (strstr(source, call))
            buffer_printf(mends, "#define %s...) %s\n", call, with_type(arena, bugs[bug].mend, type));
    }
    return mends->length > before;
}

static Testimony hear_with(Arena *arena, const Court *court, const Case *each, const char *prelude) {
    Job job = {.target = court->targets[WITNESS_OCLGRIND],
               .source = arena_format(arena, "%s%s#line 1\n%s", SINGLE_SUBGROUPS, prelude, each->text),
               .launch = &each->file.launch,
               .check = true};
    job.level = target_find_level(job.target, "opt-disable");
    return testimony_of_job(arena, court, &job, each);
}

Testimony oclgrind_hear(Arena *arena, const Court *court, const Case *each) {
    Testimony testimony = hear_with(arena, court, each, "");
    if (testimony.outcome != OUTCOME_OBJECTS)
        return testimony;
    Buffer mends = {0};
    const char *names = NULL;
    REQUIRE(file_read(ORACLE_DIR "/oclgrind/mends.cl", KERNEL_FILE_MAX_BYTES, &mends, NULL));
    for (size_t bug = 0; bug < COUNT_OF(bugs); bug++) {
        if (add_mends(arena, bug, each->text, &mends))
            names = names ? arena_format(arena, "%s or %s", names, bugs[bug].name) : bugs[bug].name;
    }
    if (names)
        testimony = hear_with(arena, court, each, buffer_text(&mends));
    buffer_free(&mends);
    return testimony.outcome == OUTCOME_AGREES ? (Testimony){OUTCOME_KNOWN_BUG, names} : testimony;
}
