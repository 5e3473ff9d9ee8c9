// Reads variables and statements. Statements need no terminator: none can be read as going on with the last.
#include "gen/ops/tensor.h"
#include "gen/text/reader.h"

static const char *const reserved[] = {"var",  "if",      "else",   "while",    "do",     "step",  "switch",
                                       "case", "default", "break",  "continue", "return", "goto",  "label",
                                       "call", "barrier", "global", "atomic",   "warp",   "memcpy"};

Var *read_var(Reader *reader, VarList *list, Space space) {
    Token name = reader_word(reader, "a variable's name");
    if (token_find(name, reserved, COUNT_OF(reserved)) < COUNT_OF(reserved))
        reader_fail(reader, name.line, "'%.*s' is a keyword, and cannot name a variable", TOKEN_TEXT(name));
    if (reader->kernel->var_ids == MAX_VARS)
        reader_fail(reader, name.line, "there are more than %d variables", MAX_VARS);
    Var *var = var_new(reader->kernel, list, NULL, space);
    symbol_add(reader, SYMBOL_VAR, reader->function, name, var);
    reader_expect(reader, ":");
    var->is_volatile = reader_accept(reader, "volatile");
    var->is_reference = reader_accept(reader, "reference");
    var->is_restrict = reader_accept(reader, "restrict");
    if (!symbol_find(reader, SYMBOL_RECORD, NULL, reader->token))
        var->style = (VarStyle)reader_accept_any(reader, ir_var_style_words, VAR_STYLE_COUNT);
    var->type = read_type(reader);
    return var;
}

// A keyword that is not reserved gives way to a variable of its name.
static bool at_variable(const Reader *reader) {
    return symbol_find(reader, SYMBOL_VAR, reader->function, reader->token) ||
           symbol_find(reader, SYMBOL_VAR, NULL, reader->token);
}

// Reads `(first)`, or `(first, second)` if `second` is not NULL.
static void read_pair(Reader *reader, Expr **first, Expr **second) {
    reader_expect(reader, "(");
    *first = read_expr(reader, NULL, 0);
    if (second) {
        reader_expect(reader, ",");
        *second = read_expr(reader, NULL, 0);
    }
    reader_expect(reader, ")");
}

static void read_call(Reader *reader, Stmt *stmt) {
    Token name = reader_word(reader, "a function's name");
    const Symbol *callee = symbol_find(reader, SYMBOL_HELPER, NULL, name);
    if (!callee)
        reader_fail(reader, name.line, "no function '%.*s' is defined before this one", TOKEN_TEXT(name));
    stmt->kind = STMT_CALL;
    stmt->callee = callee->meaning;
    stmt->args = read_operands(reader, 0);
}

// Moves one of the statement's args out of the list.
static Expr *take_operand(Reader *reader, Stmt *stmt, size_t at) {
    if (at >= stmt->args.count)
        reader_fail(reader, reader->token.line, "an operand is missing before this");
    Expr *operand = stmt->args.items[at];
    LIST_REMOVE(&stmt->args, at, 1);
    return operand;
}

static void read_warp(Reader *reader, Stmt *stmt) {
    stmt->kind = STMT_WARP;
    stmt->warp = (WarpKind)token_find(reader->token, ir_warp_words, WARP_KIND_COUNT);
    if (stmt->warp == WARP_KIND_COUNT)
        reader_expected(reader, "a warp operation, such as shuffle or ballot");
    reader_take(reader);
    if (stmt->warp == WARP_REDUCE)
        stmt->op = read_op_name(reader);
    if (stmt->warp <= WARP_SHUFFLE_XOR) {
        reader_expect(reader, "<");
        stmt->width = (uint8_t)reader_number(reader, "a width", 2, WARP_SIZE);
        reader_expect(reader, ">");
    }
    stmt->args = read_operands(reader, 0);
    stmt->value = take_operand(reader, stmt, 0);
}

// What follows `atomic fetch`.
static void read_fetch(Reader *reader, Stmt *stmt) {
    stmt->kind = STMT_FETCH;
    stmt->fetch = (FetchKind)reader_accept_any(reader, ir_fetch_words, FETCH_KIND_COUNT);
    if (stmt->fetch < FETCH_EXCHANGE)
        stmt->op = read_op_name(reader);
    stmt->args = read_operands(reader, 0);
    stmt->value = take_operand(reader, stmt, stmt->args.count > 2 ? 2 : 1);
}

static void read_barrier(Reader *reader, Stmt *stmt) {
    stmt->kind = STMT_BARRIER;
    stmt->fences_global = reader_accept(reader, "global");
    if (stmt->target) {
        stmt->op = read_op_name(reader);
        read_pair(reader, &stmt->value, NULL);
    }
}

