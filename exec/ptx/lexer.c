#include "exec/ptx/lexer.h"

#include <string.h>

static bool is_word_byte(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
           c == '%';
}

static bool comes_next(const Lexer *lexer, const char *at, const char *text) {
    return (size_t)(lexer->end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

// Returns the end of the comment at `at`, or `at` if there is none.
static const char *skip_comment(Lexer *lexer, const char *at) {
    if (comes_next(lexer, at, "/*")) {
        const char *close = memmem(at + 2, (size_t)(lexer->end - at) - 2, "*/", 2);
        return close ? close + 2 : lexer->end;
    }
    if (!comes_next(lexer, at, "//"))
        return at;
    if (comes_next(lexer, at, "// begin inline asm"))
        lexer->is_in_asm = true;
    else if (comes_next(lexer, at, "// end inline asm"))
        lexer->is_in_asm = false;
    const char *newline = memchr(at, '\n', (size_t)(lexer->end - at));
    return newline ? newline : lexer->end;
}

static const char *skip_blanks(Lexer *lexer, const char *at) {
    for (;;) {
        // NVRTC counts the final NUL as part of its PTX.
        while (at < lexer->end && (*at == ' ' || (*at >= '\t' && *at <= '\r') || *at == '\0'))
            at++;
        if (at == lexer->end || *at != '/')
            return at;
        const char *after = skip_comment(lexer, at);
        if (after == at)
            return at;
        at = after;
    }
}

static const char *scan_word(const Lexer *lexer, const char *at) {
    while (at < lexer->end) {
        if (is_word_byte(*at) || *at == '.')
            at++;
        else if (*at == ':' && comes_next(lexer, at, "::"))
            at += 2;
        else
            break;
    }
    return at;
}

static const char *scan_number(const Lexer *lexer, const char *start) {
    const char *at = scan_word(lexer, start);
    bool has_exponent = (at[-1] == 'e' || at[-1] == 'E') && memchr(start, '.', (size_t)(at - start));
    return has_exponent && at < lexer->end && (*at == '+' || *at == '-') ? scan_word(lexer, at + 1) : at;
}

static const char *scan_token(Lexer *lexer, const char *at) {
    char first = *at;
    if (is_word_byte(first)) {
        lexer->kind = is_digit(first) ? TOKEN_NUMBER : TOKEN_WORD;
        return is_digit(first) ? scan_number(lexer, at) : scan_word(lexer, at);
    }
    at++;
    lexer->kind = first == '.' ? TOKEN_DIRECTIVE : TOKEN_MARK;
    while (first == '.' && at < lexer->end && is_word_byte(*at))
        at++;
    if (first != '"')
        return at;
    for (const char *close = at; close < lexer->end; close++) {
        if (*close == '"') {
            lexer->kind = TOKEN_STRING;
            return close + 1;
        }
        if (*close == '\\' && close + 1 < lexer->end)
            close++;
    }
    return lexer->end;
}

void ptx_lexer_advance(Lexer *lexer) {
    lexer->previous_end = lexer->next;
    const char *start = skip_blanks(lexer, lexer->next);
    lexer->kind = TOKEN_END;
    lexer->next = start < lexer->end ? scan_token(lexer, start) : start;
    lexer->token = (Span){start, (size_t)(lexer->next - start)};
}

Lexer ptx_lexer_start(const char *text, size_t length) {
    Lexer lexer = {.start = text, .next = text, .end = text + length};
    ptx_lexer_advance(&lexer);
    return lexer;
}

void ptx_lexer_skip_to(Lexer *lexer, char mark) {
    const char *found = memchr(lexer->token.text, mark, (size_t)(lexer->end - lexer->token.text));
    lexer->next = found ? found : lexer->end;
    ptx_lexer_advance(lexer);
}

size_t ptx_lexer_line(const Lexer *lexer) {
    size_t line = 1;
    for (const char *at = lexer->start; at < lexer->token.text; at++)
        line += *at == '\n';
    return line;
}
