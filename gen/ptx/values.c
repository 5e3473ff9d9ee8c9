// Expressions.
#include "gen/ptx/writer.h"

const Expr *asm_uncut(const Writer *writer, const Expr *expr) {
    // These need to know a register's width.
    if (has_style(writer, STYLE_WIDENED) || has_style(writer, STYLE_SPLIT_STORES))
        return expr;
    if (expr->kind != EXPR_OP || expr->op != OP_CONVERT || expr->spelling || !type_is_integer(expr->type))
        return expr;
    const Expr *whole = expr->args.items[0];
    return type_is_integer(whole->type) && type_size(whole->type) > type_size(expr->type) ? whole : expr;
}

static Operand read_texture(Writer *writer, const Expr *expr, const char *into) {
    Operand index = asm_scalar(writer, expr->args.items[0], NULL);
    const char *channels[4];
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        channels[i] = asm_destination(writer, i ? NULL : into, 32);
    asm_emit(writer, "tex.1d.v4.u32.s32 {%s, %s, %s, %s}, [%s, {%s}]", channels[0], channels[1], channels[2],
             channels[3], asm_texture(writer), index.text);
    return in_register(channels[0]);
}

// With STYLE_BY_LANE, the id's low bits are the lane's number.
static Operand thread_id(Writer *writer, ThreadQuery query) {
    const char *id = asm_thread(writer, query);
    if (query != THREAD_LOCAL || !has_style(writer, STYLE_BY_LANE))
        return in_register(id);
    const char *lane = asm_temporary(writer, 32), *whole = asm_temporary(writer, 32);
    asm_emit(writer, "mov.u32 %s, %%laneid", lane);
    asm_emit(writer, "bfi.b32 %s, %s, %s, 0, 5", whole, lane, id);
    return in_register(whole);
}

Operand asm_scalar(Writer *writer, const Expr *expr, const char *into) {
    Scalar scalar = expr->type->scalar;
    switch (expr->kind) {
    case EXPR_CONST: return asm_constant(writer, scalar, expr->bits);
    case EXPR_THREAD: return thread_id(writer, (ThreadQuery)expr->index);
    case EXPR_OP: return asm_operation(writer, expr, into, false);
    case EXPR_TEXTURE: return read_texture(writer, expr, into);
    default:
        if (!expr_is_place(expr))
            return asm_values(writer, expr->args.items[0])[expr->index];
        return asm_load_scalar(writer, asm_locate(writer, expr), scalar, register_bits(scalar), into);
    }
}

Operand *asm_values(Writer *writer, const Expr *expr) {
    if (expr->type->kind != TYPE_SCALAR && expr_is_place(expr))
        return asm_load(writer, asm_locate(writer, expr), expr->type);
    if (expr->type->kind != TYPE_SCALAR && expr->kind == EXPR_OP)
        return asm_vector_operation(writer, expr);
    Operand *values = ARENA_ARRAY(writer->arena, Operand, asm_leaves(writer, expr->type).count),
            *next = values;
    if (expr->kind == EXPR_SWIZZLE) {
        const Operand *lanes = asm_values(writer, expr->args.items[0]);
        for (uint32_t i = 0; i < expr->type->count; i++)
            values[i] = lanes[expr->lanes[i]];
    } else if (expr->kind == EXPR_BUILD) {
        LIST_EACH(part, &expr->args) {
            size_t count = asm_leaves(writer, (*part)->type).count;
            memcpy(next, asm_values(writer, *part), count * sizeof *next);
            next += count;
        }
    } else {
        *values = asm_scalar(writer, expr, NULL);
    }
    return values;
}

const char *asm_condition(Writer *writer, const Expr *expr) {
    if (asm_is_predicate(writer, expr))
        return asm_locate(writer, expr).base;
    Operand value =
        expr->kind == EXPR_OP ? asm_operation(writer, expr, NULL, true) : asm_scalar(writer, expr, NULL);
    if (value.is_predicate)
        return value.text;
    const char *holds = asm_temporary(writer, PREDICATE_BITS);
    asm_emit(writer, "setp.ne.%s %s, %s, 0", asm_register_type(expr->type->scalar), holds, value.text);
    return holds;
}
