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

static const char WORD[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.%";

// What a line of PTX at the module's scope declares: its first name outside brackets.
static const char *defined_in_ptx(Arena *arena, const char *line) {
    for (size_t length; *line; line += MAX_OF(length, (size_t)1)) {
        length = *line == '(' ? strcspn(line, ")") : strspn(line, WORD);
        if (isalpha((unsigned char)*line))
            return arena_strndup(arena, line, length);
    }
    return "";
}

// What the module defines gets the entry's suffix. `header` keeps the latest .version and .target.
static void add_module(Arena *arena, const char *source, size_t index, const char *header[2], Buffer *body) {
    const char *start = strchr(strstr(source, ".address_size"), '\n');
    const char *own[] = {strstr(source, "\n.version "), strstr(source, "\n.target ")};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        const char *line = arena_strndup(arena, own[i] + 1, strcspn(own[i] + 1, "\n"));
        header[i] = strverscmp(line, header[i]) > 0 ? line : header[i];
    }
    StringList names = {0};
    for (const char *at = start; (at = strstr(at, "\n.")); at++)
        if (!text_starts_with(at, "\n.extern .func"))
            strings_add(arena, &names,
                        defined_in_ptx(arena, arena_strndup(arena, at + 1, strcspn(at + 1, "\n"))));
    for (size_t length; *start; start += length) {
        length = MAX_OF(strspn(start, WORD), (size_t)1);
        buffer_append(body, start, length);
        LIST_EACH(name, &names)
            if (**name == *start && strlen(*name) == length && memcmp(*name, start, length) == 0)
                buffer_printf(body, "_%zu", index);
    }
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
    Buffer top = {0}, body = {0};
    const char *header[] = {"", ""};
    for (size_t i = 0; i < count; i++) {
        if (joining == JOIN_RENAMED)
            add_renamed(arena, sources[i], i, &body);
        else if (joining == JOIN_MODULES)
            add_module(arena, sources[i], i, header, &body);
        else
            add_in_namespace(arena, sources[i], i, &top, &body);
    }
    if (joining == JOIN_MODULES)
        buffer_printf(&top, "%s\n%s\n.address_size 64\n", header[0], header[1]);
    if (joining == JOIN_HOST_FUNCTIONS)
        add_chooser(arena, count, &top, &body);
    buffer_puts(&top, buffer_take(&body, arena));
    return buffer_take(&top, arena);
}
