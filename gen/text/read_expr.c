// Reads types and expressions.
#include "gen/text/reader.h"

static const Type *named_type(Reader *reader, Token name) {
    const Symbol *record = symbol_find(reader, SYMBOL_RECORD, NULL, name);
    if (record)
        return record->meaning;
    const char *times = memchr(name.start, 'x', name.length);
    Token stem = {.start = name.start, .length = times ? (size_t)(times - name.start) : name.length};
    uint64_t lanes = 1;
    bool has_shape =
        !times || (digits_value(times + 1, name.length - stem.length - 1, 10, &lanes) && lanes > 1);
    for (Scalar scalar = 0; has_shape && lanes <= MAX_LANES && scalar < SCALAR_COUNT; scalar++) {
        if (token_is(stem, scalar_name(scalar)) && type_vector(scalar, (uint32_t)lanes))
            return type_vector(scalar, (uint32_t)lanes);
    }
    reader_fail(reader, name.line, "unknown type '%.*s'", TOKEN_TEXT(name));
}

static const Type *read_dimensions(Reader *reader, const Type *leaf, unsigned depth) {
    if (!reader_accept(reader, "["))
        return leaf;
    if (depth == MAX_TYPE_DEPTH)
        reader_fail(reader, reader->token.line, "an array has more than %d dimensions", MAX_TYPE_DEPTH);
    uint32_t count = reader_number(reader, "an array's length", 1, MAX_TYPE_BYTES);
    reader_expect(reader, "]");
    return type_array(reader->kernel->arena, read_dimensions(reader, leaf, depth + 1), count);
}

const Type *read_type(Reader *reader) {
    if (!reader_accept(reader, "*"))
        return read_dimensions(reader, named_type(reader, reader_word(reader, "a type")), 0);
    bool is_const = reader_accept(reader, "const");
    Space space = (Space)reader_accept_any(reader, ir_space_words, COUNT_OF(ir_space_words));
    return type_pointer(reader->kernel->arena, named_type(reader, reader_word(reader, "a type")), space,
                        is_const);
}

static OpId op_named(Reader *reader, Token name) {
    for (OpId op = 0; op < OP_COUNT; op++) {
        if (token_is(name, op_info(op)->name))
            return op;
    }
    reader_fail(reader, name.line, "unknown operation '%.*s'", TOKEN_TEXT(name));
}

OpId read_op_name(Reader *reader) {
    return op_named(reader, reader_word(reader, "an operation"));
}

// The items up to `close`. They are the parts of `whole`, if that is not NULL.
static ExprList read_items(Reader *reader, const char *close, const Type *whole, unsigned depth) {
    ExprList items = {0};
    while (!reader_accept(reader, close)) {
        if (items.count && !reader_accept(reader, ","))
            reader_expected(reader, arena_format(&reader->scratch, "',' or '%s'", close));
        const Type *wanted =
            whole && items.count < type_part_count(whole) ? type_part(whole, items.count) : NULL;
        LIST_PUSH(reader->kernel->arena, &items, read_expr(reader, wanted, depth + 1));
    }
    return items;
}

ExprList read_operands(Reader *reader, unsigned depth) {
    reader_expect(reader, "(");
    return read_items(reader, ")", NULL, depth);
}

static ExprList read_exactly(Reader *reader, Token name, size_t count, unsigned depth) {
    ExprList operands = read_operands(reader, depth);
    if (operands.count != count)
        reader_fail(reader, name.line, "%.*s takes %zu operands, not %zu", TOKEN_TEXT(name), count,
                    operands.count);
    return operands;
}

static const Type *read_chosen_type(Reader *reader) {
    reader_expect(reader, "<");
    const Type *type = read_type(reader);
    reader_expect(reader, ">");
    return type;
}

static uint8_t read_spelling(Reader *reader, const OpInfo *info) {
    Token name = reader_word(reader, "a spelling");
    for (size_t i = 0; i < info->spelling_count; i++) {
        if (token_is(name, info->spellings[i].name))
            return (uint8_t)i;
    }
    reader_fail(reader, name.line, "%s has no spelling '%.*s'", info->name, TOKEN_TEXT(name));
}

static Expr *read_operation(Reader *reader, Token name, unsigned depth) {
    Expr operation = {.kind = EXPR_OP, .op = op_named(reader, name), .guarded = reader_accept(reader, "!")};
    const OpInfo *info = op_info(operation.op);
    operation.spelling = reader_accept(reader, "@") ? read_spelling(reader, info) : 0;
    operation.type = info->result == 'A' || info->result == 'B' ? read_chosen_type(reader) : NULL;
    operation.args = read_exactly(reader, name, op_arity(operation.op), depth);
    const Type *t = expr_operand_type(&operation);
    if (!operation.type && type_is_number(t))
        operation.type = op_letter_type(info->result, t);
    if (!operation.type)
        reader_fail(reader, name.line, "%s does not exist for these operand types", info->name);
    return arena_copy(reader->kernel->arena, &operation, 1, sizeof operation);
}

