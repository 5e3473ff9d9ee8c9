// Statements.
#include "gen/print/printer.h"

// Call it just before the statement's line is printed.
static void note_line(Printer *printer, const Stmt *stmt) {
    LIST_PUSH(printer->result_arena, &printer->printed->stmt_lines, (StmtLine){stmt, printer->lines + 1});
}

static const Declaration *declared_by(const Printer *printer, const Stmt *stmt) {
    if (!stmt->target || stmt->target->kind != EXPR_VAR)
        return NULL;
    const Declaration *declaration = &printer->declarations[stmt->target->var->id];
    return declaration->at == stmt ? declaration : NULL;
}

static const char *store_text(Printer *printer, const Stmt *stmt, const char *value) {
    const Expr *target = stmt->target;
    if (target->kind == EXPR_SPAN || target->kind == EXPR_SWIZZLE)
        return vector_store_text(printer, target, value);
    const char *left =
        declared_by(printer, stmt) ? var_declaration(printer, target->var) : expr_code(printer, target).text;
    return FORMAT(printer, "%s = %s", left, value);
}

// `x += y` or `x++`, or NULL where the assignment is not of that shape.
static const char *compound_text(Printer *printer, const Stmt *stmt) {
    const Expr *target = stmt->target, *value = stmt->value;
    if (value->kind != EXPR_OP || value->args.count != 2 || !expr_equal(target, value->args.items[0]) ||
        target->kind == EXPR_SPAN || place_root(target)->is_volatile ||
        (target->kind == EXPR_SWIZZLE && printer->dialect->lane) || place_root(target)->style == VAR_BOOL ||
        stmt->embedding || printer->joint.at)
        return NULL;
    const char *symbol = operation_compound_symbol(printer, value);
    if (!symbol)
        return NULL;
    Code left = expr_code(printer, target);
    Code right = code_bare(printer, code_wrapped(printer, expr_code(printer, value->args.items[1])));
    if (right.is_literal && right.bits == 1 && (value->op == OP_ADD || value->op == OP_SUB))
        return FORMAT(printer, "%s%s%s", code_within(printer, left, BINDS_POSTFIX, true), symbol, symbol);
    return FORMAT(printer, "%s %s= %s", left.text, symbol, right.text);
}

const char *assignment_text(Printer *printer, const Stmt *stmt) {
    if (stmt->by_memcpy && printer->is_cxx) {
        const char *to = address_code(printer, stmt->target).text,
                   *from = address_code(printer, stmt->value).text;
        return FORMAT(printer, "memcpy(%s, %s, sizeof(%s))", to, from, type_text(printer, stmt->value->type));
    }
    const char *compound = compound_text(printer, stmt);
    return compound ? compound : store_text(printer, stmt, expr_assigned(printer, stmt->value));
}

static const char *condition_text(Printer *printer, const Stmt *stmt) {
    return code_bare(printer, code_wrapped(printer, expr_code(printer, stmt->value))).text;
}

static void print_nested(Printer *printer, const Block *block) {
    printer->indent++;
    block_print(printer, block);
    printer->indent--;
}

static bool needs_braces(const Printer *printer, const Block *body) {
    if (body->count != 1)
        return true;
    const Stmt *only = body->items[0];
    return only->kind == STMT_IF || only->kind == STMT_LOOP || only->kind == STMT_SWITCH ||
           only->kind == STMT_LABEL || declared_by(printer, only);
}

static void print_if(Printer *printer, const Stmt *stmt) {
    bool is_braced = stmt->other.count || needs_braces(printer, &stmt->body);
    for (const char *head = "if";; head = "} else if") {
        note_line(printer, stmt);
        printer_line(printer, "%s (%s)%s", head, condition_text(printer, stmt), is_braced ? " {" : "");
        print_nested(printer, &stmt->body);
        if (stmt->other.count != 1 || stmt->other.items[0]->kind != STMT_IF)
            break;
        stmt = stmt->other.items[0];
    }
    if (stmt->other.count) {
        printer_line(printer, "} else {");
        print_nested(printer, &stmt->other);
    }
    if (is_braced)
        printer_line(printer, "}");
}

static const char *loop_head(Printer *printer, const Stmt *loop, const Stmt *start) {
    note_line(printer, loop);
    if (!loop->other.count && stmt_is_endless(loop))
        return "for (;;)";
    if (!loop->other.count)
        return FORMAT(printer, "while (%s)", condition_text(printer, loop));
    if (start)
        note_line(printer, start);
    const char *first = start ? assignment_text(printer, start) : "",
               *condition = condition_text(printer, loop);
    StringList steps = {0};
    LIST_EACH(step, &loop->other) {
        note_line(printer, *step);
        LIST_PUSH(printer->arena, &steps, assignment_text(printer, *step));
    }
    return FORMAT(printer, "for (%s; %s; %s)", first, condition, printer_join(printer, &steps, ", "));
}

// `start` is the assignment before the loop, if it goes in the loop's head.
static void print_loop(Printer *printer, const Stmt *loop, const Stmt *start) {
    if (loop->unroll == UNROLL_FULL)
        printer_line(printer, "#pragma unroll");
    else if (loop->unroll)
        printer_line(printer, "#pragma unroll %u", loop->unroll);
    if (loop->tests_last) {
        printer_line(printer, "do {");
        print_nested(printer, &loop->body);
        note_line(printer, loop);
        printer_line(printer, "} while (%s);", condition_text(printer, loop));
        return;
    }
    bool is_braced = needs_braces(printer, &loop->body);
    printer_line(printer, "%s%s", loop_head(printer, loop, start), is_braced ? " {" : "");
    print_nested(printer, &loop->body);
    if (is_braced)
        printer_line(printer, "}");
}

