#include "util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { REPLACEMENT = 0xfffd, LONGEST_WORD = 63 };

static void append_code_point(Buffer *out, uint32_t code) {
    static const unsigned char lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_putc(out, (char)(lead[more] | code >> 6 * more));
    while (more-- > 0)
        buffer_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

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

static uint32_t utf16_unit(const char *bytes, bool big_endian) {
    return (uint32_t)(unsigned char)bytes[!big_endian] << 8 | (unsigned char)bytes[big_endian];
}

static void convert_utf16(Buffer *out, const char *bytes, size_t length, bool big_endian) {
    for (size_t at = 0; at + 2 <= length; at += 2) {
        uint32_t code = utf16_unit(bytes + at, big_endian);
        uint32_t next = at + 4 <= length ? utf16_unit(bytes + at + 2, big_endian) : 0;
        if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
            at += 2;
        }
        append_code_point(out, (code & 0x1ff800) == 0xd800 ? REPLACEMENT : code);
    }
}

static bool decode_lines(const char *path, const char *bytes, size_t length, Buffer *text, Error *error) {
    size_t at = 0, line = 1;
    while (length - at >= 3 && memcmp(bytes + at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    if (length > at && bytes[length - 1] == '\x1a') // the DOS end-of-file mark
        length--;
    for (; at < length; at++) {
        if (bytes[at] == '\0')
            return FAIL(error, "%s:%zu: a NUL byte: this is not a text file", path, line);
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
    // With no mark, UTF-16 shows by the zero halves of its first two ASCII characters.
    for (int big_endian = 0; big_endian < 2 && length >= 2 && length % 2 == 0; big_endian++) {
        uint32_t first = utf16_unit(bytes, big_endian);
        uint32_t second = length >= 4 ? utf16_unit(bytes + 2, big_endian) : 0;
        if (first == 0xfeff || (first && second && (first | second) < 0x80)) {
            Buffer utf8 = {0};
            convert_utf16(&utf8, bytes, length, big_endian);
            bool decoded = decode_lines(path, buffer_text(&utf8), utf8.length, text, error);
            buffer_free(&utf8);
            return decoded;
        }
    }
    return decode_lines(path, bytes, length, text, error);
}

void text_append_utf8(Buffer *out, const char *bytes, size_t length) {
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t size = read_code_point(bytes + at, length - at, &code);
        append_code_point(out, size && code ? code : REPLACEMENT);
        at += MAX_OF(size, 1);
    }
}

static const char *move_to_arena(Arena *arena, Buffer *buffer) {
    const char *text = arena_strdup(arena, buffer_text(buffer));
    buffer_free(buffer);
    return text;
}

const char *text_as_utf8(Arena *arena, const char *text) {
    Buffer out = {0};
    text_append_utf8(&out, text, strlen(text));
    return move_to_arena(arena, &out);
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
    return move_to_arena(arena, &out);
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
