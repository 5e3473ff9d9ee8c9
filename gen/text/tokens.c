// Tokens, numbers, names and errors.
#include "gen/ops/real.h"
#include "gen/text/reader.h"
#include "util/buffer.h"
#include "util/hash.h"

#include <stdlib.h>

void reader_fail(Reader *reader, uint32_t line, const char *format, ...) {
    Buffer cause = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&cause, format, arguments);
    va_end(arguments);
    error_set(reader->error, "%s:%u: %s", reader->path, line, buffer_text(&cause));
    buffer_free(&cause);
    longjmp(reader->on_error, 1);
}

void reader_expected(Reader *reader, const char *what) {
    Token token = reader->token;
    unsigned char first = (unsigned char)*token.start;
    if (!token.length)
        reader_fail(reader, token.line, "expected %s, but the file ends", what);
    if (first < ' ' || first > '~')
        reader_fail(reader, token.line, "expected %s, but found the byte 0x%02x", what, first);
    reader_fail(reader, token.line, "expected %s, but found '%.*s'", what, TOKEN_TEXT(token));
}

void reader_count(Reader *reader) {
    // Names are counted too, so this leaves the exact limit to the checker.
    if (++reader->nodes > 2 * (size_t)MAX_NODES)
        reader_fail(reader, reader->token.line, "there are more than %d statements and expressions",
                    MAX_NODES);
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool token_is_word(Token token) {
    return is_letter(token.start[0]);
}

bool token_is_number(Token token) {
    return is_digit(token.start[token.start[0] == '-']);
}

// Words may hold hyphens, and numbers a point and a signed exponent.
static bool continues_token(Token token, const char *at) {
    if (is_letter(*at) || is_digit(*at))
        return true;
    if (token_is_word(token))
        return *at == '-' && is_letter(at[1]);
    return is_digit(at[*at != '\0']) && (*at == '.' || ((*at == '-' || *at == '+') && at[-1] == 'e'));
}

Token reader_take(Reader *reader) {
    Token taken = reader->token, next = {.line = taken.line};
    const char *at = taken.start + taken.length;
    for (;; at++) {
        if (*at == '#')
            at += strcspn(at, "\n");
        if (!*at || !strchr(" \t\r\n", *at))
            break;
        next.line += *at == '\n' && at[1];
    }
    next.start = at;
    next.length = *at != '\0';
    while ((token_is_word(next) || token_is_number(next)) && continues_token(next, at + next.length))
        next.length++;
    reader->token = next;
    return taken;
}

bool token_is(Token token, const char *text) {
    return strncmp(token.start, text, token.length) == 0 && !text[token.length];
}

size_t token_find(Token token, const char *const *words, size_t count) {
    size_t at = 0;
    while (at < count && !token_is(token, words[at]))
        at++;
    return at;
}

bool reader_accept(Reader *reader, const char *text) {
    bool is_next = token_is(reader->token, text);
    if (is_next)
        reader_take(reader);
    return is_next;
}

void reader_expect(Reader *reader, const char *text) {
    if (!reader_accept(reader, text))
        reader_expected(reader, arena_format(&reader->scratch, "'%s'", text));
}

size_t reader_accept_any(Reader *reader, const char *const *words, size_t count) {
    size_t at = token_find(reader->token, words, count);
    if (at == count)
        return 0;
    reader_take(reader);
    return at;
}

Token reader_word(Reader *reader, const char *what) {
    if (!token_is_word(reader->token))
        reader_expected(reader, what);
    return reader_take(reader);
}

bool digits_value(const char *text, size_t length, unsigned base, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned digit = is_digit(text[i])    ? (unsigned)(text[i] - '0')
                         : is_letter(text[i]) ? (unsigned)((text[i] | ' ') - 'a' + 10)
                                              : base;
        if (digit >= base || *value > (UINT64_MAX - digit) / base)
            return false;
        *value = *value * base + digit;
    }
    return length;
}

// A decimal float is a value. Hex is a bit pattern, so it may fill a signed type or a float.
uint64_t token_bits(Reader *reader, Token token, Scalar scalar) {
    bool is_negative = token.start[0] == '-', is_hex = strncmp(token.start + is_negative, "0x", 2) == 0, fits;
    uint64_t bits;
    if (scalar_is_float(scalar) && !is_hex) {
        char *end;
        bits = real_bits(scalar, strtod(token.start, &end));
        fits = end == token.start + token.length && isfinite(real_value(scalar, bits));
    } else {
        size_t skipped = is_negative + (is_hex ? 2 : 0);
        uint64_t limit = is_hex ? UINT64_MAX >> (64 - scalar_bits(scalar)) : scalar_max(scalar);
        fits = digits_value(token.start + skipped, token.length - skipped, is_hex ? 16 : 10, &bits) &&
               (is_negative ? scalar_is_signed(scalar) && bits <= -scalar_min(scalar) : bits <= limit);
        bits = is_negative ? -bits : bits;
    }
    if (!fits)
        reader_fail(reader, token.line, "'%.*s' is not a number of type %s", TOKEN_TEXT(token),
                    scalar_name(scalar));
    return scalar_wrap(scalar, bits);
}

uint32_t reader_number(Reader *reader, const char *what, uint32_t low, uint32_t high) {
    uint64_t value;
    if (!digits_value(reader->token.start, reader->token.length, 10, &value) || value < low || value > high)
        reader_expected(reader, arena_format(&reader->scratch, "%s from %u to %u", what, low, high));
    reader_take(reader);
    return (uint32_t)value;
}

static size_t bucket_of(const void *owner, Token name) {
    return hash_bytes((uintptr_t)owner, name.start, name.length) % SYMBOL_BUCKETS;
}

const Symbol *symbol_find(const Reader *reader, SymbolKind kind, const void *owner, Token name) {
    for (const Symbol *each = reader->symbols[bucket_of(owner, name)]; each; each = each->next) {
        if (each->kind == kind && each->owner == owner && each->name.length == name.length &&
            memcmp(each->name.start, name.start, name.length) == 0)
            return each;
    }
    return NULL;
}

Symbol *symbol_add(Reader *reader, SymbolKind kind, const void *owner, Token name, void *meaning) {
    if (symbol_find(reader, kind, owner, name) || symbol_find(reader, kind, NULL, name))
        reader_fail(reader, name.line, "'%.*s' is defined twice", TOKEN_TEXT(name));
    reader_count(reader);
    Symbol *symbol = ARENA_NEW(&reader->scratch, Symbol), **bucket = &reader->symbols[bucket_of(owner, name)];
    *symbol = (Symbol){.name = name, .kind = kind, .owner = owner, .meaning = meaning, .next = *bucket};
    *bucket = symbol;
    return symbol;
}