static void read_algorithm(Reader *reader, Stmt *stmt) {
    stmt->kind = STMT_BARRIER;
    stmt->algorithm = (GroupAlgorithm)reader_accept_any(reader, ir_algorithm_words, GROUP_ALGORITHM_COUNT);
    if (stmt->algorithm == GROUP_VOTE)
        reader_expected(reader, "a group algorithm, such as reduce or broadcast");
    if (stmt->algorithm < GROUP_BROADCAST)
        stmt->op = read_op_name(reader);
    if (stmt->algorithm == GROUP_BROADCAST) {
        reader_expect(reader, "<");
        stmt->bits = reader_number(reader, "a thread", 0, MAX_BLOCK_THREADS - 1);
        reader_expect(reader, ">");
    }
    read_pair(reader, &stmt->value, NULL);
}

static void read_atomic(Reader *reader, Stmt *stmt) {
    if (reader_accept(reader, "fetch")) {
        read_fetch(reader, stmt);
        return;
    }
    if (stmt->target)
        reader_expected(reader, "'fetch', since only that has a result");
    stmt->by_subgroup = reader_accept(reader, "subgroup");
    stmt->op = read_op_name(reader);
    read_pair(reader, &stmt->target, &stmt->value);
}

static void read_instruction(Reader *reader, Stmt *stmt) {
    Token name = reader_word(reader, "an instruction's name");
    stmt->kind = STMT_INSTRUCTION;
    while (!token_is(name, stmt_instruction(stmt)->spelling.name)) {
        if (++stmt->instruction == INSTRUCTION_COUNT)
            reader_fail(reader, name.line, "unknown instruction '%.*s'", TOKEN_TEXT(name));
    }
    if (reader_accept(reader, "<")) {
        if (!token_is_number(reader->token))
            reader_expected(reader, "its modes");
        stmt->bits = token_bits(reader, reader_take(reader), SCALAR_U32);
        reader_expect(reader, ">");
    }
    stmt->args = read_operands(reader, 0);
}

static void read_right_side(Reader *reader, Stmt *stmt) {
    reader_expect(reader, "=");
    bool is_keyword = !at_variable(reader) && !symbol_find(reader, SYMBOL_RECORD, NULL, reader->token);
    if (is_keyword && reader_accept(reader, "group")) {
        read_algorithm(reader, stmt);
        return;
    }
    if (is_keyword)
        stmt->embedding = (Embedding)reader_accept_any(reader, ir_embedding_words, EMBED_COUNT);
    stmt->by_memcpy = reader_accept(reader, "memcpy");
    if (stmt->by_memcpy)
        read_pair(reader, &stmt->value, NULL);
    else if (!at_variable(reader) && !symbol_find(reader, SYMBOL_RECORD, NULL, reader->token) &&
             reader_accept(reader, "ptx"))
        read_instruction(reader, stmt);
    else if (reader_accept(reader, "call"))
        read_call(reader, stmt);
    else if (reader_accept(reader, "warp"))
        read_warp(reader, stmt);
    else if (reader_accept(reader, "atomic"))
        read_atomic(reader, stmt);
    else if (reader_accept(reader, "barrier"))
        read_barrier(reader, stmt);
    else
        stmt->value = read_expr(reader, stmt->target->type, 0);
}

static void read_block(Reader *reader, Block *block, const Stmt *parent, unsigned depth);
static void read_stmt(Reader *reader, Block *block, const Stmt *parent, unsigned depth);

static void read_if(Reader *reader, Stmt *stmt, unsigned depth) {
    read_pair(reader, &stmt->value, NULL);
    read_block(reader, &stmt->body, stmt, depth + 1);
    if (reader_accept(reader, "else"))
        (token_is(reader->token, "if") ? read_stmt : read_block)(reader, &stmt->other, stmt, depth + 1);
}

static void read_loop(Reader *reader, Stmt *stmt, unsigned depth) {
    if (!stmt->tests_last)
        read_pair(reader, &stmt->value, NULL);
    if (reader_accept(reader, "unroll"))
        stmt->unroll = reader_accept(reader, "full")
                           ? UNROLL_FULL
                           : (uint8_t)reader_number(reader, "'full' or a factor", 1, UNROLL_FULL - 1);
    read_block(reader, &stmt->body, stmt, depth + 1);
    if (stmt->tests_last) {
        reader_expect(reader, "while");
        read_pair(reader, &stmt->value, NULL);
    } else if (reader_accept(reader, "step")) {
        read_block(reader, &stmt->other, stmt, depth + 1);
    }
}

static void read_case(Reader *reader, Stmt *stmt, const Stmt *parent) {
    if (!parent || parent->kind != STMT_SWITCH || !type_is_integer(parent->value->type))
        reader_fail(reader, reader->token.line, "a case is not directly in a switch on an integer");
    if (!token_is_number(reader->token))
        reader_expected(reader, "a number");
    stmt->bits = token_bits(reader, reader_take(reader), parent->value->type->scalar);
}

static uint32_t read_label(Reader *reader) {
    Token token = reader->token;
    uint64_t number;
    if (token.start[0] != 'L' || !digits_value(token.start + 1, token.length - 1, 10, &number) ||
        number > UINT32_MAX)
        reader_expected(reader, "a label, such as L1");
    reader_take(reader);
    return (uint32_t)number;
}

