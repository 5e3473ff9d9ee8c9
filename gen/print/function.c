// Functions, their calls and their variables, with the C++ styles of helpers.
#include "gen/ir/walk.h"
#include "gen/print/printer.h"

typedef struct {
    const Function *helper, *walking, *caller;
    bool has_many_callers, assigns_first;
} HelperUse;

static void note_use(void *context, Stmt *stmt) {
    HelperUse *use = context;
    if (stmt->kind == STMT_CALL && stmt->callee == use->helper) {
        use->has_many_callers |= use->caller && use->caller != use->walking;
        use->caller = use->walking;
    }
    if (stmt->target && use->helper->params.count)
        use->assigns_first |= stmt->target->var == use->helper->params.items[0];
}

static HelperUse find_uses(const Kernel *kernel, size_t position) {
    HelperUse use = {.helper = kernel->helpers.items[position]};
    for (size_t i = position; i <= kernel->helpers.count; i++) {
        use.walking = i < kernel->helpers.count ? kernel->helpers.items[i] : kernel->entry;
        walk_block(&(Walker){.stmt = note_use, .context = &use}, &use.walking->body);
    }
    return use;
}

static bool symbol_is_taken(const Printer *printer, const Type *owner, const char *symbol) {
    for (size_t i = 0; i < printer->kernel->helpers.count; i++) {
        const HelperForm *form = &printer->forms[i];
        if (form->owner == owner && form->symbol && strcmp(form->symbol, symbol) == 0)
            return true;
    }
    return false;
}

// A struct has each operator once, so that no call depends on overloading. NULL if none is left.
static const char *free_symbol(const Printer *printer, const Function *helper, const HelperForm *form) {
    const Type *owner = form->owner;
    static const char *const symbols[2][5] = {{"+=", "-=", "*=", "^=", "|="}, {"+", "-", "*", "^", "|"}};
    for (size_t i = 0; helper->params.count == 2 && !form->takes_item && i < COUNT_OF(symbols[0]); i++) {
        if (!symbol_is_taken(printer, owner, symbols[helper->result != NULL][i]))
            return symbols[helper->result != NULL][i];
    }
    return symbol_is_taken(printer, owner, "()") ? NULL : "()";
}

typedef struct {
    const Printer *printer;
    bool takes_item;
} Callees;

static void note_callee(void *context, Stmt *stmt) {
    Callees *callees = context;
    const Printer *printer = callees->printer;
    if (stmt->kind == STMT_CALL)
        callees->takes_item |= printer->forms[helper_position(printer->kernel, stmt->callee)].takes_item;
}

static bool takes_item(const Printer *printer, const Function *helper) {
    if (!printer->dialect->item)
        return false;
    Callees callees = {printer, function_asks_thread(helper) || function_cooperates(helper)};
    walk_block(&(Walker){.stmt = note_callee, .context = &callees}, &helper->body);
    return callees.takes_item;
}

static HelperForm choose_form(const Printer *printer, size_t position) {
    const Kernel *kernel = printer->kernel;
    const Function *helper = kernel->helpers.items[position];
    HelperForm plain = {.style = FUNCTION_PLAIN, .takes_item = takes_item(printer, helper)}, form = plain;
    form.style = helper->style;
    if (helper->style <= FUNCTION_FORCE_INLINE)
        return form;
    if (!printer->is_cxx)
        return plain;
    if (helper->style == FUNCTION_TEMPLATE)
        return helper->params.count ? form : plain;
    HelperUse use = find_uses(kernel, position);
    if (helper->style == FUNCTION_LAMBDA) {
        form.caller = use.caller;
        bool fits = use.caller && !use.has_many_callers && use.caller->style != FUNCTION_LAMBDA;
        return fits ? form : plain;
    }
    const Type *first = helper->params.count ? helper->params.items[0]->type : NULL;
    if (first && first->kind == TYPE_POINTER && first->element->kind == TYPE_STRUCT && !use.assigns_first)
        form.owner = first->element;
    if (helper->style == FUNCTION_MEMBER)
        return form.owner ? form : plain;
    form.symbol = form.owner ? free_symbol(printer, helper, &form) : NULL;
    form.owner = form.symbol ? form.owner : NULL;
    return form;
}

void functions_plan(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    printer->forms = ARENA_ARRAY(printer->arena, HelperForm, kernel->helpers.count);
    printer->declarations = ARENA_ARRAY(printer->arena, Declaration, kernel->var_ids);
    for (size_t i = 0; i < kernel->helpers.count; i++) {
        printer->forms[i] = choose_form(printer, i);
        scopes_plan(printer, kernel->helpers.items[i]);
    }
    scopes_plan(printer, kernel->entry);
}

