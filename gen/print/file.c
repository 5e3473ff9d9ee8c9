// The whole source: the prelude that the kernel turns out to need, then records, tables and functions.
#include "gen/print/printer.h"
#include "util/kernel_file.h"

static void print_constants(Printer *printer) {
    uint32_t before = printer->lines;
    LIST_EACH(global, &printer->kernel->globals) {
        if ((*global)->space == SPACE_CONSTANT && !printer->declarations[(*global)->id].is_argument)
            printer_line(printer, "%s = %s;", var_declaration(printer, *global),
                         expr_initialiser(printer, (*global)->initial));
    }
    if (printer->lines > before)
        printer_line(printer, "%s", "");
}

static void print_prelude(Printer *printer) {
    printer->printed->options = printer->dialect->prelude(printer);
    types_define(printer);
    LIST_EACH(each, &printer->printed->spelling_lines)
        each->line += printer->lines + 1;
    LIST_EACH(each, &printer->support)
        printer_line(printer, "%s%s %s%s", printer->dialect->function, each->result, each->name, each->rest);
    if (printer->lines)
        printer_line(printer, "%s", "");
    LIST_EACH(each, &printer->printed->stmt_lines)
        each->line += printer->lines;
}

static uint32_t count_body_lines(const char *source) {
    uint32_t count = 0;
    for (const char *line = source; *line; line += strcspn(line, "\n") + 1)
        count += line[strspn(line, " {};")] != '\n';
    return count;
}

static void print_c(Printer *printer, Dialect *dialect) {
    functions_plan(printer);
    if (dialect->fit)
        dialect->fit(printer, dialect);
    records_define(printer);
    print_constants(printer);
    functions_print(printer);

    Buffer rest = printer->text;
    printer->functions = buffer_text(&rest);
    printer->text = (Buffer){0};
    printer->lines = 0;
    print_prelude(printer);
    buffer_append(&printer->text, rest.data, rest.length);
    buffer_free(&rest);
}

Printed print_kernel(Arena *arena, const Kernel *kernel, Language language) {
    Arena scratch = {0};
    Printed printed = {.language = language};
    Dialect dialect = *dialect_of(language);
    Printer printer = {.arena = &scratch,
                       .result_arena = arena,
                       .kernel = kernel,
                       .language = language,
                       .dialect = &dialect,
                       .is_cxx = language_has(language, HAS_CXX),
                       .printed = &printed,
                       .names = names_of_vars(&scratch, kernel)};
    if (dialect.print)
        dialect.print(&printer);
    else
        print_c(&printer, &dialect);

    printed.source = arena_strdup(arena, buffer_text(&printer.text));
    printed.body_lines = count_body_lines(printed.source);
    printed.launch =
        launch_standard(arena, kernel->block, kernel->grid, kernel->input,
                        (size_t)var_rows(kernel->in) * var_columns(kernel->in),
                        (size_t)var_rows(kernel->out) * var_columns(kernel->out), printer.uses_texture);
    printed.launch.dynamic_shared = printer.dynamic_shared;
    buffer_free(&printer.text);
    arena_free(&scratch);
    return printed;
}

uint32_t print_file(Buffer *text, const Printed *printed, const Evaluation *evaluation) {
    size_t start = text->length;
    bool is_known = evaluation && evaluation->fault == FAULT_NONE;
    kernel_file_write_header(text, &printed->launch, is_known ? evaluation->out : NULL, printed->options);
    uint32_t lines = 0;
    for (size_t i = start; i < text->length; i++)
        lines += text->data[i] == '\n';
    buffer_puts(text, printed->source);
    return lines;
}

uint32_t printed_stmt_line(const Printed *printed, const Stmt *stmt) {
    LIST_EACH(each, &printed->stmt_lines) {
        if (each->stmt == stmt)
            return each->line;
    }
    return 0;
}

static bool expr_holds(const Expr *tree, const Expr *wanted) {
    if (!tree || tree == wanted)
        return tree;
    LIST_EACH(arg, &tree->args) {
        if (expr_holds(*arg, wanted))
            return true;
    }
    return false;
}

uint32_t printed_expr_line(const Printed *printed, const Expr *expr) {
    if (language_has(printed->language, HAS_ONLY_ASM) && printed_spelling_line(printed, expr))
        return printed_spelling_line(printed, expr);
    LIST_EACH(each, &printed->stmt_lines) {
        bool holds = expr_holds(each->stmt->target, expr) || expr_holds(each->stmt->value, expr);
        LIST_EACH(arg, &each->stmt->args)
            holds |= expr_holds(*arg, expr);
        if (holds)
            return each->line;
    }
    return 0;
}

uint32_t printed_spelling_line(const Printed *printed, const Expr *expr) {
    LIST_EACH(each, &printed->spelling_lines) {
        if (each->expr == expr)
            return each->line;
    }
    return 0;
}
