#include "util/join.h"

#include "util/text.h"

const char *joined_entry(Arena *arena, size_t index) {
    return arena_format(arena, "k_%zu", index);
}

// Its includes go to `top`, since a header cannot stand in a namespace. Its macros end with it.
static void add_in_namespace(Arena *arena, const char *source, size_t index, Buffer *top, Buffer *body) {
    static const char define[] = "#define ";
    const char *entry = joined_entry(arena, index), *ending = "#undef k\n";
    buffer_printf(body, "#define k %s\nnamespace of_%s {\n", entry, entry);
    StringList lines = text_split(arena, source, "\n");
    LIST_EACH(line, &lines) {
        buffer_printf(text_starts_with(*line, "#include") ? top : body, "%s\n", *line);
        if (text_starts_with(*line, define)) {
            const char *name = *line + strlen(define);
            ending = arena_format(arena, "%s#undef %.*s\n", ending, (int)strcspn(name, " ("), name);
        }
    }
    buffer_printf(body, "}\n%s", ending);
}

const char *join_sources(Arena *arena, Language language, const char *const *sources, size_t count) {
    REQUIRE(language == LANG_CUDA);
    Buffer top = {0}, body = {0};
    for (size_t i = 0; i < count; i++)
        add_in_namespace(arena, sources[i], i, &top, &body);
    buffer_puts(&top, buffer_take(&body, arena));
    return buffer_take(&top, arena);
}