static void read_rest(Reader *reader, Stmt *stmt, const Stmt *parent, unsigned depth) {
    switch (stmt->kind) {
    case STMT_IF: read_if(reader, stmt, depth); break;
    case STMT_LOOP: read_loop(reader, stmt, depth); break;
    case STMT_SWITCH:
        read_pair(reader, &stmt->value, NULL);
        read_block(reader, &stmt->body, stmt, depth + 1);
        break;
    case STMT_CASE:
        if (!stmt->is_default)
            read_case(reader, stmt, parent);
        break;
    case STMT_RETURN:
        if (reader->function->result)
            stmt->value = read_expr(reader, reader->function->result, 0);
        break;
    case STMT_GOTO:
    case STMT_LABEL: stmt->label = read_label(reader); break;
    case STMT_CALL: read_call(reader, stmt); break;
    case STMT_BARRIER: read_barrier(reader, stmt); break;
    case STMT_ATOMIC: read_atomic(reader, stmt); break;
    case STMT_WARP_SYNC:
    case STMT_TRAP:
        if (stmt->kind == STMT_WARP_SYNC)
            reader_expect(reader, "sync");
        if (token_is(reader->token, "("))
            read_pair(reader, &stmt->value, NULL);
        break;
    case STMT_INSTRUCTION: read_instruction(reader, stmt); break;
    case STMT_PRINT: stmt->args = read_operands(reader, 0); break;
    case STMT_ASSIGN:
        stmt->target = stmt->target ? stmt->target : read_expr(reader, NULL, 0);
        read_right_side(reader, stmt);
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_WARP:
    case STMT_FETCH: break;
    }
}

// An assignment, unless a keyword starts the statement.
static Stmt *read_keyword(Reader *reader) {
    static const struct {
        const char *word;
        Stmt stmt;
    } starts[] = {
        {"if", {.kind = STMT_IF}},
        {"while", {.kind = STMT_LOOP}},
        {"do", {.kind = STMT_LOOP, .tests_last = true}},
        {"switch", {.kind = STMT_SWITCH}},
        {"case", {.kind = STMT_CASE}},
        {"default", {.kind = STMT_CASE, .is_default = true}},
        {"break", {.kind = STMT_BREAK}},
        {"continue", {.kind = STMT_CONTINUE}},
        {"return", {.kind = STMT_RETURN}},
        {"goto", {.kind = STMT_GOTO}},
        {"label", {.kind = STMT_LABEL}},
        {"call", {.kind = STMT_CALL}},
        {"barrier", {.kind = STMT_BARRIER}},
        {"atomic", {.kind = STMT_ATOMIC}},
        {"warp", {.kind = STMT_WARP_SYNC}},
        {"trap", {.kind = STMT_TRAP}},
        {"assert", {.kind = STMT_TRAP}},
        {"printf", {.kind = STMT_PRINT}},
        {"ptx", {.kind = STMT_INSTRUCTION}},
    };
    bool is_variable = at_variable(reader);
    for (size_t i = 0; !is_variable && i < COUNT_OF(starts); i++) {
        if (reader_accept(reader, starts[i].word))
            return arena_copy(reader->kernel->arena, &starts[i].stmt, 1, sizeof(Stmt));
    }
    if (!token_is_word(reader->token))
        reader_expected(reader, "a statement or '}'");
    return stmt_new(reader->kernel, STMT_ASSIGN);
}

static uint32_t read_styles(Reader *reader) {
    uint32_t styles = 0;
    while (reader_accept(reader, "@")) {
        Token word = reader_word(reader, "a style");
        size_t style = token_find(word, ir_style_words, STYLE_COUNT);
        if (style == STYLE_COUNT)
            reader_fail(reader, word.line, "there is no style '%.*s'", TOKEN_TEXT(word));
        styles |= 1u << style;
    }
    return styles;
}

static void read_stmt(Reader *reader, Block *block, const Stmt *parent, unsigned depth) {
    uint32_t line = reader->token.line;
    if (depth >= MAX_STMT_DEPTH)
        reader_fail(reader, line, "statements nest more than %d deep", MAX_STMT_DEPTH);
    uint32_t styles = read_styles(reader);
    Var *declared =
        reader_accept(reader, "var") ? read_var(reader, &reader->function->locals, SPACE_PRIVATE) : NULL;
    if (declared && !token_is(reader->token, "="))
        return;
    Stmt *stmt = declared ? stmt_assign(reader->kernel, expr_var(reader->kernel, declared), NULL)
                          : read_keyword(reader);
    stmt->styles = styles;
    reader_count(reader);
    block_add(reader->kernel, block, stmt);
    LIST_PUSH(&reader->scratch, &reader->places, (StmtPlace){stmt, line});
    read_rest(reader, stmt, parent, depth);
}

static void read_block(Reader *reader, Block *block, const Stmt *parent, unsigned depth) {
    reader_expect(reader, "{");
    while (!reader_accept(reader, "}"))
        read_stmt(reader, block, parent, depth);
}

void read_body(Reader *reader, Function *function) {
    reader->function = function;
    read_block(reader, &function->body, NULL, 0);
    reader->function = NULL;
}