static void print_switch(Printer *printer, const Stmt *stmt) {
    const Block *body = &stmt->body;
    note_line(printer, stmt);
    printer_line(printer, "switch (%s) {", code_exact(printer, expr_code(printer, stmt->value)).text);
    for (size_t i = 0, end = 0; i < body->count; i = end) {
        const Stmt *label = body->items[i];
        for (end = i + 1; end < body->count && body->items[end]->kind != STMT_CASE;)
            end++;
        const char *colon = i + 1 == body->count ? ":;" : ":";
        note_line(printer, label);
        if (label->is_default)
            printer_line(printer, "default%s", colon);
        else
            printer_line(printer, "case %s%s",
                         code_bare(printer, code_literal(printer, stmt->value->type, label->bits)).text,
                         colon);
        print_nested(printer, &(Block){.items = body->items + i + 1, .count = end - i - 1});
    }
    printer_line(printer, "}");
}

static const char *print_text(Printer *printer, const Stmt *stmt) {
    const char *format = "bad", *arguments = "";
    LIST_EACH(arg, &stmt->args) {
        Scalar scalar = op_letter_type('P', (*arg)->type)->scalar;
        // As many as the type's literals have.
        size_t longs = scalar_bits(scalar) == 64 ? strlen(printer->dialect->scalars[SCALAR_I64].suffix) : 0;
        format =
            FORMAT(printer, "%s %%%.*s%c", format, (int)longs, "ll", scalar_is_signed(scalar) ? 'd' : 'u');
        Code value = code_convert(printer, expr_code(printer, *arg), type_scalar(scalar));
        arguments = FORMAT(printer, "%s, %s", arguments, value.text);
    }
    return FORMAT(printer, "printf(\"%s\\n\"%s);", format, arguments);
}

// The preprocessor would split it at a comma between braces.
static const char *macro_argument(Printer *printer, const char *text) {
    return strchr(text, '{') ? FORMAT(printer, "(%s)", text) : text;
}

// A call whose result goes to the statement's target, if that is a private variable.
static const char *with_result(Printer *printer, const Stmt *stmt, const char *call) {
    bool stores = stmt->target && place_space(stmt->target) == SPACE_PRIVATE;
    return FORMAT(printer, "%s;", stores ? store_text(printer, stmt, call) : call);
}

static const char *simple_text(Printer *printer, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_ASSIGN: return FORMAT(printer, "%s;", assignment_text(printer, stmt));
    case STMT_BREAK: return "break;";
    case STMT_CONTINUE: return "continue;";
    case STMT_RETURN:
        return stmt->value ? FORMAT(printer, "return %s;", expr_assigned(printer, stmt->value)) : "return;";
    case STMT_GOTO: return FORMAT(printer, "goto L%u;", stmt->label);
    case STMT_LABEL: return FORMAT(printer, "L%u:;", stmt->label);
    case STMT_CALL: return with_result(printer, stmt, call_text(printer, stmt));
    case STMT_BARRIER:
        if (stmt->value)
            return with_result(printer, stmt, printer->dialect->vote(printer, stmt));
        return stmt->fences_global ? printer->dialect->global_barrier : printer->dialect->barrier;
    case STMT_ATOMIC: {
        const char *address = address_code(printer, stmt->target).text;
        return printer->dialect->atomic(printer, stmt, address, expr_code(printer, stmt->value));
    }
    case STMT_WARP:
    case STMT_WARP_SYNC: return with_result(printer, stmt, printer->dialect->warp(printer, stmt));
    case STMT_INSTRUCTION: return with_result(printer, stmt, instruction_call(printer, stmt));
    case STMT_FETCH: return with_result(printer, stmt, fetch_text(printer, stmt));
    case STMT_TRAP:
        return stmt->value
                   ? FORMAT(printer, "assert(%s);", macro_argument(printer, condition_text(printer, stmt)))
                   : printer->dialect->trap;
    case STMT_PRINT: return print_text(printer, stmt);
    case STMT_IF:
    case STMT_LOOP:
    case STMT_SWITCH:
    case STMT_CASE: break;
    }
    UNREACHABLE();
}

void block_print(Printer *printer, const Block *block) {
    for (size_t i = 0; i < block->count; i++) {
        const Stmt *stmt = block->items[i];
        const Declaration *declaration = declared_by(printer, stmt);
        if (!printer->joint.at && i + 1 < block->count) {
            printer->joint = joint_of(printer, stmt, block->items[i + 1]);
            if (printer->joint.at) {
                note_line(printer, stmt);
                continue;
            }
        }
        if (block_starts_loop(block, i) && (!declaration || declaration->is_loop_local)) {
            print_loop(printer, block->items[++i], stmt);
        } else if (stmt->kind == STMT_LOOP) {
            print_loop(printer, stmt, NULL);
        } else if (stmt->kind == STMT_IF) {
            print_if(printer, stmt);
        } else if (stmt->kind == STMT_SWITCH) {
            print_switch(printer, stmt);
        } else {
            note_line(printer, stmt);
            printer_line(printer, "%s", simple_text(printer, stmt));
        }
    }
}
