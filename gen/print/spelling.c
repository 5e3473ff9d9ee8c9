// Operations: fills in the templates of the operation table, whose syntax is in gen/ops/ops.h.
//
// An operand's parentheses follow from the operators beside it in the template. Binary operators have a space
// on both sides there, and unary ones have none after them.
#include "gen/print/printer.h"

#include "util/text.h"

// One use of a spelling, on scalars or on whole vectors.
typedef struct {
    const Expr *operation;
    const Spelling *spelling;
    const Type *t, *result;
    Code operands[MAX_OPERANDS];
} Use;

static const struct {
    const char *symbol;
    Binding binding;
    bool has_compound;
} operators[] = {
    {"*", BINDS_MULTIPLY, true},     {"/", BINDS_MULTIPLY, true},     {"%", BINDS_MULTIPLY, true},
    {"+", BINDS_ADD, true},          {"-", BINDS_ADD, true},          {"<<", BINDS_SHIFT, true},
    {">>", BINDS_SHIFT, true},       {"&", BINDS_AND, true},          {"^", BINDS_XOR, true},
    {"|", BINDS_OR, true},           {"<", BINDS_COMPARE, false},     {"<=", BINDS_COMPARE, false},
    {">", BINDS_COMPARE, false},     {">=", BINDS_COMPARE, false},    {"==", BINDS_COMPARE, false},
    {"!=", BINDS_COMPARE, false},    {"&&", BINDS_LOGIC_AND, false},  {"||", BINDS_LOGIC_OR, false},
    {"?", BINDS_CONDITIONAL, false}, {":", BINDS_CONDITIONAL, false},
};

// The row of the binary operator that stands between the space at `at` and the next, or -1.
static int operator_after(const char *at) {
    if (*at != ' ')
        return -1;
    size_t length = strcspn(at + 1, " ");
    for (size_t i = 0; length <= 2 && i < COUNT_OF(operators); i++) {
        if (strlen(operators[i].symbol) == length && memcmp(at + 1, operators[i].symbol, length) == 0)
            return (int)i;
    }
    return -1;
}

static Binding binding_after(const char *at) {
    int row = operator_after(at);
    return row < 0 ? BINDS_NOTHING : operators[row].binding;
}

static Binding binding_before(const char *text, const char *at) {
    if (at == text || at[-1] == '(')
        return BINDS_NOTHING;
    if (at[-1] != ' ')
        return BINDS_UNARY;
    for (at--; at > text && at[-1] != ' ';)
        at--;
    return at == text ? BINDS_NOTHING : binding_after(at - 1);
}

static Binding template_binding(const char *text) {
    Binding loosest = strchr("-~!(", text[0]) ? BINDS_UNARY : BINDS_POSTFIX;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        Binding binding = depth ? BINDS_NOTHING : binding_after(at);
        if (binding != BINDS_NOTHING && binding > loosest)
            loosest = binding;
    }
    return loosest;
}

static const Type *letter_type(const Use *use, char letter) {
    return letter == 'R' ? use->result : op_letter_type(letter, use->t);
}

static bool is_operand(const char *at) {
    return at[0] == '$' && at[1] >= 'a' && at[1] < 'a' + MAX_OPERANDS;
}

enum { CAST_LENGTH = sizeof "($W)" - 1, OPERAND_LENGTH = sizeof "$a" - 1 };

static bool is_cast_operand(const char *at) {
    return at[0] == '(' && at[1] == '$' && at[2] && strchr("TRUSWD", at[2]) && at[3] == ')' &&
           is_operand(at + CAST_LENGTH);
}

// Moves `*at` past an operand and its cast, if it has one.
static Code take_operand(Printer *printer, const Use *use, const char **at) {
    const Type *to = is_cast_operand(*at) ? letter_type(use, (*at)[2]) : NULL;
    *at += (to ? CAST_LENGTH : 0) + OPERAND_LENGTH;
    Code code = use->operands[(*at)[-1] - 'a'];
    if (to)
        return code_convert(printer, code, to);
    return use->spelling->form == FORM_CALL ? code_exact(printer, code) : code_wrapped(printer, code);
}

static const char *asm_type(Printer *printer, Scalar scalar) {
    return FORMAT(printer, "%c%u",
                  scalar_is_float(scalar)    ? 'f'
                  : scalar_is_signed(scalar) ? 's'
                                             : 'u',
                  scalar_bits(scalar));
}

// Moves `*at` past a $ name that is no operand.
static const char *take_name(Printer *printer, const Use *use, const char **at) {
    static const char *const limits[] = {"$MIN", "$MAX", "$RMIN", "$RMAX"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        if (text_starts_with(*at, limits[i])) {
            const Type *type = i < 2 ? use->t : use->result;
            *at += strlen(limits[i]);
            return code_literal(printer, type, i % 2 ? scalar_max(type->scalar) : scalar_min(type->scalar))
                .text;
        }
    }
    char letter = (*at)[1];
    unsigned bits = scalar_bits(use->t->scalar);
    *at += 2;
    switch (letter) {
    case 'N': return FORMAT(printer, "%u", bits);
    case 'M': return FORMAT(printer, "%u", bits - 1);
    case 'P': return asm_type(printer, use->t->scalar);
    case 'Q': return asm_type(printer, use->result->scalar);
    case 'B': return FORMAT(printer, "b%u", bits);
    case 'Z': return FORMAT(printer, "b%u", scalar_bits(use->result->scalar));
    case 'F': return use->t->scalar == SCALAR_F32 ? "f" : "";
    default: return type_text(printer, letter_type(use, letter));
    }
}

