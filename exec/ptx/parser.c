// The parser's smallest pieces: errors, names and numbers.
#include "exec/ptx/parser.h"

#include <errno.h>
#include <stdlib.h>

bool ptx_parser_fail(Parser *parser, const char *problem) {
    Span token = parser->lexer.token;
    char shown[33] = {0};
    for (size_t i = 0; i < token.length && i + 1 < sizeof shown; i++)
        shown[i] = (char)(token.text[i] >= ' ' && token.text[i] <= '~' ? token.text[i] : '?');
    size_t line = ptx_lexer_line(&parser->lexer);
    if (parser->lexer.kind == TOKEN_END)
        return FAIL(parser->error, "PTX line %zu: %s at the end of the text", line, problem);
    return FAIL(parser->error, "PTX line %zu: %s at '%s'", line, problem, shown);
}

bool ptx_parser_expect(Parser *parser, const char *text) {
    return parser_accept(parser, text) ||
           ptx_parser_fail(parser, arena_format(&parser->scratch, "expected '%s'", text));
}

bool ptx_parse_name(Parser *parser, Span *name) {
    *name = parser->lexer.token;
    if (parser->lexer.kind != TOKEN_WORD)
        return ptx_parser_fail(parser, "expected a name");
    ptx_lexer_advance(&parser->lexer);
    return true;
}

static bool read_digits(const char *text, int base, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, base);
    return errno == 0 && end != text && (*end == '\0' || strcmp(end, "U") == 0);
}

// PTX ISA 4.5: 0f and 0d give a float's bits, and a decimal fraction is a double.
static bool read_number(Span token, PtxOperand *literal) {
    char text[80] = {0};
    if (token.length >= sizeof text)
        return false;
    memcpy(text, token.text, token.length);
    int prefix = text[0] == '0' ? text[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        literal->kind = prefix == 'f' ? PTX_OPERAND_FLOAT : PTX_OPERAND_DOUBLE;
        return token.length == (prefix == 'f' ? 10 : 18) && read_digits(text + 2, 16, &literal->value);
    }
    if (strchr(text, '.')) {
        char *end;
        double real = strtod(text, &end);
        literal->kind = PTX_OPERAND_DOUBLE;
        memcpy(&literal->value, &real, sizeof real);
        return *end == '\0';
    }
    literal->kind = PTX_OPERAND_INTEGER;
    return prefix == 'b' ? read_digits(text + 2, 2, &literal->value) : read_digits(text, 0, &literal->value);
}

bool ptx_parse_literal(Parser *parser, PtxOperand *literal) {
    bool is_negative = parser_accept(parser, "-");
    if (parser->lexer.kind != TOKEN_NUMBER || !read_number(parser->lexer.token, literal))
        return ptx_parser_fail(parser, "expected a number");
    if (is_negative && literal->kind == PTX_OPERAND_INTEGER)
        literal->value = -literal->value;
    else if (is_negative)
        literal->value ^= UINT64_C(1) << (literal->kind == PTX_OPERAND_FLOAT ? 31 : 63);
    ptx_lexer_advance(&parser->lexer);
    return true;
}

bool ptx_parse_count(Parser *parser, uint64_t limit, uint64_t *count) {
    PtxOperand literal = {0};
    if (parser->lexer.kind != TOKEN_NUMBER || !read_number(parser->lexer.token, &literal) ||
        literal.kind != PTX_OPERAND_INTEGER)
        return ptx_parser_fail(parser, "expected an integer");
    if (literal.value > limit)
        return ptx_parser_fail(parser, "too large a number");
    *count = literal.value;
    ptx_lexer_advance(&parser->lexer);
    return true;
}

bool ptx_parse_offset(Parser *parser, uint64_t *offset) {
    while (parser_accept(parser, "+") || parser_at(parser, "-")) {
        PtxOperand literal = {0};
        if (!ptx_parse_literal(parser, &literal))
            return false;
        if (literal.kind != PTX_OPERAND_INTEGER)
            return ptx_parser_fail(parser, "an offset that is no integer");
        *offset += literal.value;
    }
    return true;
}

bool ptx_parser_skip_statement(Parser *parser) {
    while (parser->lexer.kind != TOKEN_END && !parser_at(parser, ";"))
        ptx_lexer_advance(&parser->lexer);
    return ptx_parser_expect(parser, ";");
}