static const char *restrict_text(const Printer *printer, const Var *var) {
    return var->is_restrict ? printer->dialect->restricted : "";
}

// `base` is as for declarator_text.
static const char *declaration_text(Printer *printer, const Var *var, const char *base) {
    const Type *type = var->type;
    const char *name = FORMAT(printer, "%s%s", restrict_text(printer, var), printer->names[var->id]);
    base = base ? base : type_text(printer, type_innermost(type));
    if (var->is_reference && printer->is_cxx)
        return FORMAT(printer, "%s &%s", pointee_text(printer, base, type->space, type->is_const), name);
    return FORMAT(printer, "%s%s", var->is_volatile ? "volatile " : "",
                  declarator_text(printer, type, base, name));
}

const char *var_declaration(Printer *printer, const Var *var) {
    if (var->style == VAR_DYNAMIC && printer->dialect->has & HAS_DYNAMIC_SHARED) {
        printer->dynamic_shared = type_size(var->type);
        const char *name = FORMAT(printer, "%s[]", printer->names[var->id]);
        return FORMAT(printer, "extern %s%s%s", printer->dialect->variable_space[var->space],
                      var->is_volatile ? "volatile " : "",
                      declarator_text(printer, var->type->element, NULL, name));
    }
    return FORMAT(printer, "%s%s", printer->dialect->variable_space[var->space],
                  declaration_text(printer, var, var->style == VAR_BOOL ? "bool" : NULL));
}

// The parameter list with its parentheses, and a member's `const`.
static const char *params_text(Printer *printer, const Function *helper, const HelperForm *form) {
    StringList params = {0};
    for (size_t i = form->owner ? 1 : 0; i < helper->params.count; i++) {
        const char *base = i == 0 && form->style == FUNCTION_TEMPLATE ? "T" : NULL;
        LIST_PUSH(printer->arena, &params, declaration_text(printer, helper->params.items[i], base));
    }
    if (form->takes_item)
        LIST_PUSH(printer->arena, &params, printer->dialect->item_param);
    const Type *self = form->owner ? helper->params.items[0]->type : NULL;
    bool is_const = self && (self->is_const || self->space == SPACE_CONSTANT);
    const char *list = params.count || printer->is_cxx ? printer_join(printer, &params, ", ") : "void";
    return FORMAT(printer, "(%s)%s", list, is_const ? " const" : "");
}

static const char *result_text(Printer *printer, const Function *helper) {
    return helper->result ? type_text(printer, helper->result) : "void";
}

static const char *helper_name(Printer *printer, size_t position) {
    const HelperForm *form = &printer->forms[position];
    if (form->style == FUNCTION_OPERATOR)
        return FORMAT(printer, "operator%s", form->symbol ? form->symbol : "()");
    return FORMAT(printer, "f%zu", position);
}

void members_declare(Printer *printer, const Type *record) {
    for (size_t i = 0; i < printer->kernel->helpers.count; i++) {
        const Function *helper = printer->kernel->helpers.items[i];
        if (printer->forms[i].owner == record)
            printer_line(printer, "%s%s %s%s;", printer->dialect->function, result_text(printer, helper),
                         helper_name(printer, i), params_text(printer, helper, &printer->forms[i]));
    }
}

static Code argument_code(Printer *printer, const Stmt *call, size_t i) {
    if (printer->is_cxx && call->callee->params.items[i]->is_reference)
        return pointee_code(printer, call->args.items[i]);
    return code_bare(printer, expr_code(printer, call->args.items[i]));
}

const char *call_text(Printer *printer, const Stmt *call) {
    size_t position = helper_position(printer->kernel, call->callee);
    const HelperForm *form = &printer->forms[position];
    const char *object =
        form->owner ? code_within(printer, pointee_code(printer, call->args.items[0]), BINDS_POSTFIX, true)
                    : NULL;
    if (form->symbol && form->symbol[0] != '(')
        return FORMAT(printer, "%s %s %s", object, form->symbol,
                      code_within(printer, argument_code(printer, call, 1), BINDS_UNARY, false));
    StringList arguments = {0};
    for (size_t i = form->owner ? 1 : 0; i < call->args.count; i++)
        LIST_PUSH(printer->arena, &arguments, argument_code(printer, call, i).text);
    if (form->takes_item)
        LIST_PUSH(printer->arena, &arguments, printer->dialect->item);
    const char *callee = helper_name(printer, position);
    if (form->style == FUNCTION_OPERATOR)
        callee = object ? object : FORMAT(printer, "F%zu{}", position);
    else if (form->style == FUNCTION_MEMBER)
        callee = FORMAT(printer, "%s.%s", object, callee);
    else if (form->style == FUNCTION_TEMPLATE)
        callee =
            FORMAT(printer, "%s<%s>", callee, type_text(printer, type_innermost(call->args.items[0]->type)));
    return FORMAT(printer, "%s(%s)", callee, printer_join(printer, &arguments, ", "));
}

