// Declarations of registers, variables and parameters, and initial values (PTX ISA 5.4).
#include "exec/ptx/parser.h"
#include "exec/ptx/types.h"

enum { MAX_ALIGNMENT = 1 << 16 };

typedef struct {
    bool is_register;
    PtxSpace space;
    const Type *type;
    uint64_t alignment, vector;
} Specifiers;

static const char *const space_names[PTX_SPACE_COUNT] = {
    [PTX_SPACE_GLOBAL] = ".global", [PTX_SPACE_CONST] = ".const", [PTX_SPACE_SHARED] = ".shared",
    [PTX_SPACE_LOCAL] = ".local",   [PTX_SPACE_PARAM] = ".param",
};

// PTX_SPACE_GENERIC if the token is no state space.
static PtxSpace space_at(const Parser *parser) {
    for (PtxSpace space = PTX_SPACE_GLOBAL; space < PTX_SPACE_COUNT; space++) {
        if (parser_at(parser, space_names[space]))
            return space;
    }
    return PTX_SPACE_GENERIC;
}

bool ptx_parser_at_variable(const Parser *parser) {
    return parser_at(parser, ".reg") || space_at(parser) != PTX_SPACE_GENERIC;
}

// What follows .ptr describes the memory pointed at, and so changes nothing here.
static bool skip_pointee(Parser *parser) {
    uint64_t alignment;
    if (parser_at(parser, ".global") || parser_at(parser, ".shared"))
        ptx_lexer_advance(&parser->lexer);
    return !parser_accept(parser, ".align") || ptx_parse_count(parser, MAX_ALIGNMENT, &alignment);
}

static bool parse_specifier(Parser *parser, Specifiers *specifiers) {
    if (parser_accept(parser, ".align"))
        return ptx_parse_count(parser, MAX_ALIGNMENT, &specifiers->alignment);
    if (parser_accept(parser, ".ptr"))
        return skip_pointee(parser);
    if (parser_accept(parser, ".attribute"))
        return ptx_parser_expect(parser, "(") && ptx_parser_expect(parser, ".managed") &&
               ptx_parser_expect(parser, ")");
    Span token = parser->lexer.token;
    if (!specifiers->is_register && (parser_at(parser, ".v2") || parser_at(parser, ".v4")))
        specifiers->vector = (uint64_t)(token.text[2] - '0');
    else if (!(specifiers->type = ptx_type_find((Span){token.text + 1, token.length - 1})))
        return ptx_parser_fail(parser, "an unknown type");
    ptx_lexer_advance(&parser->lexer);
    return true;
}

static bool parse_specifiers(Parser *parser, Specifiers *specifiers) {
    *specifiers =
        (Specifiers){.is_register = parser_at(parser, ".reg"), .space = space_at(parser), .vector = 1};
    ptx_lexer_advance(&parser->lexer);
    while (parser->lexer.kind == TOKEN_DIRECTIVE) {
        if (!parse_specifier(parser, specifiers))
            return false;
    }
    if (!specifiers->type || (!specifiers->is_register && type_is(specifiers->type, PRED)))
        return ptx_parser_fail(parser, "expected a type");
    if (specifiers->alignment & (specifiers->alignment - 1))
        return ptx_parser_fail(parser, "an alignment that is no power of two");
    return true;
}

static bool parse_register(Parser *parser, const Specifiers *specifiers) {
    Span name;
    uint64_t count = 0;
    if (!parser->function)
        return ptx_parser_fail(parser, "a register outside a function");
    if (!ptx_parse_name(parser, &name))
        return false;
    bool is_range = parser_accept(parser, "<");
    if (is_range && !(ptx_parse_count(parser, UINT32_MAX, &count) && ptx_parser_expect(parser, ">")))
        return false;
    Symbol *symbol =
        ptx_scope_declare(&parser->scopes, name, is_range ? SYMBOL_REGISTER_RANGE : SYMBOL_REGISTER);
    symbol->bits = type_width(specifiers->type);
    symbol->index = (uint32_t)count;
    return true;
}

// An array with an empty first dimension gets size 0.
static PtxVariable *parse_declarator(Parser *parser, const Specifiers *specifiers) {
    Span name;
    if (!ptx_parse_name(parser, &name))
        return NULL;
    PtxVariable *variable = ARENA_NEW(parser->arena, PtxVariable);
    size_t element = type_width(specifiers->type) / 8 * specifiers->vector;
    *variable = (PtxVariable){.name = parser_keep(parser, name),
                              .id = (uint32_t)parser->module->variables.count,
                              .space = specifiers->space,
                              .size = element,
                              .alignment = specifiers->alignment ? specifiers->alignment : element,
                              .owner = parser->function};
    while (parser_accept(parser, "[")) {
        uint64_t length = 0;
        uint64_t limit = PTX_MAX_VARIABLE / MAX_OF(variable->size, 1);
        if (!(parser_at(parser, "]") || ptx_parse_count(parser, limit, &length)) ||
            !ptx_parser_expect(parser, "]"))
            return NULL;
        variable->size *= length;
    }
    LIST_PUSH(parser->arena, &parser->module->variables, variable);
    return variable;
}