static const char *expand(Printer *printer, const Use *use) {
    const char *text = spelling_with_modes(printer->arena, use->spelling, expr_modes(use->operation));
    Buffer filled = {0};
    for (const char *at = text; *at;) {
        if (is_operand(at) || is_cast_operand(at)) {
            const char *start = at;
            Code code = take_operand(printer, use, &at);
            Binding before = binding_before(text, start), after = binding_after(at);
            if (start > text && start[-1] == '-' && code.text[0] == '-')
                before = BINDS_POSTFIX;
            buffer_puts(&filled, code_within(printer, code, MIN_OF(before, after), after < before));
        } else if (*at == '$') {
            buffer_puts(&filled, take_name(printer, use, &at));
        } else {
            buffer_putc(&filled, *at++);
        }
    }
    const char *result = arena_strdup(printer->arena, buffer_text(&filled));
    buffer_free(&filled);
    return result;
}

// Whether the op, done on promoted operands, always gives a value of the narrow type.
static bool keeps_range(OpId op, Scalar scalar) {
    switch (op) {
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHR:
    case OP_REM:
    case OP_SELECT:
    case OP_PICK:
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP: return true;
    case OP_DIV: return !scalar_is_signed(scalar);
    case OP_NOT: return scalar_is_signed(scalar);
    default: return false;
    }
}

// A literal needs no suffix as a shift count, or where C converts it to the type of the operand beside it.
static void drop_suffixes(Printer *printer, Use *use) {
    const OpInfo *info = op_info(use->operation->op);
    size_t arity = strlen(info->operands);
    bool has_typed = false;
    for (size_t i = 0; i < arity; i++)
        has_typed |= info->operands[i] == 'T' && !use->operands[i].is_literal;
    for (size_t i = 0; i < arity; i++) {
        if (info->flags & OP_TAKES_COUNT ? i == arity - 1 : has_typed && info->operands[i] == 'T')
            use->operands[i] = code_bare(printer, use->operands[i]);
    }
}

static Code inline_code(Printer *printer, Use *use) {
    const Spelling *spelling = use->spelling;
    const char *text = spelling->text;
    if (is_cast_operand(text) && !text[CAST_LENGTH + OPERAND_LENGTH])
        return take_operand(printer, use, &text);
    if (spelling->form == FORM_OPERATOR)
        drop_suffixes(printer, use);
    Code code = code_of(expand(printer, use), template_binding(text), use->result);
    code.is_narrow = code.binding == BINDS_COMPARE || code.binding == BINDS_LOGIC_AND ||
                     code.binding == BINDS_LOGIC_OR || *text == '!' ||
                     (code.binding == BINDS_CONDITIONAL && use->result->scalar <= SCALAR_I32);
    if (spelling->yields && use->t->kind == TYPE_SCALAR) {
        code.c_type = letter_type(use, spelling->yields);
        code.is_wrapped = code.c_type == code.type ||
                          (spelling->yields == 'P' && keeps_range(use->operation->op, use->result->scalar));
    }
    return code;
}

const char *asm_operand(Printer *printer, const char *mode, Code code) {
    Scalar scalar = code.type->scalar;
    unsigned bits = scalar_bits(scalar);
    char constraint = printer->dialect->asm_constraints[scalar_is_float(scalar) ? 2 + bits / 32 : bits / 32];
    return FORMAT(printer, "\"%s%c\"(%s)", mode, constraint, code.text);
}

static const char *asm_body(Printer *printer, const Use *use) {
    const char *letters = op_info(use->operation->op)->operands;
    StringList inputs = {0};
    for (size_t i = 0; letters[i]; i++) {
        if (!op_is_immediate(use->operation->op, i))
            LIST_PUSH(printer->arena, &inputs, asm_operand(printer, "", use->operands[i]));
    }
    return FORMAT(printer, "%s r; asm(\"%s\" : %s : %s); return r;", type_text(printer, use->result),
                  expand(printer, use), asm_operand(printer, "=", code_of("r", BINDS_POSTFIX, use->result)),
                  printer_join(printer, &inputs, ", "));
}

static Code use_code(Printer *printer, Use *use);

static bool is_short_product(const Expr *operation) {
    return operation->op == OP_MUL && operation->type->scalar == SCALAR_U16;
}