static void print_helper(Printer *printer, size_t position);

void function_body_print(Printer *printer, const Function *function, const Var *self) {
    const Kernel *kernel = printer->kernel;
    printer->indent++;
    for (size_t i = 0; i < kernel->helpers.count; i++) {
        if (printer->forms[i].caller == function)
            print_helper(printer, i);
    }
    LIST_EACH(global, &kernel->globals) {
        if (function == kernel->entry && (*global)->space == SPACE_SHARED && !printer->dialect->print_entry)
            printer_line(printer, "%s;", var_declaration(printer, *global));
    }
    threads_declare(printer, function);
    LIST_EACH(local, &function->locals) {
        const Declaration *declaration = &printer->declarations[(*local)->id];
        if (declaration->is_used && !declaration->at)
            printer_line(printer, "%s;", var_declaration(printer, *local));
    }
    printer->self = self;
    block_print(printer, &function->body);
    printer->indent--;
}

static const char *qualifiers_text(Printer *printer, const HelperForm *form) {
    const Dialect *dialect = printer->dialect;
    if (form->style == FUNCTION_NOINLINE || form->style == FUNCTION_FORCE_INLINE)
        return form->style == FUNCTION_NOINLINE ? dialect->no_inline : dialect->force_inline;
    if (form->style == FUNCTION_TEMPLATE || (form->owner && record_is_template(printer, form->owner)))
        return FORMAT(printer, "template <%s> %s", form->owner ? "" : "class T", dialect->function);
    return dialect->function;
}

static void print_helper(Printer *printer, size_t position) {
    const Function *helper = printer->kernel->helpers.items[position];
    const HelperForm *form = &printer->forms[position];
    const char *name = helper_name(printer, position), *params = params_text(printer, helper, form);
    if (form->style == FUNCTION_LAMBDA) {
        printer_line(printer, "auto %s = []%s -> %s {", name, params, result_text(printer, helper));
        function_body_print(printer, helper, NULL);
        printer_line(printer, "};");
        return;
    }
    bool is_functor = form->style == FUNCTION_OPERATOR && !form->owner;
    if (is_functor) {
        printer_line(printer, "struct F%zu {", position);
        printer->indent++;
    }
    if (form->owner)
        name = FORMAT(printer, "%s::%s", type_text(printer, form->owner), name);
    printer_line(printer, "%s%s %s%s {", qualifiers_text(printer, form), result_text(printer, helper), name,
                 params);
    function_body_print(printer, helper, form->owner ? helper->params.items[0] : NULL);
    printer_line(printer, "}");
    if (is_functor) {
        printer->indent--;
        printer_line(printer, "};");
    }
    printer_line(printer, "%s", "");
}

static void note_texture(void *context, Expr **slot) {
    ((Printer *)context)->uses_texture |= (*slot)->kind == EXPR_TEXTURE;
}

static void print_entry(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    const char *word = type_text(printer, type_scalar(SCALAR_U32));
    walk_block(&(Walker){.expr = note_texture, .context = printer}, &kernel->entry->body);
    if (printer->dialect->print_entry) {
        printer->dialect->print_entry(printer);
        return;
    }
    printer_line(printer, "%svoid k(%s *%sin, %s *%sout%s%s) {", printer->dialect->entry,
                 pointee_text(printer, word, SPACE_GLOBAL, true), restrict_text(printer, kernel->in),
                 pointee_text(printer, word, SPACE_GLOBAL, false), restrict_text(printer, kernel->out),
                 printer->uses_texture ? ", " : "",
                 printer->uses_texture ? printer->dialect->texture_param : "");
    function_body_print(printer, kernel->entry, NULL);
    printer_line(printer, "}");
}

void functions_print(Printer *printer) {
    for (size_t i = 0; i < printer->kernel->helpers.count; i++) {
        if (printer->forms[i].style != FUNCTION_LAMBDA)
            print_helper(printer, i);
    }
    print_entry(printer);
}
