// Addresses. A pointer parameter holds a generic address, as between separately compiled functions, and a
// local pointer one within its own space.
#include "gen/ptx/writer.h"

#include <inttypes.h>

static bool is_generic(const Place *place) {
    return !*place->space;
}

static void set_base(Place *place, const char *base, bool is_short) {
    place->base = base;
    place->is_named = false;
    place->is_short = is_short;
}

// Puts the base in a register of 64 bits.
static void lengthen(Writer *writer, Place *place) {
    if (!place->is_named && !place->is_short)
        return;
    const char *base = asm_temporary(writer, 64);
    asm_emit(writer, "%s %s, %s", place->is_named ? "mov.u64" : "cvt.u64.u32", base, place->base);
    set_base(place, base, false);
}

// Between generic addresses and those of the place's own space.
static void recast(Writer *writer, Place *place) {
    if (place->is_short)
        lengthen(writer, place);
    const char *base = asm_temporary(writer, 64), *space = asm_space(place->own_space);
    asm_emit(writer, "cvta%s%s.u64 %s, %s", is_generic(place) ? ".to" : "", space, base, place->base);
    place->space = is_generic(place) ? space : "";
    set_base(place, base, false);
}

static const char *index_as(Writer *writer, Operand index, Scalar from, Scalar to) {
    if (scalar_bits(from) == scalar_bits(to))
        return index.text;
    const char *converted = asm_temporary(writer, scalar_bits(to));
    asm_emit(writer, "cvt.%s.%s %s, %s", asm_type(to), asm_type(from), converted, index.text);
    return converted;
}

static void add_index(Writer *writer, Place *place, const Expr *expr, size_t size) {
    Operand index = asm_scalar(writer, expr, NULL);
    if (index.is_constant) {
        // Code that never runs may have any index, and an offset has 32 bits.
        place->offset = (int32_t)((uint64_t)place->offset + index.bits * size);
        return;
    }
    Scalar from = expr->type->scalar;
    bool is_short = place->is_short || (place->is_named && place->own_space == SPACE_SHARED);
    unsigned bits = is_short ? 32 : 64;
    if (place->is_named) {
        const char *base = asm_temporary(writer, bits);
        asm_emit(writer, "mov.u%u %s, %s", bits, base, place->base);
        place->base = base;
    }
    bool shifts = has_style(writer, STYLE_STEPWISE) && !(size & (size - 1));
    bool widens = !is_short && !shifts && scalar_bits(from) < 64;
    Scalar type = scalar_integer(widens ? 32 : bits, scalar_is_signed(from));
    const char *factor = index_as(writer, index, from, type), *sum = asm_temporary(writer, bits);
    if (shifts) {
        asm_emit(writer, "shl.b%u %s, %s, %d", bits, sum, factor, __builtin_ctzll(size));
        asm_emit(writer, "add.%s %s, %s, %s", asm_type(type), sum, place->base, sum);
    } else {
        asm_emit(writer, "mad.%s.%s %s, %s, %zu, %s", widens ? "wide" : "lo", asm_type(type), sum, factor,
                 size, place->base);
    }
    set_base(place, sum, is_short);
}

Place asm_pointee(Writer *writer, const Expr *pointer) {
    if (pointer->kind == EXPR_VAR) {
        Space space = pointer->type->space;
        return (Place){.base = writer->printer->names[pointer->var->id],
                       .space = writer->vars[pointer->var->id].is_param ? "" : asm_space(space),
                       .own_space = space};
    }
    Place place = asm_locate(writer, pointer->args.items[0]);
    lengthen(writer, &place);
    if (place.offset) {
        const char *sum = asm_temporary(writer, 64);
        asm_emit(writer, "add.s64 %s, %s, %" PRId64, sum, place.base, place.offset);
        place.base = sum;
        place.offset = 0;
    }
    return place;
}

Operand asm_pointer(Writer *writer, const Expr *pointer, bool as_generic) {
    Place place = asm_pointee(writer, pointer);
    if (is_generic(&place) != as_generic)
        recast(writer, &place);
    return in_register(place.base);
}

static Place locate_row(Writer *writer, const Var *buffer, const Expr *row) {
    bool is_own = row->kind == EXPR_THREAD && row->index == THREAD_GLOBAL;
    Place place = {.base = is_own ? asm_own_row(writer, buffer) : asm_buffer(writer, buffer),
                   .space = asm_space(SPACE_GLOBAL),
                   .own_space = SPACE_GLOBAL,
                   .is_input = buffer == writer->kernel->in};
    if (!is_own)
        add_index(writer, &place, row, type_size(buffer->type->element));
    return place;
}

static Place locate(Writer *writer, const Expr *expr) {
    if (expr->kind == EXPR_VAR)
        return asm_variable(writer, expr->var);
    const Expr *whole = expr->args.items[0];
    if (whole->kind == EXPR_VAR && whole->var->space == SPACE_GLOBAL)
        return locate_row(writer, whole->var, expr->args.items[1]);
    Place place = whole->type->kind == TYPE_POINTER ? asm_pointee(writer, whole) : locate(writer, whole);
    if (expr->kind == EXPR_INDEX)
        add_index(writer, &place, expr->args.items[1], type_size(expr->type));
    else if (expr->kind == EXPR_MEMBER || expr->kind == EXPR_LANE)
        place.offset += (int64_t)type_part_offset(whole->type, expr->index);
    return place;
}

Place asm_locate(Writer *writer, const Expr *expr) {
    Place place = locate(writer, expr);
    place.is_uniform = place.is_input && asm_is_uniform(writer->vars, writer->kernel, expr);
    place.alignment = type_alignment(expr->kind == EXPR_SPAN ? expr->args.items[0]->type : expr->type);
    return place;
}

void asm_reach(Writer *writer, Place *place) {
    if (place->is_param)
        return;
    // Local memory is volatile only through a generic address.
    if ((place->is_volatile && place->own_space == SPACE_PRIVATE) || has_style(writer, STYLE_RECAST))
        recast(writer, place);
}

const char *asm_address(Writer *writer, const Place *place, uint32_t offset) {
    int32_t sum = (int32_t)(place->offset + offset);
    return sum ? TEXT(writer, "[%s+%d]", place->base, sum) : TEXT(writer, "[%s]", place->base);
}
