#include "util/join.h"

#include "util/text.h"

#include <ctype.h>

const char *joined_entry(Arena *arena, size_t index) {
    return arena_format(arena, "k_%zu", index);
}

// Its includes go to `top`, under the same conditions, since a header cannot stand in a namespace. Its macros
// end with it.
static void add_in_namespace(Arena *arena, const char *source, size_t index, Buffer *top, Buffer *body) {
    static const char define[] = "#define ";
    const char *entry = joined_entry(arena, index), *ending = "#undef k\n";
    buffer_printf(body, "#define k %s\nnamespace of_%s {\n", entry, entry);
    StringList lines = text_split(arena, source, "\n");
    LIST_EACH(line, &lines) {
        buffer_printf(text_starts_with(*line, "#include") ? top : body, "%s\n", *line);
        if (text_starts_with(*line, "#if") || text_starts_with(*line, "#el") ||
            text_starts_with(*line, "#endif"))
            buffer_printf(top, "%s\n", *line);
        if (text_starts_with(*line, define)) {
            const char *name = *line + strlen(define);
            ending = arena_format(arena, "%s#undef %.*s\n", ending, (int)strcspn(name, " ("), name);
        }
    }
    buffer_printf(body, "}\n%s", ending);
}

// The name that a line declares at file scope, or "". The printer indents all other code, and starts each
// such declaration on a line of its own.
static const char *declared_name(Arena *arena, const char *line) {
    if (!isalpha((unsigned char)*line) && *line != '_' && *line != '}')
        return "";
    for (const char *at;
         (at = strstr(line, "__attribute__((")) && at <= line + strcspn(line, "(") && strstr(at, ")) ");)
        line = strstr(at, ")) ") + strlen(")) ");
    size_t end = strcspn(line, "([=;{"), start;
    while (end && line[end - 1] == ' ')
        end--;
    for (start = end; start && (isalnum((unsigned char)line[start - 1]) || line[start - 1] == '_');)
        start--;
    return !line[end] || line[end + strspn(line + end, " ")] == '{'
               ? ""
               : arena_strndup(arena, line + start, end - start);
}

// C has no namespaces, so macros give its names a prefix. With a number at the end, f would become f_2, which
// may be taken.
static void add_renamed(Arena *arena, const char *source, size_t index, Buffer *body) {
    StringList lines = text_split(arena, source, "\n"), names = {0};
    LIST_EACH(line, &lines) {
        const char *name = declared_name(arena, *line);
        if (*name)
            strings_add(arena, &names, name);
    }
    LIST_EACH(name, &names)
        buffer_printf(body, "#define %s %s\n", *name,
                      strcmp(*name, "k") == 0 ? joined_entry(arena, index)
                                              : arena_format(arena, "of%zu_%s", index, *name));
    buffer_printf(body, "%s\n", source);
    LIST_EACH(name, &names)
        buffer_printf(body, "#undef %s\n", *name);
}

// With this `k`, the whole is a kernel file again, and takes the same `main`.
static void add_chooser(Arena *arena, size_t count, Buffer *top, Buffer *body) {
    buffer_puts(top, "#include <stdlib.h>\n#include <string.h>\n");
    buffer_puts(body, "template <class... Arguments> void k(Arguments &&...arguments) {\n");
    for (size_t i = 0; i < count; i++) {
        const char *entry = joined_entry(arena, i);
        buffer_printf(body,
                      "    if (!strcmp(getenv(\"" ENTRY_VARIABLE "\"), \"%s\")) of_%s::%s(arguments...);\n",
                      entry, entry, entry);
    }
    buffer_puts(body, "}\n");
}

const char *join_sources(Arena *arena, Language language, const char *const *sources, size_t count) {
    Joining joining = language_facts(language)->joining;
    REQUIRE(joining != JOIN_NEVER);
    Buffer top = {0}, body = {0};
    for (size_t i = 0; i < count; i++) {
        if (joining == JOIN_RENAMED)
            add_renamed(arena, sources[i], i, &body);
        else
            add_in_namespace(arena, sources[i], i, &top, &body);
    }
    if (joining == JOIN_HOST_FUNCTIONS)
        add_chooser(arena, count, &top, &body);
    buffer_puts(&top, buffer_take(&body, arena));
    return buffer_take(&top, arena);
}
