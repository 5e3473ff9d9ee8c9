// What the parts of the text form's reader share.
//
// The reader checks only what it needs to give each node a type. kernel_check does the rest, and the reader
// turns its complaint into a line.
#pragma once

#include "gen/check.h"
#include "gen/ir/build.h"
#include "gen/text/words.h"

#include <setjmp.h>

// A word, a number or one other character. It is empty at the end of the text.
typedef struct {
    const char *start;
    size_t length;
    uint32_t line;
} Token;

typedef enum { SYMBOL_VAR, SYMBOL_RECORD, SYMBOL_FIELD, SYMBOL_HELPER } SymbolKind;

typedef struct Symbol {
    Token name;
    SymbolKind kind;
    const void *owner; // a local's function, or a field's record; else NULL
    void *meaning;
    uint32_t position; // of a field
    struct Symbol *next;
} Symbol;

typedef struct {
    const Stmt *stmt;
    uint32_t line;
} StmtPlace;

enum { SYMBOL_BUCKETS = 1024 };

typedef struct {
    const char *path;
    Error *error;
    jmp_buf on_error;
    Arena scratch;
    Token token; // the next one
    Symbol *symbols[SYMBOL_BUCKETS];
    size_t nodes;
    Kernel *kernel;
    Function *function;
    LIST_OF(StmtPlace) places;
} Reader;

// For "%.*s".
#define TOKEN_TEXT(token) (int)MIN_OF((token).length, 40), (token).start

// tokens.c
_Noreturn void reader_fail(Reader *reader, uint32_t line, const char *format, ...) PRINTF_LIKE(3, 4);
// Fails with "expected WHAT", naming the next token.
_Noreturn void reader_expected(Reader *reader, const char *what);
// Counts one more node towards the limit.
void reader_count(Reader *reader);
Token reader_take(Reader *reader);
bool token_is(Token token, const char *text);
bool token_is_word(Token token);
bool token_is_number(Token token);
// The position of the token among the words, or `count`.
size_t token_find(Token token, const char *const *words, size_t count);
bool reader_accept(Reader *reader, const char *text);
void reader_expect(Reader *reader, const char *text);
// Takes the next token if it is one of the words, and gives its position; else 0.
size_t reader_accept_any(Reader *reader, const char *const *words, size_t count);
Token reader_word(Reader *reader, const char *what);
// Returns false unless all of the text is digits of that base, and fits.
bool digits_value(const char *text, size_t length, unsigned base, uint64_t *value);
// The token as a constant of that type, in the form of scalar_wrap.
uint64_t token_bits(Reader *reader, Token token, Scalar scalar);
uint32_t reader_number(Reader *reader, const char *what, uint32_t low, uint32_t high);
Symbol *symbol_add(Reader *reader, SymbolKind kind, const void *owner, Token name, void *meaning);
const Symbol *symbol_find(const Reader *reader, SymbolKind kind, const void *owner, Token name);

// read_expr.c
const Type *read_type(Reader *reader);
OpId read_op_name(Reader *reader);
// `wanted` gives an array in braces its type; it may be NULL.
Expr *read_expr(Reader *reader, const Type *wanted, unsigned depth);
// A list in parentheses.
ExprList read_operands(Reader *reader, unsigned depth);

// read_stmt.c
// NAME: [qualifiers] TYPE
Var *read_var(Reader *reader, VarList *list, Space space);
void read_body(Reader *reader, Function *function);
