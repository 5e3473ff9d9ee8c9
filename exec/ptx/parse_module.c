// A module's directives, and the heads of its functions (PTX ISA 11).
#include "exec/ptx/parser.h"
#include "util/text.h"

#include <stdlib.h>

static bool parse_version(Parser *parser) {
    if (!ptx_parser_expect(parser, ".version"))
        return false;
    PtxOperand number = {0};
    parser->module->version = parser_keep(parser, parser->lexer.token);
    return ptx_parse_literal(parser, &number);
}

static bool parse_target(Parser *parser) {
    do {
        Span span;
        if (!ptx_parse_name(parser, &span))
            return false;
        const char *name = parser_keep(parser, span);
        if (text_starts_with(name, "sm_"))
            parser->module->target = (unsigned)strtoul(name + strlen("sm_"), NULL, 10);
    } while (parser_accept(parser, ","));
    return true;
}

static bool parse_file(Parser *parser) {
    uint64_t number;
    if (!ptx_parse_count(parser, UINT32_MAX, &number))
        return false;
    Span quoted = parser->lexer.token;
    if (parser->lexer.kind != TOKEN_STRING)
        return ptx_parser_fail(parser, "expected a path");
    LIST_PUSH(parser->arena, &parser->module->files,
              (PtxFile){(uint32_t)number, parser_keep(parser, (Span){quoted.text + 1, quoted.length - 2})});
    ptx_lexer_advance(&parser->lexer);
    // A time stamp and a size may follow.
    while (parser_accept(parser, ",")) {
        if (!ptx_parse_count(parser, UINT64_MAX, &number))
            return false;
    }
    return true;
}

// Hints such as .maxntid 64, 1, 1 and .noreturn.
static bool skip_hints(Parser *parser) {
    while (parser->lexer.kind == TOKEN_DIRECTIVE || parser->lexer.kind == TOKEN_NUMBER ||
           parser_at(parser, ",")) {
        if (!parser_accept(parser, ".pragma"))
            ptx_lexer_advance(&parser->lexer);
        else if (!ptx_parser_skip_statement(parser))
            return false;
    }
    return true;
}

static PtxFunction *declare_function(Parser *parser, Span name) {
    const Symbol *earlier = ptx_scope_find(&parser->scopes, name);
    if (earlier && earlier->function)
        return earlier->function;
    PtxFunction *function = ARENA_NEW(parser->arena, PtxFunction);
    function->name = parser_keep(parser, name);
    function->id = (uint32_t)parser->module->functions.count;
    LIST_PUSH(parser->arena, &parser->module->functions, function);
    ptx_scope_declare(&parser->scopes, name, SYMBOL_FUNCTION)->function = function;
    return function;
}

static void adopt_parameters(Parser *parser, const PtxVariableList *parameters) {
    LIST_EACH(each, parameters) {
        PtxVariable *parameter = *each;
        parameter->owner = parser->function;
        Span name = {parameter->name, strlen(parameter->name)};
        if (!parameter->is_register) {
            ptx_scope_declare(&parser->scopes, name, SYMBOL_VARIABLE)->variable = parameter;
            continue;
        }
        Symbol *symbol = ptx_scope_declare(&parser->scopes, name, SYMBOL_REGISTER);
        symbol->is_used = true;
        symbol->index = parameter->reg = (uint32_t)parser->function->registers.count;
        LIST_PUSH(parser->arena, &parser->function->registers,
                  (PtxRegister){parameter->name, 8 * (unsigned)parameter->size, .is_formal = true});
    }
}

static bool parse_function(Parser *parser, bool is_entry) {
    PtxVariableList results = {0};
    PtxVariableList parameters = {0};
    Span name;
    if ((parser_accept(parser, "(") && !ptx_parse_parameters(parser, &results, is_entry)) ||
        !ptx_parse_name(parser, &name) ||
        (parser_accept(parser, "(") && !ptx_parse_parameters(parser, &parameters, is_entry)) ||
        !skip_hints(parser))
        return false;
    PtxFunction *function = declare_function(parser, name);
    if (function->is_defined)
        return parser_accept(parser, ";") || ptx_parser_fail(parser, "a function defined twice");
    function->is_entry = is_entry;
    function->parameters = parameters;
    function->results = results;
    if (parser_accept(parser, ";"))
        return true;
    function->is_defined = true;
    parser->function = function;
    REQUIRE(ptx_scope_open(&parser->scopes));
    adopt_parameters(parser, &results);
    adopt_parameters(parser, &parameters);
    if (!ptx_parser_expect(parser, "{") || !ptx_parse_body(parser))
        return false;
    ptx_scope_close(&parser->scopes);
    parser->function = NULL;
    return true;
}

static bool parse_directive(Parser *parser) {
    if (parser_accept(parser, ".target"))
        return parse_target(parser);
    if (parser_accept(parser, ".address_size"))
        return ptx_parser_expect(parser, "64");
    if (parser_accept(parser, ".file"))
        return parse_file(parser);
    if (parser_accept(parser, ".pragma"))
        return ptx_parser_skip_statement(parser);
    if (parser_accept(parser, ".section")) {
        ptx_lexer_skip_to(&parser->lexer, '}');
        return ptx_parser_expect(parser, "}");
    }
    bool is_extern = parser_at(parser, ".extern");
    if (is_extern || parser_at(parser, ".visible") || parser_at(parser, ".weak") ||
        parser_at(parser, ".common"))
        ptx_lexer_advance(&parser->lexer);
    if (parser_accept(parser, ".entry"))
        return parse_function(parser, true);
    if (parser_accept(parser, ".func"))
        return parse_function(parser, false);
    if (ptx_parser_at_variable(parser))
        return ptx_parse_variables(parser, is_extern);
    return ptx_parser_fail(parser, "an unknown directive");
}

const PtxModule *ptx_parse(Arena *arena, const char *text, size_t length, Error *error) {
    if (length > PTX_MAX_TEXT) {
        error_set(error, "the PTX is longer than %d MiB", PTX_MAX_TEXT >> 20);
        return NULL;
    }
    Parser parser = {.arena = arena,
                     .error = error,
                     .lexer = ptx_lexer_start(length ? text : "", length),
                     .module = ARENA_NEW(arena, PtxModule)};
    parser.scopes.arena = &parser.scratch;
    bool is_good = parse_version(&parser);
    while (is_good && parser.lexer.kind != TOKEN_END)
        is_good = parse_directive(&parser);
    arena_free(&parser.scratch);
    return is_good ? parser.module : NULL;
}
