// Atomics, with a result or without.
#include "gen/ptx/writer.h"

const char *asm_fold(Writer *writer, OpId op, Scalar scalar) {
    bool is_bitwise = op == OP_AND || op == OP_OR || op == OP_XOR;
    return is_bitwise
               ? TEXT(writer, "%s.b%u", op_info(op)->name, scalar_bits(scalar))
               : TEXT(writer, "%s%s.%s", op_info(op)->name, op == OP_MUL ? ".lo" : "", asm_type(scalar));
}

// `old` is the register for the word that was there, or NULL.
static void emit_atomic(Writer *writer, Place place, const char *operation, const char *operands,
                        const char *old) {
    asm_reach(writer, &place);
    bool is_ordered = has_style(writer, STYLE_ORDERED);
    writer->needs |= is_ordered ? CAPABILITY_SM70 : 0;
    asm_emit(writer, "%s%s%s.%s %s%s%s, %s", old ? "atom" : "red", is_ordered ? ".release.gpu" : "",
             place.space, operation, old ? old : "", old ? ", " : "", asm_address(writer, &place, 0),
             operands);
}

// No atomic subtracts.
static void fold_into(Writer *writer, Place place, OpId op, Scalar scalar, const char *value,
                      const char *old) {
    if (op == OP_SUB) {
        const char *negated = asm_temporary(writer, scalar_bits(scalar));
        asm_emit(writer, "neg.s%u %s, %s", scalar_bits(scalar), negated, value);
        value = negated;
    }
    if (!old && has_style(writer, STYLE_FETCHING))
        old = asm_temporary(writer, scalar_bits(scalar));
    emit_atomic(writer, place, asm_fold(writer, op == OP_SUB ? OP_ADD : op, scalar), value, old);
}

void asm_atomic(Writer *writer, const Stmt *stmt) {
    Scalar scalar = stmt->value->type->scalar;
    const char *value = asm_scalar(writer, stmt->value, NULL).text;
    Place place = asm_locate(writer, stmt->target);
    // With this limit, inc and dec wrap as a sum does. One of them does the first step.
    if (has_style(writer, STYLE_ROUNDABOUT) && scalar_bits(scalar) == 32 &&
        (stmt->op == OP_ADD || stmt->op == OP_SUB)) {
        const char *rest = asm_temporary(writer, 32);
        asm_emit(writer, "sub.u32 %s, %s, 1", rest, value);
        emit_atomic(writer, place, stmt->op == OP_ADD ? "inc.u32" : "dec.u32", "0xffffffff", NULL);
        value = rest;
    }
    fold_into(writer, place, stmt->op, scalar, value, NULL);
}

// The active lanes that have one address combine their values, and the first of them does the atomic.
static void fetch_by_warp(Writer *writer, const Stmt *stmt, Place place, const char *value) {
    Scalar scalar = stmt->value->type->scalar;
    const char *peers = asm_temporary(writer, 32), *total = asm_temporary(writer, 32);
    const char *earlier = asm_temporary(writer, 32), *is_first = asm_temporary(writer, PREDICATE_BITS);
    writer->needs |= CAPABILITY_WARP_REDUCE;
    asm_emit(writer, "activemask.b32 %s", peers);
    asm_emit(writer, "match.any.sync.b64 %s, %s, %s", peers, place.base, peers);
    asm_emit(writer, "redux.sync.%s %s, %s, %s", asm_fold(writer, stmt->op, scalar), total, value, peers);
    asm_emit(writer, "mov.u32 %s, %%lanemask_lt", earlier);
    asm_emit(writer, "and.b32 %s, %s, %s", earlier, earlier, peers);
    asm_emit(writer, "setp.eq.u32 %s, %s, 0", is_first, earlier);
    writer->guard = is_first;
    fold_into(writer, place, stmt->op, scalar, total, NULL);
}

// The word that the fetch leaves where it finds `old`.
static const char *new_word(Writer *writer, const Stmt *stmt, const char *old, const char *value,
                            const char *expected) {
    Scalar scalar = stmt->value->type->scalar;
    if (stmt->fetch == FETCH_EXCHANGE)
        return value;
    const char *word = asm_temporary(writer, scalar_bits(scalar));
    if (stmt->fetch == FETCH_COMPARE) {
        const char *equals = asm_temporary(writer, PREDICATE_BITS);
        asm_emit(writer, "setp.eq.%s %s, %s, %s", asm_type(scalar), equals, old, expected);
        asm_emit(writer, "selp.%s %s, %s, %s, %s", asm_type(scalar), word, value, old, equals);
    } else {
        asm_emit(writer, "%s %s, %s, %s", asm_fold(writer, stmt->op, scalar), word, old, value);
    }
    return word;
}

// It starts from a guess, since a plain read of the word would race.
static void swap_in_a_loop(Writer *writer, const Stmt *stmt, Place place, const char *value,
                           const char *old) {
    unsigned bits = scalar_bits(stmt->value->type->scalar);
    const char *guess = asm_temporary(writer, bits), *again = asm_label(writer);
    const char *missed = asm_temporary(writer, PREDICATE_BITS);
    asm_emit(writer, "mov.b%u %s, 0", bits, old);
    asm_line(writer, "%s:", again);
    asm_emit(writer, "mov.b%u %s, %s", bits, guess, old);
    const char *word = new_word(writer, stmt, guess, value, NULL);
    emit_atomic(writer, place, TEXT(writer, "cas.b%u", bits), TEXT(writer, "%s, %s", guess, word), old);
    asm_emit(writer, "setp.ne.b%u %s, %s, %s", bits, missed, old, guess);
    asm_emit(writer, "@%s bra %s", missed, again);
}

void asm_fetch(Writer *writer, const Stmt *stmt) {
    Scalar scalar = stmt->value->type->scalar;
    unsigned bits = scalar_bits(scalar);
    Place place = asm_pointee(writer, stmt->args.items[0]);
    const char *value = asm_scalar(writer, stmt->value, NULL).text, *old = asm_temporary(writer, bits);
    const char *expected =
        stmt->fetch == FETCH_COMPARE ? asm_scalar(writer, stmt->args.items[1], NULL).text : NULL;
    bool tallies = stmt->target && place_space(stmt->target) != SPACE_PRIVATE;
    Place tally = tallies ? asm_locate(writer, stmt->target) : (Place){0};
    if (stmt->fetch == FETCH_BY_WARP)
        fetch_by_warp(writer, stmt, place, value);
    else if (stmt->fetch == FETCH_LOOP)
        swap_in_a_loop(writer, stmt, place, value, old);
    else if (stmt->fetch == FETCH_OP)
        fold_into(writer, place, stmt->op, scalar, value, old);
    else
        emit_atomic(writer, place, TEXT(writer, "%s.b%u", expected ? "cas" : "exch", bits),
                    expected ? TEXT(writer, "%s, %s", expected, value) : value, old);
    if (tallies) {
        const char *word = new_word(writer, stmt, old, value, expected);
        asm_emit(writer, "xor.b%u %s, %s, %s", bits, old, old, word);
        fold_into(writer, tally, OP_XOR, scalar, old, NULL);
    } else if (stmt->target) {
        asm_put(writer, stmt->target, &(Operand){.text = old});
    }
}