static const char *lanewise_body(Printer *printer, const Use *use) {
    const Expr *operation = use->operation;
    Code lanes[MAX_LANES];
    for (uint32_t lane = 0; lane < use->t->count; lane++) {
        Use each = *use;
        each.t = type_scalar(use->t->scalar);
        each.result = type_scalar(use->result->scalar);
        // Lanes are not promoted, so the product of two u16 wraps there, and would overflow here as an int.
        each.spelling = op_spelling(operation->op, operation->spelling, printer->language, each.t,
                                    each.result, operation->guarded || is_short_product(operation));
        for (size_t i = 0; i < use->operation->args.count; i++) {
            if (use->operands[i].type->kind == TYPE_VECTOR)
                each.operands[i] = code_lane(printer, use->operands[i], lane);
        }
        lanes[lane] = use_code(printer, &each);
    }
    return FORMAT(printer, "return %s;", printer->dialect->vector(printer, use->result, lanes).text);
}

static const char *support_stem(Printer *printer, const Use *use) {
    const OpInfo *info = op_info(use->operation->op);
    bool chooses_result = info->result == 'A' || info->result == 'B';
    return FORMAT(printer, "%s%s_%s%s%s%s", use->spelling->flags & SPELLING_GUARDED ? "safe_" : "",
                  info->name, type_tag(printer, use->t), chooses_result ? "_" : "",
                  chooses_result ? type_tag(printer, use->result) : "",
                  use->spelling->form == FORM_ASM ? "_asm" : "");
}

// Makes a support function with the body that `make_body` gives, and calls it.
static Code support_code(Printer *printer, const Use *use, const char *(*make_body)(Printer *, const Use *)) {
    const char *letters = op_info(use->operation->op)->operands;
    StringList params = {0}, arguments = {0};
    Use inside = *use;
    for (size_t i = 0; letters[i]; i++) {
        Code operand = code_bare(printer, use->operands[i]);
        if (op_is_immediate(use->operation->op, i)) {
            inside.operands[i] = operand;
            continue;
        }
        inside.operands[i] = code_of(FORMAT(printer, "%c", (int)('a' + i)), BINDS_POSTFIX, operand.type);
        LIST_PUSH(printer->arena, &params,
                  declarator_text(printer, operand.type, NULL, inside.operands[i].text));
        LIST_PUSH(printer->arena, &arguments, operand.text);
    }
    const char *rest =
        FORMAT(printer, "(%s) { %s }", printer_join(printer, &params, ", "), make_body(printer, &inside));
    size_t support =
        printer_support(printer, support_stem(printer, use), type_text(printer, use->result), rest);
    // The line is a position among the support functions until file.c has placed them.
    LIST_PUSH(printer->result_arena, &printer->printed->spelling_lines,
              (SpellingLine){use->operation, (uint32_t)support});
    return code_of(FORMAT(printer, "%s(%s)", printer->support.items[support].name,
                          printer_join(printer, &arguments, ", ")),
                   BINDS_POSTFIX, use->result);
}

// A kernel's vectors may do less than its language's can. A C++ library may multiply lanes as ints.
static bool is_lanewise(const Printer *printer, const Expr *operation, const Spelling *spelling,
                        const Type *t) {
    const Dialect *dialect = printer->dialect;
    return t->kind == TYPE_VECTOR &&
           (!spelling_is_native(spelling, printer->language, t) || !(dialect->has & HAS_VECTORS) ||
            (spelling->flags & SPELLING_NO_SCALARS && dialect->lane && !dialect->swizzle) ||
            (printer->is_cxx && is_short_product(operation)));
}

static Code use_code(Printer *printer, Use *use) {
    if (is_lanewise(printer, use->operation, use->spelling, use->t))
        return support_code(printer, use, lanewise_body);
    switch (use->spelling->form) {
    case FORM_OPERATOR:
    case FORM_CALL: return inline_code(printer, use);
    case FORM_HELPER: return support_code(printer, use, expand);
    case FORM_ASM: return support_code(printer, use, asm_body);
    case FORM_INSTRUCTIONS: break;
    }
    UNREACHABLE();
}

static void note_needs(Printer *printer, const Expr *operation) {
    OpId op = operation->op;
    Scalar scalar = operation->type->scalar;
    printer->may_fuse |= op_info(op)->flags & OP_MAY_FUSE && scalar_is_float(scalar);
    printer->results_used[op] |= 1u << scalar;
}

Code operation_code(Printer *printer, const Expr *operation) {
    Use use = {.operation = operation,
               .spelling = expr_spelling(operation, printer->language),
               .t = expr_operand_type(operation),
               .result = operation->type};
    REQUIRE(use.spelling);
    note_needs(printer, operation);
    for (size_t i = 0; i < operation->args.count; i++)
        use.operands[i] = expr_code(printer, operation->args.items[i]);
    return use_code(printer, &use);
}

const char *operation_compound_symbol(Printer *printer, const Expr *operation) {
    const Spelling *spelling = expr_spelling(operation, printer->language);
    REQUIRE(spelling);
    if (spelling->form != FORM_OPERATOR || is_lanewise(printer, operation, spelling, operation->type) ||
        !text_starts_with(spelling->text, "$a "))
        return NULL;
    const char *middle = spelling->text + OPERAND_LENGTH;
    int row = operator_after(middle);
    if (row < 0 || !operators[row].has_compound ||
        strcmp(middle + 1 + strlen(operators[row].symbol), " $b") != 0)
        return NULL;
    note_needs(printer, operation);
    return operators[row].symbol;
}
