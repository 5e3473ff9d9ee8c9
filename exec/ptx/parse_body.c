// A function's body: scopes, labels, instructions and operands. A name that is not declared may be a label
// further on, so it stays pending until a scope that holds such a label closes.
#include "exec/ptx/parser.h"

enum { MAX_OPERANDS = 256, MAX_OPERAND_DEPTH = 3 };

static bool parse_operand(Parser *parser, PtxOperand *operand, int depth);

static uint32_t register_index(Parser *parser, Symbol *symbol, Span name) {
    if (!symbol->is_used) {
        symbol->is_used = true;
        symbol->index = (uint32_t)parser->function->registers.count;
        LIST_PUSH(parser->arena, &parser->function->registers,
                  (PtxRegister){.name = parser_keep(parser, name), .bits = symbol->bits});
    }
    return symbol->index;
}

static bool parse_named(Parser *parser, PtxOperand *operand) {
    Span word;
    if (!ptx_parse_name(parser, &word))
        return false;
    const char *dot = memchr(word.text, '.', word.length);
    Span name = {word.text, dot ? (size_t)(dot - word.text) : word.length};
    Symbol *symbol = ptx_scope_find(&parser->scopes, name);
    if (symbol && symbol->kind == SYMBOL_REGISTER) {
        operand->kind = PTX_OPERAND_REGISTER;
        operand->index = register_index(parser, symbol, name);
        if (dot)
            operand->selector = parser_keep(parser, (Span){dot + 1, word.length - name.length - 1});
        else if (!operand->is_negated)
            operand->text = parser->function->registers.items[operand->index].name;
    } else if (!symbol || dot) {
        operand->kind = word.length == 1 && word.text[0] == '_' ? PTX_OPERAND_SINK : PTX_OPERAND_NAME;
    } else {
        operand->kind = symbol->variable ? PTX_OPERAND_VARIABLE : PTX_OPERAND_FUNCTION;
        operand->variable = symbol->variable;
        operand->function = symbol->function;
        return !symbol->variable || ptx_parse_offset(parser, &operand->value);
    }
    return true;
}

// Operands between commas, through `close`. Most lists are short, so they are gathered on the stack.
static bool parse_operands(Parser *parser, const char *close, int depth, PtxOperand *into) {
    PtxOperand few[8];
    __typeof__(into->items) list = {few, 0, COUNT_OF(few)};
    while (!parser_accept(parser, close)) {
        PtxOperand item = {0};
        if (list.count == MAX_OPERANDS)
            return ptx_parser_fail(parser, "too many operands");
        if ((list.count > 0 && !ptx_parser_expect(parser, ",")) || !parse_operand(parser, &item, depth))
            return false;
        if (close[0] == ']' && list.count == 0 && !ptx_parse_offset(parser, &into->value))
            return false;
        LIST_PUSH(&parser->scratch, &list, item);
    }
    into->items.items = arena_copy(parser->arena, list.items, list.count, sizeof(PtxOperand));
    into->items.count = into->items.capacity = list.count;
    return true;
}

static bool parse_primary(Parser *parser, PtxOperand *operand, int depth) {
    static const struct {
        char open[2], close[2];
        PtxOperandKind kind;
    } brackets[] = {
        {"[", "]", PTX_OPERAND_ADDRESS}, {"{", "}", PTX_OPERAND_VECTOR}, {"(", ")", PTX_OPERAND_LIST}};
    if (parser->lexer.kind == TOKEN_WORD)
        return parse_named(parser, operand);
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        if (parser_accept(parser, brackets[i].open)) {
            operand->kind = brackets[i].kind;
            return parse_operands(parser, brackets[i].close, depth + 1, operand);
        }
    }
    if (parser_at(parser, "!") || parser_at(parser, "-")) {
        Lexer ahead = parser->lexer;
        ptx_lexer_advance(&ahead);
        if (ahead.kind == TOKEN_WORD) {
            parser->lexer = ahead;
            operand->is_negated = true;
            return parse_named(parser, operand);
        }
    }
    return ptx_parse_literal(parser, operand);
}

static bool parse_operand(Parser *parser, PtxOperand *operand, int depth) {
    const char *start = parser->lexer.token.text;
    if (depth > MAX_OPERAND_DEPTH)
        return ptx_parser_fail(parser, "operands nest too deeply");
    if (!parse_primary(parser, operand, depth))
        return false;
    if (!operand->text)
        operand->text = parser_keep(parser, (Span){start, (size_t)(parser->lexer.previous_end - start)});
    if (!parser_accept(parser, "|"))
        return true;
    PtxOperand *pair = ARENA_ARRAY(parser->arena, PtxOperand, 2);
    pair[0] = *operand;
    if (!parse_operand(parser, &pair[1], depth + 1))
        return false;
    *operand = (PtxOperand){.kind = PTX_OPERAND_PAIR,
                            .text = arena_format(parser->arena, "%s|%s", pair[0].text, pair[1].text),
                            .items = {pair, 2, 2}};
    return true;
}

static bool parse_instruction(Parser *parser, Span opcode, const PtxOperand *guard, const char *start) {
    PtxOperand all = {0};
    if (!parse_operands(parser, ";", 0, &all))
        return false;
    LIST_EACH(operand, &all.items) {
        if (operand->kind == PTX_OPERAND_NAME && operand->text[0] != '%')
            LIST_PUSH(&parser->scratch, &parser->pending,
                      (PendingLabel){.name = {operand->text, strlen(operand->text)}, .operand = operand});
    }
    LIST_PUSH(&parser->scratch, &parser->function->instructions,
              (PtxInstruction){.opcode = parser_keep(parser, opcode),
                               .operands = {all.items.items, all.items.count, all.items.count},
                               .guard = guard,
                               .file = parser->file,
                               .line = parser->line,
                               .begin = (size_t)(start - parser->lexer.start),
                               .end = (size_t)(parser->lexer.previous_end - parser->lexer.start)});
    return true;
}

