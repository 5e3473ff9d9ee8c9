// The cheap operations that a back end folds into the instruction before or after them, or from which it
// learns a value's range. Each keeps the value's type, and gives the value back where it does not fit.
#include "gen/generate/generator.h"

Expr *negate(Generator *g, Expr *value) {
    const Type *type = value->type;
    OpId op = scalar_is_float(type->scalar) || chance(g, 60) ? OP_NEG : OP_NOT;
    bool possible = allows(g, op) && (!scalar_is_float(type->scalar) || uses(g, FEATURE_FLOAT));
    return possible ? spell(g, op, type, &value) : value;
}

// Masks, offsets and shifts by a constant are what a back end most often folds into the instruction before.
Expr *add_tail(Generator *g, Expr *value) {
    static const OpId ops[] = {OP_AND, OP_AND, OP_AND, OP_ADD, OP_ADD, OP_ADD,
                               OP_SHL, OP_SHR, OP_XOR, OP_OR,  OP_ROTL};
    OpId op = PICK_FROM(g, ops);
    const Type *type = value->type;
    if (!type_is_integer(type) || !allows(g, op) || !op_accepts(op, type, type))
        return value;
    unsigned bits = scalar_bits(type->scalar);
    if (op_info(op)->flags & OP_TAKES_COUNT)
        return spell_with_constant(g, op, value, between(g, 1, bits - 1));
    if (op != OP_AND || chance(g, 30))
        return spell_binary(g, op, value, make_constant(g, type));
    uint64_t mask = chance(g, 70) ? 0xff : 0xffff;
    return spell_with_constant(g, op, value, chance(g, 70) ? mask : mask << 8 * below(g, bits / 8));
}

static Expr *magnitude(Generator *g, Expr *value) {
    Scalar scalar = value->type->scalar;
    OpId op = scalar_is_float(scalar) ? OP_FABS : OP_ABS;
    if (!allows(g, op))
        return value;
    Expr *operand = op == OP_ABS ? coerce(g, scalar_integer(scalar_bits(scalar), true), value) : value;
    Expr *size = spell(g, op, op_letter_type(op_info(op)->result, operand->type), &operand);
    return size ? coerce(g, scalar, size) : value;
}

// Through another type, and back.
static Expr *round_trip(Generator *g, Expr *value) {
    return coerce(g, value->type->scalar, coerce(g, pick_scalar(g), value));
}

// A comparison of the value, as 0 or 1 or as a choice between two constants.
static Expr *test_of(Generator *g, Expr *value) {
    static const OpId comparisons[] = {OP_LT, OP_LE, OP_GT, OP_GE, OP_EQ, OP_NE};
    const Type *type = value->type;
    OpId op = PICK_FROM(g, comparisons);
    if (!allows(g, op) || !allows(g, OP_SELECT))
        return value;
    Expr *bound = chance(g, 40) ? expr_const(g->kernel, type, 0) : make_constant(g, type);
    Expr *args[] = {spell_binary(g, op, value, bound), NULL, NULL};
    args[1] = make_constant(g, type);
    args[2] = chance(g, 50) ? expr_const(g->kernel, type, 0) : make_constant(g, type);
    return chance(g, 50) ? coerce(g, type->scalar, args[0]) : spell(g, OP_SELECT, type, args);
}

static Expr *bounded_by_constant(Generator *g, Expr *value) {
    bool is_float = scalar_is_float(value->type->scalar), is_least = chance(g, 50);
    OpId op = is_float ? (is_least ? OP_FMIN : OP_FMAX) : is_least ? OP_MIN : OP_MAX;
    Expr *bound = chance(g, 30) ? expr_const(g->kernel, value->type, 0) : make_constant(g, value->type);
    Expr *bounded = allows(g, op) ? spell(g, op, value->type, (Expr *[]){value, bound}) : NULL;
    return bounded ? bounded : value;
}

Expr *add_neighbour(Generator *g, Expr *value) {
    static Expr *(*const makers[])(Generator *, Expr *) = {
        negate,    negate,     negate,     add_tail, add_tail,           add_tail,
        magnitude, round_trip, round_trip, test_of,  bounded_by_constant};
    if (value->type->kind != TYPE_SCALAR || (scalar_is_float(value->type->scalar) && !uses(g, FEATURE_FLOAT)))
        return value;
    value = PICK_FROM(g, makers)(g, value);
    return chance(g, 25) ? add_neighbour(g, value) : value;
}
