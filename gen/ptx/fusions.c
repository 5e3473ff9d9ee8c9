// Operations that are not printed from a spelling alone, since one instruction also does their operands'
// work.
#include "gen/ptx/writer.h"

#include "util/text.h"

static bool is_spelled(const Writer *writer, const Expr *operation, const char *name) {
    return strcmp(expr_spelling(operation, writer->printer->language)->name, name) == 0;
}

// ---- Changes of type ----

// Where a conversion makes the narrow value, it writes the wide register itself.
static Operand extended(Writer *writer, const Expr *source, Scalar to) {
    Scalar from = source->type->scalar;
    Operand narrow = asm_scalar(writer, source, NULL);
    const char *wide = asm_temporary(writer, register_bits(to));
    Line *last = narrow.text[0] == '%' ? &writer->lines.items[writer->lines.count - 1] : NULL;
    if (last && asm_is_plain_conversion(last->text)) {
        StringList words = text_split(writer->arena, last->text, " ,;");
        StringList parts = text_split(writer->arena, words.items[0], ".");
        const char *type = parts.items[parts.count - 2];
        // A float is extended with zeros.
        bool is_float = !scalar_is_signed(from) && strcmp(type, TEXT(writer, "f%u", scalar_bits(from))) == 0;
        if (strcmp(words.items[1], narrow.text) == 0 && (is_float || strcmp(type, asm_type(from)) == 0)) {
            last->text = TEXT(writer, "%s %s, %s;", words.items[0], wide, words.items[2]);
            return in_register(wide);
        }
    }
    asm_emit(writer, "cvt.%s.%s %s, %s", asm_type(to), asm_type(from), wide,
             asm_widened(writer, from, narrow));
    return in_register(wide);
}

static Operand retyped(Writer *writer, const Expr *operation, const char *into) {
    const Expr *source = operation->args.items[0];
    Scalar from = source->type->scalar, to = operation->type->scalar;
    bool keeps_bits = operation->op == OP_BITCAST || (!scalar_is_float(from) && !scalar_is_float(to));
    if (operation->spelling || operation->guarded || !keeps_bits)
        return (Operand){0};
    // Registers have no types, but that of a byte shows its sign.
    if (scalar_bits(from) == scalar_bits(to) && scalar_bits(to) > 8) {
        Operand same = asm_scalar(writer, source, into);
        return same.is_constant ? asm_constant(writer, to, same.bits) : same;
    }
    if (has_style(writer, STYLE_WIDENED) && source->kind == EXPR_OP &&
        register_bits(from) < register_bits(to))
        return extended(writer, source, to);
    if (!expr_is_place(source) || asm_register_of(writer, source))
        return (Operand){0};
    if (scalar_bits(from) < scalar_bits(to))
        return asm_load_scalar(writer, asm_locate(writer, source), from, scalar_bits(to), into);
    // The low bytes come first.
    if (has_style(writer, STYLE_PACKED) && !asm_is_predicate(writer, source))
        return asm_load_scalar(writer, asm_locate(writer, source), to, register_bits(to), into);
    return (Operand){0};
}

// ---- A tree of bitwise operations on up to three values, as one lop3 ----

enum { LOP3_INPUTS = 3 };

typedef struct {
    const Expr *inputs[LOP3_INPUTS];
    size_t count;
} Tree;

static bool is_bitwise(const Expr *expr) {
    return expr->kind == EXPR_OP &&
           (expr->op == OP_AND || expr->op == OP_OR || expr->op == OP_XOR || expr->op == OP_NOT);
}

static int input_table(Tree *tree, const Expr *expr, size_t room) {
    static const int columns[LOP3_INPUTS] = {0xf0, 0xcc, 0xaa};
    size_t at = 0;
    while (at < tree->count && !expr_equal(tree->inputs[at], expr))
        at++;
    if (at == tree->count && at >= room)
        return -1;
    tree->inputs[at] = expr;
    tree->count = MAX_OF(tree->count, at + 1);
    return columns[at];
}

// The expression's truth table, or -1 if the tree would then have more than `room` inputs.
static int truth_table(Tree *tree, const Expr *expr, size_t room) {
    if (is_bitwise(expr)) {
        Tree grown = *tree;
        bool is_binary = expr->args.count == 2;
        int a = truth_table(&grown, expr->args.items[0], room - (is_binary && room > 1));
        int b = a >= 0 && is_binary ? truth_table(&grown, expr->args.items[1], room) : a;
        if (b >= 0) {
            *tree = grown;
            Operands tables = {.a = (uint64_t)a, .b = (uint64_t)b, .type = SCALAR_U8, .result = SCALAR_U8};
            return (int)op_apply(expr->op, &tables);
        }
    }
    return input_table(tree, expr, room);
}

