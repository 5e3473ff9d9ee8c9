// Loads and stores. Neighbouring scalars of one width move together, as far as they are known to be aligned.
#include "gen/ptx/writer.h"

enum { MAX_RUN = 4, MAX_RUN_BYTES = 16 };

static const char *qualifiers(Writer *writer, const Place *place, bool is_store) {
    static const char *const hints[2][4] = {{".ca", ".cg", ".cs", ".cv"}, {".wb", ".cg", ".cs", ".wt"}};
    bool is_visible = place->own_space == SPACE_SHARED || place->own_space == SPACE_GLOBAL;
    if (place->is_volatile)
        return TEXT(writer, ".volatile%s", place->space);
    if (is_visible && has_style(writer, STYLE_ORDERED)) {
        writer->needs |= CAPABILITY_SM70;
        return TEXT(writer, ".relaxed.cta%s", place->space);
    }
    if (place->own_space != SPACE_GLOBAL)
        return place->space;
    const Var *in = writer->kernel->in;
    bool is_hinted = has_style(writer, STYLE_HINTED);
    if (place->is_input && *place->space && (is_hinted || in->is_restrict || in->style == VAR_LDG))
        return ".global.nc";
    return is_hinted ? TEXT(writer, "%s%s", place->space, hints[is_store][place->offset / 4 & 3])
                     : place->space;
}

// `bits` are those of the register.
static const char *access_type(Writer *writer, Scalar scalar, unsigned bits) {
    bool extends_sign = scalar_is_signed(scalar) && bits > scalar_bits(scalar);
    return has_style(writer, STYLE_UNTYPED) && !extends_sign ? TEXT(writer, "b%u", scalar_bits(scalar))
                                                             : asm_type(scalar);
}

// Returns false if the statement moves this scalar whole.
static bool move_halves(Writer *writer, const Place *place, Leaf leaf, Operand value, bool is_store) {
    unsigned bits = scalar_bits(leaf.scalar), half = bits / 2;
    if (!has_style(writer, is_store ? STYLE_SPLIT_STORES : STYLE_SPLIT_LOADS) || bits == 8 ||
        place->is_volatile || place->is_param)
        return false;
    const char *halves[2], *kind = qualifiers(writer, place, is_store);
    halves[0] = asm_temporary(writer, half);
    halves[1] = asm_temporary(writer, half);
    if (is_store)
        asm_emit(writer, "mov.b%u {%s, %s}, %s", bits, halves[0], halves[1],
                 asm_held(writer, leaf.scalar, value));
    for (unsigned i = 0; i < 2; i++) {
        const char *address = asm_address(writer, place, leaf.offset + i * half / 8);
        asm_emit(writer, "%s%s.b%u %s, %s", is_store ? "st" : "ld", kind, half,
                 is_store ? address : halves[i], is_store ? halves[i] : address);
    }
    if (!is_store)
        asm_emit(writer, "mov.b%u %s, {%s, %s}", bits, value.text, halves[0], halves[1]);
    return true;
}

Operand asm_load_scalar(Writer *writer, Place place, Scalar scalar, unsigned bits, const char *into) {
    if (place.is_predicate) {
        const char *truth = asm_destination(writer, into, bits);
        asm_emit(writer, "selp.s%u %s, 1, 0, %s", bits, truth, place.base);
        return in_register(truth);
    }
    if (!place.space)
        return in_register(asm_register_at(writer, &place, 0));
    asm_reach(writer, &place);
    const char *result = asm_destination(writer, into, bits);
    if (has_style(writer, STYLE_PADDED) &&
        (place.own_space == SPACE_GLOBAL || place.own_space == SPACE_PRIVATE))
        asm_emit(writer, "prefetch%s.L1 %s", place.space, asm_address(writer, &place, 0));
    if (bits == scalar_bits(scalar) &&
        move_halves(writer, &place, (Leaf){0, scalar}, in_register(result), false))
        return in_register(result);
    unsigned loaded_bits = has_style(writer, STYLE_WIDENED) ? 64 : bits;
    const char *loaded = loaded_bits == bits ? result : asm_temporary(writer, loaded_bits);
    const char *opcode = place.is_uniform && has_style(writer, STYLE_UNIFORM)
                             ? TEXT(writer, "ldu%s", place.space)
                             : TEXT(writer, "ld%s", qualifiers(writer, &place, false));
    asm_emit(writer, "%s.%s %s, %s", opcode, access_type(writer, scalar, loaded_bits), loaded,
             asm_address(writer, &place, 0));
    if (loaded != result)
        asm_emit(writer, "cvt.u%u.u64 %s, %s", bits, result, loaded);
    return in_register(result);
}