static bool parse_guarded(Parser *parser, const char *start) {
    PtxOperand *guard = ARENA_NEW(parser->arena, PtxOperand);
    Span opcode;
    if (!parse_operand(parser, guard, 0))
        return false;
    if (guard->kind != PTX_OPERAND_REGISTER)
        return ptx_parser_fail(parser, "a guard that is no register");
    return ptx_parse_name(parser, &opcode) && parse_instruction(parser, opcode, guard, start);
}

static bool parse_branch_targets(Parser *parser, uint32_t list) {
    PtxIndexList *targets = &parser->function->labels.items[list].targets;
    do {
        Span name;
        if (!ptx_parse_name(parser, &name))
            return false;
        LIST_PUSH(&parser->scratch, &parser->pending,
                  (PendingLabel){.name = name, .list = list, .place = (uint32_t)targets->count});
        LIST_PUSH(parser->arena, targets, 0);
    } while (parser_accept(parser, ","));
    return ptx_parser_expect(parser, ";");
}

static bool parse_label(Parser *parser, Span name) {
    PtxFunction *function = parser->function;
    uint32_t index = (uint32_t)function->labels.count;
    if (ptx_scope_find_label(&parser->scopes, name))
        return ptx_parser_fail(parser, "a label defined twice");
    ptx_scope_declare(&parser->scopes, name, SYMBOL_LABEL)->index = index;
    LIST_PUSH(
        parser->arena, &function->labels,
        (PtxLabel){.name = parser_keep(parser, name), .instruction = (uint32_t)function->instructions.count});
    if (parser_accept(parser, ".callprototype") || parser_accept(parser, ".calltargets"))
        return ptx_parser_skip_statement(parser);
    return !parser_accept(parser, ".branchtargets") || parse_branch_targets(parser, index);
}

static bool parse_position(Parser *parser, uint64_t position[3]) {
    return ptx_parse_count(parser, UINT32_MAX, &position[0]) &&
           ptx_parse_count(parser, UINT32_MAX, &position[1]) &&
           ptx_parse_count(parser, UINT32_MAX, &position[2]);
}

// Code inlined from another file, and each line of an inline asm, keep the position of what called for them.
static bool parse_location(Parser *parser) {
    bool is_ignored = parser->lexer.is_in_asm;
    uint64_t position[3];
    if (!parse_position(parser, position))
        return false;
    if (parser_accept(parser, ",")) {
        Span name;
        uint64_t offset = 0;
        uint64_t caller[3];
        if (!ptx_parser_expect(parser, "function_name") || !ptx_parse_name(parser, &name) ||
            !ptx_parse_offset(parser, &offset) || !ptx_parser_expect(parser, ",") ||
            !ptx_parser_expect(parser, "inlined_at") || !parse_position(parser, caller))
            return false;
        is_ignored |= parser->file != 0 && position[0] != parser->file;
    }
    if (!is_ignored) {
        parser->file = (uint32_t)position[0];
        parser->line = (uint32_t)position[1];
    }
    return true;
}

// Resolves what it can of the pending names from `first` on, with the labels of the innermost scope.
static void resolve_labels(Parser *parser, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < parser->pending.count; i++) {
        PendingLabel pending = parser->pending.items[i];
        const Symbol *label = ptx_scope_find_label(&parser->scopes, pending.name);
        if (!label) {
            parser->pending.items[kept++] = pending;
        } else if (pending.operand) {
            pending.operand->kind = PTX_OPERAND_LABEL;
            pending.operand->index = label->index;
        } else {
            parser->function->labels.items[pending.list].targets.items[pending.place] = label->index;
        }
    }
    parser->pending.count = kept;
}

static bool parse_scope(Parser *parser);

static bool parse_statement(Parser *parser) {
    Span first = parser->lexer.token;
    if (parser->lexer.kind == TOKEN_WORD) {
        ptx_lexer_advance(&parser->lexer);
        return parser_accept(parser, ":") ? parse_label(parser, first)
                                          : parse_instruction(parser, first, NULL, first.text);
    }
    if (parser_accept(parser, ".loc"))
        return parse_location(parser);
    if (parser_accept(parser, "@"))
        return parse_guarded(parser, first.text);
    if (parser_accept(parser, "{"))
        return parse_scope(parser);
    if (parser_accept(parser, ".pragma") || parser_at(parser, ";"))
        return ptx_parser_skip_statement(parser);
    if (ptx_parser_at_variable(parser))
        return ptx_parse_variables(parser, false);
    return ptx_parser_fail(parser, "expected a statement");
}

static bool parse_scope(Parser *parser) {
    size_t first_pending = parser->pending.count;
    if (!ptx_scope_open(&parser->scopes))
        return ptx_parser_fail(parser, "scopes nest too deeply");
    while (!parser_accept(parser, "}")) {
        if (!parse_statement(parser))
            return false;
    }
    resolve_labels(parser, first_pending);
    ptx_scope_close(&parser->scopes);
    return true;
}

bool ptx_parse_body(Parser *parser) {
    PtxFunction *function = parser->function;
    parser->file = parser->line = 0;
    parser->pending.count = 0;
    if (!parse_scope(parser))
        return false;
    LIST_EACH(pending, &parser->pending) {
        if (!pending->operand)
            return ptx_parser_fail(parser, "a branch target that is not defined");
    }
    function->instructions.capacity = function->instructions.count;
    function->instructions.items = arena_copy(parser->arena, function->instructions.items,
                                              function->instructions.count, sizeof(PtxInstruction));
    ptx_link_registers(parser->arena, function);
    return true;
}