static Expr *read_call_like(Reader *reader, Token name, unsigned depth) {
    Kernel *kernel = reader->kernel;
    if (token_is(name, "address") || token_is(name, "const_address"))
        return expr_address(kernel, read_exactly(reader, name, 1, depth).items[0], name.start[0] == 'c');
    if (token_is(name, "texture"))
        return expr_wrap(kernel, EXPR_TEXTURE, type_scalar(SCALAR_U32),
                         read_exactly(reader, name, 1, depth).items[0]);
    if (!token_is(name, "span") && !token_is(name, "view"))
        return read_operation(reader, name, depth);
    const Type *type = read_chosen_type(reader);
    return expr_wrap(kernel, name.start[0] == 's' ? EXPR_SPAN : EXPR_VIEW, type,
                     read_exactly(reader, name, 1, depth).items[0]);
}

static Expr *read_build(Reader *reader, const Type *type, unsigned depth) {
    Expr *build = expr_new(reader->kernel, EXPR_BUILD, type);
    reader_expect(reader, "{");
    build->args = read_items(reader, "}", type, depth);
    return build;
}

static Expr *read_constant(Reader *reader) {
    Token number = reader_take(reader);
    const Type *type = reader_accept(reader, ":") ? named_type(reader, reader_word(reader, "a type"))
                                                  : type_scalar(SCALAR_U32);
    if (type->kind != TYPE_SCALAR)
        reader_fail(reader, number.line, "a constant's type must be a scalar");
    return expr_const(reader->kernel, type, token_bits(reader, number, type->scalar));
}

static Expr *read_primary(Reader *reader, const Type *wanted, unsigned depth) {
    if (token_is_number(reader->token))
        return read_constant(reader);
    if (wanted && token_is(reader->token, "{"))
        return read_build(reader, wanted, depth);
    if (reader_accept(reader, "$")) {
        size_t query = token_find(reader->token, ir_thread_words, THREAD_QUERY_COUNT);
        if (query == THREAD_QUERY_COUNT)
            reader_expected(reader, "a thread id, such as global, local or group_x");
        reader_take(reader);
        return expr_thread(reader->kernel, (ThreadQuery)query);
    }
    Token name = reader_word(reader, "an expression");
    if (token_is(reader->token, "{"))
        return read_build(reader, named_type(reader, name), depth);
    const Symbol *var = symbol_find(reader, SYMBOL_VAR, reader->function, name);
    var = var ? var : symbol_find(reader, SYMBOL_VAR, NULL, name);
    // After a variable and a space, `@` starts the next statement's style.
    bool ends_here = var && token_is(reader->token, "@") && reader->token.start != name.start + name.length;
    if (reader->token.length && strchr("(!@<", reader->token.start[0]) && !ends_here)
        return read_call_like(reader, name, depth);
    if (!var)
        reader_fail(reader, name.line, "unknown variable '%.*s'", TOKEN_TEXT(name));
    return expr_var(reader->kernel, var->meaning);
}

static Expr *select_lanes(Reader *reader, Expr *vector, Token name) {
    bool is_numbered = name.start[0] == 's';
    const char *letters = is_numbered ? "0123456789abcdef" : "xyzw";
    size_t count = name.length - is_numbered;
    const Type *type = count <= MAX_LANES ? type_vector(vector->type->scalar, (uint32_t)count) : NULL;
    uint8_t lanes[MAX_LANES] = {0};
    for (size_t i = 0; type && i < count; i++) {
        lanes[i] = (uint8_t)strcspn(letters, (char[]){name.start[is_numbered + i], '\0'});
        if (!letters[lanes[i]] || lanes[i] >= vector->type->count)
            type = NULL;
    }
    if (!type)
        reader_fail(reader, name.line, "'%.*s' does not name 1, 2, 3, 4, 8 or 16 of the vector's %u lanes",
                    TOKEN_TEXT(name), vector->type->count);
    if (count == 1)
        return expr_part(reader->kernel, vector, lanes[0]);
    Expr *swizzle = expr_wrap(reader->kernel, EXPR_SWIZZLE, type, vector);
    memcpy(swizzle->lanes, lanes, sizeof lanes);
    return swizzle;
}

static Expr *read_selection(Reader *reader, Expr *whole) {
    Token name = reader_word(reader, "a field or lanes");
    if (whole->type->kind == TYPE_VECTOR)
        return select_lanes(reader, whole, name);
    const Symbol *field = symbol_find(reader, SYMBOL_FIELD, whole->type, name);
    if (!field)
        reader_fail(reader, name.line, "there is no field '%.*s'%s", TOKEN_TEXT(name),
                    whole->type->kind == TYPE_POINTER ? " in a pointer: index it first, as in p[0]"
                                                      : " here");
    return expr_part(reader->kernel, whole, field->position);
}

Expr *read_expr(Reader *reader, const Type *wanted, unsigned depth) {
    for (Expr *expr = NULL;; depth++) {
        uint32_t line = reader->token.line;
        if (depth > 2 * MAX_EXPR_DEPTH)
            reader_fail(reader, line, "an expression nests more than %d deep", MAX_EXPR_DEPTH);
        if (!expr) {
            expr = read_primary(reader, wanted, depth);
        } else if (reader_accept(reader, ".")) {
            expr = read_selection(reader, expr);
        } else if (reader_accept(reader, "[")) {
            if (!expr->type->element)
                reader_fail(reader, line, "only an array or a pointer can be indexed");
            expr = expr_index(reader->kernel, expr, read_expr(reader, NULL, depth));
            reader_expect(reader, "]");
        } else {
            return expr;
        }
        reader_count(reader);
    }
}
