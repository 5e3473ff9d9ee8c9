// What the parts of the parser share. It descends recursively, and stops at the first error.
#pragma once

#include "exec/ptx/scopes.h"

// A name that may be a label further on.
typedef struct {
    Span name;
    PtxOperand *operand;  // it is this operand,
    uint32_t list, place; // or else this entry of this label's targets
} PendingLabel;

typedef struct {
    Arena *arena;  // for the module
    Arena scratch; // freed after parsing
    Error *error;
    Lexer lexer;
    Scopes scopes;
    PtxModule *module;
    PtxFunction *function; // being parsed, or NULL
    LIST_OF(PendingLabel) pending;
    uint32_t file, line;
} Parser;

// Returns false.
bool ptx_parser_fail(Parser *parser, const char *problem);
bool ptx_parser_expect(Parser *parser, const char *text);
bool ptx_parse_name(Parser *parser, Span *name);
// A number with an optional minus; sets the kind and the value.
bool ptx_parse_literal(Parser *parser, PtxOperand *literal);
// An integer from 0 to `limit`.
bool ptx_parse_count(Parser *parser, uint64_t limit, uint64_t *count);
// Any number of +N and -N, added to `offset`.
bool ptx_parse_offset(Parser *parser, uint64_t *offset);
// Through the next semicolon.
bool ptx_parser_skip_statement(Parser *parser);

bool ptx_parser_at_variable(const Parser *parser);
// From the state space through the semicolon.
bool ptx_parse_variables(Parser *parser, bool is_extern);
// From after the opening parenthesis through the closing one. They are not yet in scope.
bool ptx_parse_parameters(Parser *parser, PtxVariableList *parameters, bool is_entry);
// From after the opening brace of `parser->function`.
bool ptx_parse_body(Parser *parser);

static inline bool parser_at(const Parser *parser, const char *text) {
    Span token = parser->lexer.token;
    return token.length == strlen(text) && memcmp(token.text, text, strlen(text)) == 0;
}

static inline bool parser_accept(Parser *parser, const char *text) {
    if (!parser_at(parser, text))
        return false;
    ptx_lexer_advance(&parser->lexer);
    return true;
}

static inline char *parser_keep(Parser *parser, Span span) {
    return arena_strndup(parser->arena, span.text, span.length);
}
