// Assignments.
#include "gen/ptx/writer.h"

#include "util/text.h"

const char *asm_register_of(Writer *writer, const Expr *target) {
    if (target->type->kind != TYPE_SCALAR || place_is_indirect(target) || asm_is_predicate(writer, target) ||
        writer->vars[place_root(target)->id].is_in_memory)
        return NULL;
    Place place = asm_locate(writer, target);
    return asm_register_at(writer, &place, 0);
}

// Copies the values that are registers of the variable itself, as in v = v.yx.
static const Operand *set_aside(Writer *writer, const Place *place, const Type *type, const Operand *values) {
    LeafList leaves = asm_leaves(writer, type);
    const char *prefix = TEXT(writer, "%s_", place->base);
    Operand *safe = arena_copy(writer->arena, values, leaves.count, sizeof *values);
    for (size_t i = 1; i < leaves.count; i++) {
        if (!text_starts_with(values[i].text, prefix))
            continue;
        safe[i].text = asm_temporary(writer, register_bits(leaves.items[i].scalar));
        asm_move(writer, leaves.items[i].scalar, safe[i].text, values[i]);
    }
    return safe;
}

void asm_put(Writer *writer, const Expr *target, const Operand *values) {
    bool is_swizzle = target->kind == EXPR_SWIZZLE;
    Place place = asm_locate(writer, is_swizzle ? target->args.items[0] : target);
    if (!place.space && !place.is_scalar)
        values = set_aside(writer, &place, target->type, values);
    if (!is_swizzle) {
        asm_store(writer, place, target->type, values);
        return;
    }
    for (uint32_t i = 0; i < target->type->count; i++) {
        Place lane = place;
        lane.offset += (int64_t)type_part_offset(target->args.items[0]->type, target->lanes[i]);
        asm_store(writer, lane, type_scalar(target->type->scalar), &values[i]);
    }
}

void asm_assign(Writer *writer, const Stmt *stmt) {
    const Expr *target = stmt->target, *value = stmt->value;
    if (asm_is_predicate(writer, target)) {
        const char *truth =
            value->kind == EXPR_CONST ? (value->bits ? "1" : "0") : asm_condition(writer, value);
        asm_emit(writer, "mov.pred %s, %s", asm_locate(writer, target).base, truth);
        return;
    }
    Operand single;
    if (value->type->kind == TYPE_POINTER) {
        single = asm_pointer(writer, value, writer->vars[target->var->id].is_param);
    } else if (value->type->kind == TYPE_SCALAR) {
        const char *into = asm_register_of(writer, target);
        single = asm_scalar(writer, into ? value : asm_uncut(writer, value), into);
    } else {
        asm_put(writer, target, asm_values(writer, value));
        return;
    }
    if (single.is_constant)
        single = asm_constant(writer, value->type->scalar, single.bits);
    asm_put(writer, target, &single);
}