// NAME or generic(NAME), with an offset.
static bool parse_address(Parser *parser, PtxRelocation *relocation) {
    relocation->is_generic = parser_accept(parser, "generic");
    if (relocation->is_generic && !ptx_parser_expect(parser, "("))
        return false;
    const Symbol *symbol = ptx_scope_find(&parser->scopes, parser->lexer.token);
    if (!symbol || symbol->kind == SYMBOL_REGISTER)
        return ptx_parser_fail(parser, "expected a variable or a function");
    relocation->variable = symbol->variable;
    relocation->function = symbol->function;
    ptx_lexer_advance(&parser->lexer);
    return (!relocation->is_generic || ptx_parser_expect(parser, ")")) &&
           ptx_parse_offset(parser, &relocation->offset);
}

static bool literal_fits(const PtxOperand *literal, const Type *type) {
    if (literal->kind == PTX_OPERAND_INTEGER)
        return type->fraction_bits == 0;
    return type->bits == (literal->kind == PTX_OPERAND_FLOAT ? 32 : 64);
}

// A number, an address, or one byte of an address: 0xff00(ADDRESS).
static bool parse_element(Parser *parser, PtxVariable *variable, const Type *type) {
    PtxRelocation relocation = {.at = variable->initial.count, .size = type->bits / 8};
    PtxOperand literal = {0};
    bool is_address = parser->lexer.kind == TOKEN_WORD;
    if (!(is_address ? parse_address(parser, &relocation) : ptx_parse_literal(parser, &literal)))
        return false;
    if (type->lanes > 1 || (!is_address && !literal_fits(&literal, type)))
        return ptx_parser_fail(parser, "an initial value of another type");
    if (literal.value != 0 && parser_accept(parser, "(")) {
        is_address = true;
        relocation.shift = (unsigned)__builtin_ctzll(literal.value);
        relocation.size = 1;
        literal.value = 0;
        if (!parse_address(parser, &relocation) || !ptx_parser_expect(parser, ")"))
            return false;
    }
    if (is_address)
        LIST_PUSH(parser->arena, &variable->relocations, relocation);
    for (unsigned shift = 0; shift < type->bits; shift += 8)
        LIST_PUSH(parser->arena, &variable->initial, (uint8_t)(literal.value >> shift));
    return true;
}

// Compilers flatten arrays, so nested braces are refused.
static bool parse_initial_value(Parser *parser, PtxVariable *variable, const Type *type) {
    if (variable->space != PTX_SPACE_GLOBAL && variable->space != PTX_SPACE_CONST)
        return ptx_parser_fail(parser, "an initial value outside global and constant memory");
    bool is_list = parser_accept(parser, "{");
    // LLVM leaves out trailing zeros, which may be all.
    if (is_list && variable->size != 0 && parser_accept(parser, "}"))
        return true;
    do {
        if (!parse_element(parser, variable, type))
            return false;
    } while (is_list && parser_accept(parser, ","));
    if (variable->size == 0)
        variable->size = variable->initial.count;
    if (variable->initial.count > variable->size)
        return ptx_parser_fail(parser, "too many initial values");
    return !is_list || ptx_parser_expect(parser, "}");
}

static bool parse_variable(Parser *parser, const Specifiers *specifiers, bool is_extern) {
    Span name = parser->lexer.token;
    if (!parser->function && (specifiers->space == PTX_SPACE_LOCAL || specifiers->space == PTX_SPACE_PARAM))
        return ptx_parser_fail(parser, "a local variable outside a function");
    PtxVariable *variable = parse_declarator(parser, specifiers);
    if (!variable)
        return false;
    variable->is_extern = is_extern;
    ptx_scope_declare(&parser->scopes, name, SYMBOL_VARIABLE)->variable = variable;
    return !parser_accept(parser, "=") || parse_initial_value(parser, variable, specifiers->type);
}

bool ptx_parse_variables(Parser *parser, bool is_extern) {
    Specifiers specifiers;
    if (!parse_specifiers(parser, &specifiers))
        return false;
    do {
        if (!(specifiers.is_register ? parse_register(parser, &specifiers)
                                     : parse_variable(parser, &specifiers, is_extern)))
            return false;
    } while (parser_accept(parser, ","));
    return ptx_parser_expect(parser, ";");
}

bool ptx_parse_parameters(Parser *parser, PtxVariableList *parameters, bool is_entry) {
    if (parser_accept(parser, ")"))
        return true;
    do {
        Specifiers specifiers;
        if (!parser_at(parser, ".param") && (is_entry || !parser_at(parser, ".reg")))
            return ptx_parser_fail(parser, "expected '.param'");
        PtxVariable *parameter =
            parse_specifiers(parser, &specifiers) ? parse_declarator(parser, &specifiers) : NULL;
        if (!parameter)
            return false;
        parameter->is_register = specifiers.is_register;
        if (parameter->is_register && parameter->size != 4 && parameter->size != 8)
            return ptx_parser_fail(parser, "a register parameter that has neither 32 nor 64 bits");
        LIST_PUSH(parser->arena, parameters, parameter);
    } while (parser_accept(parser, ","));
    return ptx_parser_expect(parser, ")");
}