// How many of the leaves, from the first on, one instruction can move.
static size_t run_length(const Place *place, const Leaf *leaves, size_t count) {
    size_t size = scalar_bits(leaves->scalar) / 8, alike = 1, run = MAX_RUN;
    while (alike < MIN_OF(count, MAX_RUN) && leaves[alike].scalar == leaves->scalar &&
           leaves[alike].offset == leaves->offset + alike * size)
        alike++;
    while (run > 1 && (run > alike || run * size > MIN_OF(place->alignment, MAX_RUN_BYTES) ||
                       leaves->offset % (run * size) != 0))
        run /= 2;
    return run;
}

static const char *list_of(Writer *writer, const Operand *values, size_t count) {
    StringList texts = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(writer->arena, &texts, values[i].text);
    return count == 1 ? values->text : TEXT(writer, "{%s}", printer_join(writer->printer, &texts, ", "));
}

static void move_run(Writer *writer, const Place *place, Leaf first, const Operand *values, size_t count,
                     bool is_store) {
    if (count == 1 && move_halves(writer, place, first, *values, is_store))
        return;
    const char *list = count == 1 && is_store && !place->is_param ? asm_widened(writer, first.scalar, *values)
                                                                  : list_of(writer, values, count),
               *type = access_type(writer, first.scalar, register_bits(first.scalar)), *moved = list;
    unsigned bits = scalar_bits(first.scalar) * (unsigned)count;
    bool packs = has_style(writer, STYLE_PACKED) && count > 1 && bits <= 64 && scalar_bits(first.scalar) > 8;
    if (packs)
        moved = asm_temporary(writer, bits);
    if (count > 1)
        type = packs ? TEXT(writer, "b%u", bits) : TEXT(writer, "v%zu.%s", count, type);
    if (packs && is_store)
        asm_emit(writer, "mov.%s %s, %s", type, moved, list);
    const char *address = asm_address(writer, place, first.offset);
    asm_emit(writer, "%s%s.%s %s, %s", is_store ? "st" : "ld", qualifiers(writer, place, is_store), type,
             is_store ? address : moved, is_store ? moved : address);
    if (packs && !is_store)
        asm_emit(writer, "mov.%s %s, %s", type, list, moved);
}

static void move_all(Writer *writer, Place place, LeafList leaves, const Operand *values, bool is_store) {
    asm_reach(writer, &place);
    for (size_t i = 0, run; i < leaves.count; i += run) {
        run = run_length(&place, &leaves.items[i], leaves.count - i);
        move_run(writer, &place, leaves.items[i], &values[i], run, is_store);
    }
}

Operand *asm_load(Writer *writer, Place place, const Type *type) {
    LeafList leaves = asm_leaves(writer, type);
    Operand *values = ARENA_ARRAY(writer->arena, Operand, leaves.count);
    for (size_t i = 0; i < leaves.count; i++)
        values[i].text = place.space ? asm_temporary(writer, register_bits(leaves.items[i].scalar))
                                     : asm_register_at(writer, &place, leaves.items[i].offset);
    if (place.space)
        move_all(writer, place, leaves, values, false);
    return values;
}

void asm_store(Writer *writer, Place place, const Type *type, const Operand *values) {
    LeafList leaves = asm_leaves(writer, type);
    if (place.space) {
        move_all(writer, place, leaves, values, true);
        return;
    }
    if (place.is_predicate) {
        asm_emit(writer, "setp.ne.s32 %s, %s, 0", place.base, values->text);
        return;
    }
    for (size_t i = 0; i < leaves.count; i++)
        asm_move(writer, leaves.items[i].scalar, asm_register_at(writer, &place, leaves.items[i].offset),
                 values[i]);
}

Operand asm_spilled(Writer *writer, Scalar scalar, Operand value, const char *into) {
    Place place = {.base = "spill", .space = ".local", .own_space = SPACE_PRIVATE, .is_named = true};
    writer->spills = true;
    asm_store(writer, place, type_scalar(scalar), &value);
    return asm_load_scalar(writer, place, scalar, register_bits(scalar), into);
}
