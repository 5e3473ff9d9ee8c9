// Atomics with a result. A dialect spells those that its language has; loops and tallies are made of them.
#include "gen/print/printer.h"

// The word that the fetch leaves, from the word `old`, the value `a` and the expected `b`.
static const char *new_word(Printer *printer, const Stmt *stmt) {
    static const char *const symbols[OP_COUNT] = {
        [OP_ADD] = "+", [OP_SUB] = "-", [OP_MUL] = "*", [OP_AND] = "&", [OP_OR] = "|", [OP_XOR] = "^"};
    if (stmt->fetch >= FETCH_EXCHANGE)
        return stmt->fetch == FETCH_EXCHANGE ? "a" : "old == b ? a : old";
    if (stmt->op == OP_MIN || stmt->op == OP_MAX)
        return stmt->op == OP_MIN ? "a < old ? a : old" : "a > old ? a : old";
    if (!scalar_is_signed(stmt->value->type->scalar))
        return FORMAT(printer, "old %s a", symbols[stmt->op]);
    return FORMAT(printer, "(int)((%s)old %s a)", type_text(printer, type_scalar(SCALAR_U32)),
                  symbols[stmt->op]);
}

// Statements that do the fetch, and leave its result in `old`. A loop starts from a guess, since a plain read
// of the word would race.
static const char *fetch_into_old(Printer *printer, const Stmt *stmt, Fetch fetch) {
    const char *type = type_text(printer, stmt->value->type);
    fetch.pointer = "p";
    fetch.value = "a";
    fetch.expected = "b";
    if (stmt->fetch != FETCH_LOOP)
        return FORMAT(printer, "%s old = %s;", type, printer->dialect->fetch(printer, &fetch));
    fetch.kind = FETCH_COMPARE;
    fetch.value = new_word(printer, stmt);
    fetch.expected = "old";
    return FORMAT(printer, "%s old, seen = 0; do { old = seen; seen = %s; } while (seen != old);", type,
                  printer->dialect->fetch(printer, &fetch));
}

static const char *operand_text(Printer *printer, const Expr *operand) {
    return code_exact(printer, expr_code(printer, operand)).text;
}

const char *fetch_text(Printer *printer, const Stmt *stmt) {
    const Expr *pointer = stmt->args.items[0];
    Fetch fetch = {stmt->fetch, stmt->op, pointer->type, expr_code(printer, pointer).text, NULL, NULL};
    fetch.value = operand_text(printer, stmt->value);
    fetch.expected = stmt->fetch == FETCH_COMPARE ? operand_text(printer, stmt->args.items[1]) : NULL;
    bool tallies = stmt->target && place_space(stmt->target) != SPACE_PRIVATE;
    if (!tallies && stmt->fetch != FETCH_LOOP)
        return printer->dialect->fetch(printer, &fetch);

    const char *type = type_text(printer, stmt->value->type);
    const char *params =
        FORMAT(printer, "%s, %s a", declarator_text(printer, pointer->type, NULL, "p"), type);
    const char *arguments = FORMAT(printer, "%s, %s", fetch.pointer, fetch.value), *ending = "return old";
    if (fetch.expected) {
        params = FORMAT(printer, "%s, %s b", params, type);
        arguments = FORMAT(printer, "%s, %s", arguments, fetch.expected);
    }
    if (tallies) {
        params = FORMAT(printer, "%s, %s", params, declarator_text(printer, pointer->type, NULL, "tally"));
        arguments = FORMAT(printer, "%s, %s", arguments, address_code(printer, stmt->target).text);
        const char *change = FORMAT(printer, "old ^ (%s)", new_word(printer, stmt));
        ending = printer->dialect->fetch(printer,
                                         &(Fetch){FETCH_OP, OP_XOR, pointer->type, "tally", change, NULL});
    }
    const char *stem = FORMAT(printer, "%s_%s_%s", tallies ? "tally" : "cas",
                              stmt->fetch < FETCH_EXCHANGE ? op_info(stmt->op)->name : "swap",
                              type_tag(printer, stmt->value->type));
    return printer_call(
        printer, stem, tallies ? "void" : type,
        FORMAT(printer, "(%s) { %s %s; }", params, fetch_into_old(printer, stmt, fetch), ending), arguments);
}
