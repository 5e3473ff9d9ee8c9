#include "web/public.h"

#include "util/text.h"

#include <ctype.h>

typedef enum {
    TEXT_OWN,     // Lanesmith's own text or a kernel, where a slash is seldom a path
    TEXT_FOREIGN, // from a compiler, the system or a command line
    TEXT_ADDRESS, // where the bug is reported
    TEXT_PRIVATE,
} Publicity;

static const char *const PUBLIC_FIELDS[TEXT_PRIVATE] = {
    [TEXT_OWN] =
        // A bucket.
    " id kind title compiler stage reduced interpreted suspect lines operations state duplicate_of hits "
    "first_seen"
    " last_seen evidence key cure features reduce_compiles reduce_seconds first_bad first_fixed linked"
    " language block grid texture input expected actual names fault_lines punning well_defined time_limit"
    " kernel ir ptx results target version device driver platform level verdict tested when why"
    " pass pass_change cases case_id llvm float_words offline_fails plain_source plain_change workaround"
    " workaround_change comparison"
    // Campaigns.
    " now condition campaign campaigns rate kernels runs bugs pending series start end alive jobs started"
    " heartbeat ended targets name restarts unsupported last_activity stalled avoided feature bucket"
    " outlook activity only_compiles unsupported_reasons missing_features missing_operations ",
    [TEXT_FOREIGN] = (" log options recipe samples behaviour offline compile_line run_line"
                      " end_reason set_aside reason levels_left_out "),
    [TEXT_ADDRESS] = " link ",
};

static const char QUOTES[] = "\"'`", WORD_ENDS[] = " \t\r\n\"'`:;,=@()[]<>";

static Publicity publicity_of(const char *name) {
    char word[64];
    (void)snprintf(word, sizeof word, " %s ", name);
    Publicity publicity = 0;
    while (publicity < TEXT_PRIVATE && !strstr(PUBLIC_FIELDS[publicity], word))
        publicity++;
    return publicity;
}

static bool starts_name(char character) {
    return isalnum((unsigned char)character) || (character & 0x80) || character == '.' || character == '_';
}

// The length of the option that a word starts with, as -I.
static size_t option_length(const char *word) {
    return word[0] == '-' && isalpha((unsigned char)word[1]) ? 2 : 0;
}

// In foreign text, any word with a slash before a name is taken for a path. In our own, it must also start at
// a root, and have another slash.
static bool is_path(const char *word, size_t length, Publicity publicity) {
    for (size_t at = 0; at + 1 < length; at++) {
        if (word[at] != '/' || !starts_name(word[at + 1]))
            continue;
        if (publicity == TEXT_FOREIGN)
            return true;
        if (at == 0 || strchr("~./", word[at - 1]) || (option_length(word) && !memchr(word, '/', at)))
            return memchr(word + at + 1, '/', length - at - 1);
    }
    return false;
}

// A path may have spaces. It ends at its closing quote, or else with the last near word that has a slash.
static const char *path_end(const char *word, char before) {
    enum { MOST_WORDS_IN_A_NAME = 4 };
    const char *quote = word + strcspn(word, "\"'`\n"), *end = word + strcspn(word, WORD_ENDS), *at = end;
    if (before && strchr(QUOTES, before) && *quote && *quote != '\n')
        return quote;
    for (int gap = 0; gap < MOST_WORDS_IN_A_NAME && *at && strchr(" @()[]", *at) && at[1] != '-'; gap++) {
        size_t length = strcspn(++at, WORD_ENDS);
        if (memchr(at, '/', length) && *at != '/') {
            end = at + length;
            gap = -1;
        }
        at += length;
    }
    return end;
}

static bool names_the_machine(const char *word, size_t length, const char *before, const StringList *hosts) {
    bool names = length && strspn(word, "0123456789") == length &&
                 (text_ends_with(before, "process ") || text_ends_with(before, "pid ") ||
                  text_ends_with(before, "pid="));
    length -= length && word[length - 1] == '.';
    LIST_EACH(host, hosts)
        names |= length && strlen(*host) == length && strncmp(*host, word, length) == 0;
    return names;
}

static void hide_in_text(json_t *string, Publicity publicity, const StringList *hosts) {
    enum { LOOK_BACK = 8 };
    Buffer out = {0};
    const char *start = json_string_value(string);
    for (const char *at = start; *at;) {
        size_t length = strcspn(at, WORD_ENDS);
        const char *before = buffer_text(&out) + out.length - MIN_OF(out.length, LOOK_BACK);
        if (is_path(at, length, publicity)) {
            buffer_printf(&out, "%.*sPATH", (int)option_length(at), at);
            length = (size_t)(path_end(at, at > start ? at[-1] : '\0') - at);
        } else if (publicity == TEXT_FOREIGN && names_the_machine(at, length, before, hosts)) {
            buffer_puts(&out, "HIDDEN");
        } else {
            length = MAX_OF(length, 1);
            buffer_append(&out, at, length);
        }
        at += length;
    }
    REQUIRE(json_string_set(string, buffer_text(&out)) == 0);
    buffer_free(&out);
}

static void filter(json_t *json, Publicity publicity, const StringList *hosts) {
    if (json_is_string(json) && publicity != TEXT_ADDRESS)
        hide_in_text(json, publicity, hosts);
    for (size_t i = 0; i < json_array_size(json); i++)
        filter(json_array_get(json, i), publicity, hosts);
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(json, next, name, value) {
        if (publicity_of(name) == TEXT_PRIVATE)
            REQUIRE(json_object_del(json, name) == 0);
        else
            filter(value, publicity_of(name), hosts);
    }
}

json_t *public_json(json_t *json, const StringList *hosts) {
    filter(json, TEXT_OWN, hosts);
    return json;
}
