#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_WORD = 63 };

// The length of the UTF-8 sequence at `bytes`, or 0 if it is not a valid one.
static size_t read_code_point(const char *bytes, size_t length, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)bytes[0];
    size_t size = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf8 ? 4 : 0;
    if (size == 0 || size > length)
        return 0;
    *code = size == 1 ? lead : lead & 0x7fu >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[size] || *code > 0x10ffff || is_surrogate ? 0 : size;
}

static bool decode_lines(const char *path, const char *bytes, size_t length, Buffer *text, Error *error) {
    size_t at = 0, line = 1;
    while (length - at >= 3 && memcmp(bytes + at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    if (length > at && bytes[length - 1] == '\x1a') // the DOS end-of-file mark
        length--;
    for (; at < length; at++) {
        if (bytes[at] == '\0')
            return FAIL(error, "%s:%zu: a NUL byte: this is not text, or is UTF-16 with no byte order mark",
                        path, line);
        size_t returns = 0;
        while (returns < 2 && at + returns < length && bytes[at + returns] == '\r')
            returns++;
        if (at + returns < length && bytes[at + returns] == '\n')
            at += returns;
        bool ends_line = bytes[at] == '\n' || bytes[at] == '\r';
        buffer_append(text, ends_line ? "\n" : bytes + at, 1);
        line += ends_line;
    }
    return true;
}

bool text_decode(const char *path, const char *bytes, size_t length, Buffer *text, Error *error) {
    if (length < 2 || (memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0))
        return decode_lines(path, bytes, length, text, error);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return FAIL(error, "%s: cannot convert from UTF-16: %s", path, strerror(errno));
    size_t room = 2 * length;
    char *in = (char *)bytes, *utf8 = checked_calloc(room, 1), *end = utf8;
    bool decoded = iconv(converter, &in, &length, &end, &room) == (size_t)-1
                       ? FAIL(error, "%s: the UTF-16 is broken at byte %td", path, in - bytes)
                       : decode_lines(path, utf8, (size_t)(end - utf8), text, error);
    REQUIRE(iconv_close(converter) == 0);
    free(utf8);
    return decoded;
}

void text_append_utf8(Buffer *out, const char *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t size = read_code_point(bytes + at, length - at, &code);
        if (size && code)
            buffer_append(out, bytes + at, size);
        else
            buffer_puts(out, "\ufffd");
        at += MAX_OF(size, 1);
    }
}

const char *text_as_utf8(Arena *arena, const char *text) {
    Buffer out = {0};
    text_append_utf8(&out, text, strlen(text));
    return buffer_take(&out, arena);
}

static bool is_printable(uint32_t code) {
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !is_control && !reorders;
}

void text_append_printable(Buffer *out, const char *text, bool keep_lines) {
    for (size_t at = 0, length = strlen(text); at < length;) {
        uint32_t code;
        size_t size = read_code_point(text + at, length - at, &code);
        if (text[at] == '\n' || text[at] == '\t')
            buffer_append(out, keep_lines ? text + at : " ", 1);
        else if (size && is_printable(code))
            buffer_append(out, text + at, size);
        else if (size > 1)
            buffer_printf(out, "\\u%04x", code);
        else
            buffer_printf(out, "\\x%02x", (unsigned char)text[at]);
        at += MAX_OF(size, 1);
    }
}

const char *text_printable(Arena *arena, const char *text) {
    Buffer out = {0};
    text_append_printable(&out, text, false);
    return buffer_take(&out, arena);
}

void text_append_shell_word(Buffer *out, const char *text) {
    const char *at = text;
    while (*at && (isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at)))
        at++;
    if (*text && !*at) {
        buffer_puts(out, text);
        return;
    }
    buffer_putc(out, '\'');
    for (at = text; *at; at++) {
        if (*at == '\'')
            buffer_puts(out, "'\\''");
        else
            buffer_putc(out, *at);
    }
    buffer_putc(out, '\'');
}

char *text_trim(char *text) {
    static const char no_break_space[] = "\xc2\xa0";
    while (isspace((unsigned char)*text) || strncmp(text, no_break_space, 2) == 0)
        text += *text == no_break_space[0] ? 2 : 1;
    char *end = text + strlen(text);
    while (end > text) {
        if (isspace((unsigned char)end[-1]))
            end--;
        else if (end - text >= 2 && strncmp(end - 2, no_break_space, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return text;
}

StringList text_split(Arena *arena, const char *text, const char *separators) {
    StringList words = {0};
    char *rest = arena_strdup(arena, text);
    for (const char *word; (word = strtok_r(rest, separators, &rest));)
        LIST_PUSH(arena, &words, word);
    return words;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t text_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return strcasecmp(a, b) == 0 ? 0 : MAX_OF(rows, columns);
    size_t cost[3][LONGEST_WORD + 1] = {{0}}; // the last three rows
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = cost[i % 3];
        const size_t *above = cost[(i + 2) % 3], *two_above = cost[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            row[j] = row[j - 1] + 1;
            if (i > 0)
                row[j] =
                    MIN_OF(row[j], MIN_OF(above[j] + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1])));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN_OF(row[j], two_above[j - 2] + 1);
        }
    }
    return cost[rows % 3][columns];
}

const char *text_nearest(const char *word, const char *const *names, size_t count) {
    size_t length = strlen(word), best = MAX_OF(length, 3) / 3 + 1 + (length == 5);
    const char *nearest = NULL, *overlapping = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t distance = text_distance(word, names[i]);
        if (distance < best) {
            best = distance;
            nearest = names[i];
        }
        bool overlaps = strcasestr(names[i], word) || strncasecmp(word, names[i], strlen(names[i])) == 0;
        if (!overlapping && length >= 3 && overlaps)
            overlapping = names[i];
    }
    return nearest ? nearest : overlapping;
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *duration_text(Arena *arena, double seconds) {
    unsigned whole = (unsigned)MAX_OF(seconds, 0), minutes = whole / 60, hours = minutes / 60;
    if (hours >= 48)
        return arena_format(arena, "%ud%02uh", hours / 24, hours % 24);
    if (hours > 0)
        return arena_format(arena, "%uh%02um", hours, minutes % 60);
    return minutes > 0 ? arena_format(arena, "%um%02us", minutes, whole % 60)
                       : arena_format(arena, "%us", whole);
}

bool strings_hold(const StringList *list, const char *text) {
    LIST_EACH(each, list) {
        if (strcmp(*each, text) == 0)
            return true;
    }
    return false;
}

void strings_append_once(Arena *arena, StringList *list, const char *text) {
    if (!strings_hold(list, text))
        LIST_PUSH(arena, list, text);
}

void strings_add(Arena *arena, StringList *list, const char *text) {
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at], text) < 0)
        at++;
    if (at == list->count || strcmp(list->items[at], text) != 0)
        LIST_INSERT(arena, list, at, text);
}

const char *strings_join(Arena *arena, const StringList *list, const char *separator) {
    const char *joined = "";
    LIST_EACH(each, list)
        joined = arena_format(arena, "%s%s%s", joined, each == list->items ? "" : separator, *each);
    return joined;
}
