// The whole source: the prelude that the kernel turns out to need, then records, tables and functions.
#include "gen/print/printer.h"
#include "util/kernel_file.h"

// NVRTC's --minimal leaves the texture functions out.
static const char *const minimal_texture[] = {
    "#ifdef __CUDACC_RTC_MINIMAL__",
    "typedef unsigned long long cudaTextureObject_t;",
    "template <class T> __device__ T tex1Dfetch(cudaTextureObject_t tex, int i) { T x, y, z, w; "
    "asm(\"tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];\" : \"=r\"(x), \"=r\"(y), \"=r\"(z), \"=r\"(w) : "
    "\"l\"(tex), \"r\"(i)); return x; }",
    "#endif",
};

// NVRTC 12.0 declares the dot products, but does not define them. 12.6 does.
static void print_dot_products(Printer *printer) {
    static const char *const instructions[] = {"dp4a", "dp2a.lo", "dp2a.hi"};
    printer_line(printer, "#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 6");
    for (unsigned use = 0; use < 2 * COUNT_OF(instructions); use++) {
        const char *name = op_info((OpId)(OP_DP4A + use / 2))->name, *type = use % 2 ? "unsigned" : "int";
        const char *ptx = use % 2 ? "u32" : "s32";
        if (printer->dot_products >> use & 1)
            printer_line(
                printer,
                "__device__ %s %s(%s a, %s b, %s c) { asm(\"%s.%s.%s %%0, %%1, %%2, %%0;\" : \"+r\"(c) : "
                "\"r\"(a), \"r\"(b)); return c; }",
                type, name, type, type, type, instructions[use / 2], ptx, ptx);
        if (use % 2 && printer->dot_products >> (use - 1) & 3)
            printer_line(printer, "#define __%s %s", name, name);
    }
    printer_line(printer, "#endif");
}

static void print_constants(Printer *printer) {
    uint32_t before = printer->lines;
    LIST_EACH(global, &printer->kernel->globals) {
        if ((*global)->space == SPACE_CONSTANT)
            printer_line(printer, "%s = %s;", var_declaration(printer, *global),
                         expr_initialiser(printer, (*global)->initial));
    }
    if (printer->lines > before)
        printer_line(printer, "%s", "");
}

static void print_prelude(Printer *printer) {
    if (!printer->is_cuda && printer->lanes_used[SCALAR_F64])
        printer_line(printer, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
    if (printer->uses_subgroups)
        printer_line(printer, "#pragma OPENCL EXTENSION cl_khr_subgroups : enable");
    if (!printer->is_cuda && printer->may_fuse)
        printer_line(printer, "#pragma OPENCL FP_CONTRACT OFF");
    for (size_t i = 0; printer->is_cuda && printer->uses_texture && i < COUNT_OF(minimal_texture); i++)
        printer_line(printer, "%s", minimal_texture[i]);
    if (printer->dot_products)
        print_dot_products(printer);
    types_define(printer);
    LIST_EACH(each, &printer->printed->spelling_lines)
        each->line += printer->lines + 1;
    LIST_EACH(each, &printer->support)
        printer_line(printer, "%s%s %s%s", printer->is_cuda ? "__device__ " : "", each->result, each->name,
                     each->rest);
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

Printed print_kernel(Arena *arena, const Kernel *kernel, Language language) {
    Arena scratch = {0};
    Printed printed = {.language = language};
    Printer printer = {.arena = &scratch,
                       .result_arena = arena,
                       .kernel = kernel,
                       .language = language,
                       .is_cuda = language == LANG_CUDA,
                       .printed = &printed,
                       .names = names_of_vars(&scratch, kernel)};
    functions_plan(&printer);
    records_define(&printer);
    print_constants(&printer);
    functions_print(&printer);

    Buffer rest = printer.text;
    printer.text = (Buffer){0};
    printer.lines = 0;
    print_prelude(&printer);
    buffer_append(&printer.text, rest.data, rest.length);

    printed.source = arena_strdup(arena, buffer_text(&printer.text));
    printed.body_lines = count_body_lines(printed.source);
    printed.options = printer.uses_subgroups                ? "-cl-std=CL3.0"
                      : printer.is_cuda && printer.may_fuse ? "--fmad=false"
                                                            : "";
    printed.launch =
        launch_standard(arena, kernel->block, kernel->grid, kernel->input,
                        (size_t)var_rows(kernel->in) * var_columns(kernel->in),
                        (size_t)var_rows(kernel->out) * var_columns(kernel->out), printer.uses_texture);
    buffer_free(&rest);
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
