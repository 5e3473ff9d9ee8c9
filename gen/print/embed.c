// Finds where an assignment can go inside the next statement, with the same meaning and nothing unsequenced.
#include "gen/ir/walk.h"
#include "gen/print/printer.h"

typedef struct {
    const Var *var;
    size_t count;
    bool has_pointer; // which might reach the variable too
} Mentions;

static void note_mention(void *context, Expr **slot) {
    Mentions *mentions = context;
    mentions->count += (*slot)->var == mentions->var;
    mentions->has_pointer |= (*slot)->type->kind == TYPE_POINTER;
}

static Mentions mentions_in(Expr *expr, const Var *var) {
    Mentions mentions = {.var = var};
    walk_expr(&(Walker){.expr = note_mention, .context = &mentions}, &expr);
    return mentions;
}

// Whether C evaluates the operand exactly once, whatever the values.
static bool is_evaluated_once(const Printer *printer, const Expr *operation, size_t operand) {
    const Spelling *spelling = expr_spelling(operation, printer->language);
    if (spelling->form == FORM_HELPER || spelling->form == FORM_ASM)
        return true;
    const char name[] = {'$', (char)('a' + operand), '\0'}, *use = strstr(spelling->text, name);
    return use && !strstr(use + 1, name) && !strpbrk(spelling->text, "?[") && !strstr(spelling->text, "&&") &&
           !strstr(spelling->text, "||");
}

static const Expr *certain_mention(const Printer *printer, const Expr *expr, const Var *var) {
    if (expr->kind != EXPR_OP || expr->type->kind != TYPE_SCALAR)
        return expr->var == var ? expr : NULL;
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *found = certain_mention(printer, expr->args.items[i], var);
        if (found)
            return is_evaluated_once(printer, expr, i) ? found : NULL;
    }
    return NULL;
}

Joint joint_of(const Printer *printer, const Stmt *assignment, const Stmt *next) {
    const Var *var = assignment->kind == STMT_ASSIGN ? assignment->target->var : NULL;
    bool takes_one = next->kind == STMT_ASSIGN || next->kind == STMT_IF || next->kind == STMT_SWITCH ||
                     (next->kind == STMT_RETURN && next->value);
    if (!assignment->embedding || !var || var->type->kind != TYPE_SCALAR || var->space != SPACE_PRIVATE ||
        var->is_volatile || !takes_one || next->value->type->kind != TYPE_SCALAR)
        return (Joint){0};
    Mentions in_target = mentions_in(next->target, var), in_value = mentions_in(next->value, var);
    if (in_target.count || in_target.has_pointer)
        return (Joint){0};
    const Expr *mention =
        assignment->embedding == EMBED_NESTED && in_value.count == 1 && !in_value.has_pointer
            ? certain_mention(printer, next->value, var)
            : NULL;
    return mention ? (Joint){assignment, mention, EMBED_NESTED}
                   : (Joint){assignment, next->value, EMBED_COMMA};
}

Code joint_code(Printer *printer) {
    Joint joint = printer->joint;
    printer->joint = (Joint){0};
    const char *assignment = assignment_text(printer, joint.assignment);
    Code code = expr_code(printer, joint.at);
    code.text = joint.embedding == EMBED_NESTED ? FORMAT(printer, "(%s)", assignment)
                                                : FORMAT(printer, "(%s, %s)", assignment, code.text);
    code.binding = BINDS_POSTFIX;
    code.is_literal = false;
    return code;
}
