#include "triage/sign/message.h"

#include "exec/target.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_MESSAGE = 160 };

// LLVM's machine verifier. Its last word is only a count of its errors.
#define VERIFIER "Bad machine code: "

// In order of how much they tell. The message starts at the sign, or just after it.
static const struct {
    const char *text;
    bool is_kept;
} signs[] = {
    {"Assertion `", true},      {"Assertion '", true},
    {"Assertion failed", true}, {VERIFIER, true},
    {"LLVM ERROR: ", true},     {"UNREACHABLE executed", true},
    {"panicked at ", true},     {"what():", false},
    {"terminate called", true}, {"Internal Compiler Error", true},
    {"internal error", true},   {"Internal error", true},
    {"error   : ", false},      {"fatal   : ", false},
    {"error: ", false},         {"Error: ", false},
};

static bool is_word_part(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// A path is a word that starts with a slash or a dot, or holds a slash and a file's extension.
static bool is_path(const char *word, size_t length) {
    const char *slash = memchr(word, '/', length);
    return slash && length > 1 && (word[0] == '/' || memchr(word, '.', length));
}

// Paths lose their folders. Numbers become N, and so do the names that compilers make up for temporary files.
static void append_masked_word(Buffer *out, const char *word, size_t length) {
    const char *end = word + length;
    if (is_path(word, length))
        word = (const char *)memrchr(word, '/', length) + 1;
    if (memmem(word, (size_t)(end - word), "tempfile", strlen("tempfile"))) {
        buffer_puts(out, "FILE");
        return;
    }
    while (word < end && out->length < MAX_MESSAGE) {
        if (!isdigit((unsigned char)*word)) {
            buffer_putc(out, *word++);
            continue;
        }
        bool is_hex = end - word > 2 && word[0] == '0' && word[1] == 'x';
        if (out->length && out->data[out->length - 1] == '-')
            buffer_truncate(out, out->length - 1);
        while (word < end && (is_hex ? is_word_part(*word) : isdigit((unsigned char)*word)))
            word++;
        buffer_putc(out, 'N');
    }
}

static void append_masked(Buffer *out, const char *text, size_t length) {
    for (const char *at = text, *end = text + length; at < end && out->length < MAX_MESSAGE;) {
        size_t word = 0;
        while (at + word < end && !isspace((unsigned char)at[word]))
            word++;
        if (word && out->length)
            buffer_putc(out, ' ');
        append_masked_word(out, at, word);
        at += MAX_OF(word, 1);
    }
}

// glibc writes "PROGRAM: FILE:LINE: FUNCTION: Assertion ...". The function's bare name goes with the
// condition, which is often as mute as `false`.
static void append_function(Buffer *out, const char *line, const char *assertion) {
    const char *end = memchr(line, '(', (size_t)(assertion - line));
    end = end ? end : assertion - MIN_OF(assertion - line, 2);
    const char *begin = end;
    while (begin > line && is_word_part(begin[-1]))
        begin--;
    if (begin < end)
        buffer_printf(out, " in %.*s", (int)MIN_OF(end - begin, MAX_MESSAGE), begin);
}

const char *verified_pass_of_log(Arena *arena, const char *log) {
    static const char head[] = "# After "; // of the verifier's listing
    const char *at = strstr(log, head), *pass = at ? at + strlen(head) : NULL;
    if (!pass || !strstr(pass, VERIFIER))
        return "";
    return text_printable(arena, arena_strndup(arena, pass, MIN_OF(strcspn(pass, "\n"), MAX_MESSAGE)));
}

// In place of the stars that end the verifier's line.
static void append_pass(Buffer *out, const char *pass) {
    if (text_ends_with(buffer_text(out), " ***"))
        buffer_truncate(out, out->length - strlen(" ***"));
    if (*pass)
        buffer_printf(out, ", after %s", pass);
}

const char *message_of_log(Arena *arena, const char *log) {
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *sign = strstr(log, signs[i].text);
        if (!sign)
            continue;
        const char *line = sign, *start = signs[i].is_kept ? sign : sign + strlen(signs[i].text);
        while (line > log && line[-1] != '\n')
            line--;
        // Clang's first word after "error: " is the place, as POCL prints it.
        size_t first_word = strcspn(start, " \n");
        if (!signs[i].is_kept && first_word && start[first_word - 1] == ':' && is_path(start, first_word))
            start += first_word;
        Buffer masked = {0};
        append_masked(&masked, start, strcspn(start, "\n"));
        if (text_starts_with(sign, VERIFIER))
            append_pass(&masked, verified_pass_of_log(arena, log));
        if (masked.length && masked.data[masked.length - 1] == '.')
            buffer_truncate(&masked, masked.length - 1);
        if (strncmp(sign, "Assertion ", strlen("Assertion ")) == 0)
            append_function(&masked, line, sign);
        const char *message = text_printable(arena, buffer_text(&masked));
        buffer_free(&masked);
        if (*message)
            return message;
    }
    return "";
}

const char *crash_site_of_log(Arena *arena, const char *log) {
    const char *line = strstr(log, "\n" CRASH_SITE_SIGN " ");
    if (!line)
        return "";
    return text_printable(arena,
                          arena_strndup(arena, line + 1, MIN_OF(strcspn(line + 1, "\n"), MAX_MESSAGE)));
}
