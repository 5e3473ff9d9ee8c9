// PTX text as tokens. The text may hold any bytes, and need not end in a NUL.
#pragma once

#include "util/base.h"

typedef struct {
    const char *text;
    size_t length;
} Span;

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // a name or an opcode, with its dots: %tid.x, ld.global.u32
    TOKEN_DIRECTIVE, // a dot and one word
    TOKEN_NUMBER,
    TOKEN_STRING, // with its quotes
    TOKEN_MARK,   // any other byte
} TokenKind;

typedef struct {
    const char *start, *next, *end;
    TokenKind kind;
    Span token;
    const char *previous_end; // of the token before
    bool is_in_asm;           // between the comments that the compiler puts around inline PTX
} Lexer;

Lexer ptx_lexer_start(const char *text, size_t length);
void ptx_lexer_advance(Lexer *lexer);
// Makes the next `mark`, or else the end, the current token, without reading what lies between.
void ptx_lexer_skip_to(Lexer *lexer, char mark);
size_t ptx_lexer_line(const Lexer *lexer);

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}