static Operand lop3(Writer *writer, const Expr *operation, const char *into) {
    Tree tree = {0};
    int table = truth_table(&tree, operation, LOP3_INPUTS);
    const char *inputs[LOP3_INPUTS];
    for (size_t i = 0; i < LOP3_INPUTS; i++)
        inputs[i] = i < tree.count ? asm_scalar(writer, tree.inputs[i], NULL).text : inputs[0];
    const char *result = asm_destination(writer, into, 32);
    writer->needs |= CAPABILITY_SM50;
    asm_emit(writer, "lop3.b32 %s, %s, %s, %s, 0x%02x", result, inputs[0], inputs[1], inputs[2], table);
    return in_register(result);
}

// ---- Logic on predicates ----

// Whether it is 0 or 1, and made from a predicate.
static bool is_truth(const Writer *writer, const Expr *expr) {
    if (expr->kind != EXPR_OP || expr->type->kind != TYPE_SCALAR)
        return asm_is_predicate(writer, expr);
    if (expr->op == OP_AND || expr->op == OP_OR || expr->op == OP_XOR)
        return is_truth(writer, expr->args.items[0]) && is_truth(writer, expr->args.items[1]);
    return (expr->op >= OP_EQ && expr->op <= OP_GE) || (expr->op >= OP_LOGIC_AND && expr->op <= OP_LOGIC_NOT);
}

// Unless the operation is a bitwise one, a comparison on its right joins its own result with the left.
static Operand joined(Writer *writer, const Expr *operation, const char *into, bool as_predicate) {
    OpId op = operation->op;
    const char *connective = op == OP_LOGIC_AND || op == OP_AND ? "and"
                             : op == OP_LOGIC_OR || op == OP_OR ? "or"
                                                                : "xor";
    const char *first = asm_condition(writer, operation->args.items[0]);
    const char *holds = asm_condition(writer, operation->args.items[1]);
    Line *last =
        holds[0] == '%' && !is_bitwise(operation) ? &writer->lines.items[writer->lines.count - 1] : NULL;
    StringList words = text_split(writer->arena, last ? last->text : "", " ,;");
    if (last && words.count == 4 && text_starts_with(last->text, "setp.") &&
        strcmp(words.items[1], holds) == 0) {
        const char *type = strchr(words.items[0] + strlen("setp."), '.');
        last->text = TEXT(writer, "%.*s.%s%s %s, %s, %s, %s;", (int)(type - words.items[0]), words.items[0],
                          connective, type, holds, words.items[2], words.items[3], first);
    } else {
        const char *second = holds;
        holds = asm_temporary(writer, PREDICATE_BITS);
        asm_emit(writer, "%s.pred %s, %s, %s", connective, holds, first, second);
    }
    if (as_predicate)
        return (Operand){holds, .is_predicate = true};
    const char *result = asm_destination(writer, into, 32);
    asm_emit(writer, "selp.s32 %s, 1, 0, %s", result, holds);
    return in_register(result);
}

// ---- A select whose first choice is computed under a guard, over the second ----

static Operand overwritten(Writer *writer, const Expr *select) {
    Scalar scalar = select->type->scalar;
    const char *holds = asm_condition(writer, select->args.items[0]);
    const char *result = asm_temporary(writer, register_bits(scalar));
    asm_move(writer, scalar, result, asm_scalar(writer, select->args.items[2], result));
    writer->guard = holds;
    asm_move(writer, scalar, result, asm_scalar(writer, select->args.items[1], result));
    writer->guard = NULL;
    return in_register(result);
}

Operand asm_fused(Writer *writer, const Expr *operation, const char *into, bool as_predicate) {
    if (operation->op == OP_CONVERT || operation->op == OP_BITCAST)
        return retyped(writer, operation, into);
    if (operation->op == OP_SELECT && !writer->guard && is_spelled(writer, operation, "asm-predicated"))
        return overwritten(writer, operation);
    if (is_bitwise(operation) && is_spelled(writer, operation, "asm-lop3"))
        return lop3(writer, operation, into);
    if ((operation->op == OP_LOGIC_AND || operation->op == OP_LOGIC_OR) &&
        is_spelled(writer, operation, "asm"))
        return joined(writer, operation, into, as_predicate);
    if (operation->args.count == 2 && (is_bitwise(operation) || operation->op == OP_NE) &&
        !operation->spelling && is_truth(writer, operation->args.items[0]) &&
        is_truth(writer, operation->args.items[1]))
        return joined(writer, operation, into, as_predicate);
    return (Operand){0};
}
