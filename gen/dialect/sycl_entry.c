// SYCL's host function k, which moves the words and submits the kernel, in each KernelStyle.
#include "gen/dialect/sycl.h"
#include "gen/ir/walk.h"

// Devices take 1024 bytes of arguments at least, and accessors need their share.
enum { MOST_TABLE_BYTES = 256 };

// ---- What fits the kernel ----

// A free function takes two pointers, and nothing else.
static uint32_t style_of(const Kernel *kernel) {
    return kernel->style & KERNEL_FREE ? KERNEL_FREE | KERNEL_USM : kernel->style;
}

typedef struct {
    const Var *var;
    bool is_found;
} Sought;

static void note_view(void *context, Expr **slot) {
    Sought *sought = context;
    if ((*slot)->kind == EXPR_VIEW)
        sought->is_found |= !sought->var || place_root((*slot)->args.items[0]) == sought->var;
}

bool sycl_is_viewed(const Kernel *kernel, const Var *var) {
    Sought sought = {var, false};
    walk_kernel(&(Walker){.expr = note_view, .context = &sought}, kernel);
    return sought.is_found;
}

static void note_var(void *context, Expr **slot) {
    Sought *sought = context;
    sought->is_found |= (*slot)->var == sought->var;
}

static bool helpers_read(const Kernel *kernel, const Var *var) {
    Sought sought = {var, false};
    LIST_EACH(helper, &kernel->helpers)
        walk_block(&(Walker){.expr = note_var, .context = &sought}, &(*helper)->body);
    return sought.is_found;
}

static unsigned dimensions(const Kernel *kernel) {
    return kernel->block[2] * kernel->grid[2] > 1 ? 3 : kernel->block[1] * kernel->grid[1] > 1 ? 2 : 1;
}

static bool is_plain_range(const Kernel *kernel) {
    bool fits = style_of(kernel) & KERNEL_RANGE && dimensions(kernel) == 1 && !kernel_shared_bytes(kernel) &&
                !function_cooperates(kernel->entry);
    LIST_EACH(helper, &kernel->helpers)
        fits &= !function_cooperates(*helper);
    return fits;
}

// Whether the kernel indexes the shared variable's accessor itself, and not a pointer or reference into it.
static bool is_indexed_directly(const Kernel *kernel, const Var *var) {
    return var->type->kind == TYPE_ARRAY && var->type->element->kind != TYPE_ARRAY && !var->is_volatile &&
           !sycl_is_viewed(kernel, var);
}

// SYCL's last dimension is the one that varies fastest.
static void fit_ids(Printer *printer, Dialect *dialect) {
    const Kernel *kernel = printer->kernel;
    unsigned count = dimensions(kernel);
    for (unsigned axis = 0; axis < 3; axis++) {
        dialect->local_id[axis] =
            axis < count ? FORMAT(printer, "item.get_local_id(%u)", count - 1 - axis) : "0";
        dialect->group_id[axis] =
            axis < count ? FORMAT(printer, "item.get_group(%u)", count - 1 - axis) : "0";
    }
    dialect->global_id_x = FORMAT(printer, "item.get_global_id(%u)", count - 1);
    dialect->group_width = FORMAT(printer, "item.get_local_range(%u)", count - 1);
    dialect->item_param = FORMAT(printer, "sycl::nd_item<%u> item", count);
    if (!is_plain_range(kernel))
        return;
    dialect->global_id_x = "item[0]";
    dialect->group_width = FORMAT(printer, "%u", kernel->block[0]);
    dialect->local_id[0] =
        kernel->grid[0] > 1 ? FORMAT(printer, "item[0] %% %u", kernel->block[0]) : "item[0]";
    dialect->group_id[0] = FORMAT(printer, "item[0] / %u", kernel->block[0]);
    dialect->item_param = "sycl::item<1> item";
}

void sycl_entry_fit(Printer *printer, Dialect *dialect) {
    const Kernel *kernel = printer->kernel;
    fit_ids(printer, dialect);
    size_t room = style_of(kernel) & KERNEL_TABLES ? MOST_TABLE_BYTES : 0;
    LIST_EACH(each, &kernel->globals) {
        const Var *var = *each;
        if (var->space == SPACE_CONSTANT && type_size(var->type) <= room && !helpers_read(kernel, var)) {
            printer->declarations[var->id].is_argument = true;
            room -= type_size(var->type);
        }
    }
}

// ---- Arguments ----

typedef struct {
    const Var *var;
    const char *name;
    const char *member; // its declaration in a struct
    const char *value;  // a table's initialiser, or what an accessor is constructed from; NULL for a pointer
} Argument;
typedef LIST_OF(Argument) ArgumentList;

static uint32_t word_count(const Var *buffer) {
    return var_rows(buffer) * var_columns(buffer);
}

static Argument buffer_argument(Printer *printer, const Var *var) {
    const char *name = printer->names[var->id];
    bool is_in = var == printer->kernel->in;
    if (style_of(printer->kernel) & KERNEL_USM)
        return (Argument){var, name,
                          FORMAT(printer, "%sunsigned *%s%s", is_in ? "const " : "",
                                 var->is_restrict ? printer->dialect->restricted : "", name),
                          NULL};
    return (Argument){
        var, name,
        FORMAT(printer, "sycl::accessor<unsigned%s> %s", is_in ? ", 1, sycl::access_mode::read" : "", name),
        FORMAT(printer, "%s_buffer, h", name)};
}

static const char *leaf_text(Printer *printer, const Var *var) {
    return var->style == VAR_BOOL ? "bool" : type_text(printer, type_leaf(var->type));
}

static Argument shared_argument(Printer *printer, const Var *var) {
    const Type *leaf = type_leaf(var->type);
    const char *name = FORMAT(printer, "%s%s", printer->names[var->id],
                              is_indexed_directly(printer->kernel, var) ? "" : "_local");
    return (Argument){var, name,
                      FORMAT(printer, "sycl::local_accessor<%s> %s", leaf_text(printer, var), name),
                      FORMAT(printer, "sycl::range<1>(%zu), h", type_size(var->type) / type_size(leaf))};
}

static ArgumentList list_arguments(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    ArgumentList arguments = {0};
    LIST_PUSH(printer->arena, &arguments, buffer_argument(printer, kernel->in));
    LIST_PUSH(printer->arena, &arguments, buffer_argument(printer, kernel->out));
    LIST_EACH(each, &kernel->globals) {
        const Var *var = *each;
        const char *name = printer->names[var->id];
        if (var->space == SPACE_SHARED)
            LIST_PUSH(printer->arena, &arguments, shared_argument(printer, var));
        else if (printer->declarations[var->id].is_argument)
            LIST_PUSH(printer->arena, &arguments,
                      (Argument){var, name, declarator_text(printer, var->type, NULL, name),
                                 expr_initialiser(printer, var->initial)});
    }
    return arguments;
}

static void open_block(Printer *printer, const char *head) {
    printer_line(printer, "%s {", head);
    printer->indent++;
}

static void close_block(Printer *printer, const char *tail) {
    printer->indent--;
    printer_line(printer, "}%s", tail);
}

static void declare_members(Printer *printer, const ArgumentList *arguments) {
    LIST_EACH(argument, arguments)
        printer_line(printer, "%s;", argument->member);
}

// Defines the arguments in the command group, and returns the initialisers of a struct of them.
static const char *define_arguments(Printer *printer, const ArgumentList *arguments) {
    bool in_struct = style_of(printer->kernel) & (KERNEL_FUNCTOR | KERNEL_BUNDLE);
    StringList parts = {0};
    LIST_EACH(argument, arguments) {
        bool is_table = argument->var->space == SPACE_CONSTANT;
        if (argument->value && !(is_table && in_struct))
            printer_line(printer, is_table ? "%s = %s;" : "%s(%s);", argument->member, argument->value);
        LIST_PUSH(printer->arena, &parts, is_table ? argument->value : argument->name);
    }
    return printer_join(printer, &parts, ", ");
}

// ---- The kernel ----

static void declare_alias(Printer *printer, const Var *var, const char *accessor) {
    const char *name = printer->names[var->id], *qualifier = var->is_volatile ? "volatile " : "";
    const Type *type = var->type;
    if (type->kind != TYPE_ARRAY)
        printer_line(printer, "%s%s &%s = %s[0];", qualifier, leaf_text(printer, var), name, accessor);
    else if (type->element->kind != TYPE_ARRAY)
        printer_line(printer, "%s%s *%s = &%s[0];", qualifier, leaf_text(printer, var), name, accessor);
    else
        printer_line(printer, "auto %s = (%s%s)&%s[0];", name, qualifier,
                     declarator_text(printer, type->element, leaf_text(printer, var), "(*)"), accessor);
}

static void print_body(Printer *printer, const ArgumentList *arguments) {
    LIST_EACH(argument, arguments) {
        const Var *var = argument->var;
        const char *path =
            FORMAT(printer, "%s%s", style_of(printer->kernel) & KERNEL_BUNDLE ? "args." : "", argument->name);
        if (var->space == SPACE_SHARED && !is_indexed_directly(printer->kernel, var))
            declare_alias(printer, var, path);
        else
            printer->names[var->id] = path;
    }
    printer->indent--;
    function_body_print(printer, printer->kernel->entry, NULL);
    printer->indent++;
}

static void define_types(Printer *printer, const ArgumentList *arguments) {
    uint32_t style = style_of(printer->kernel);
    if (style & KERNEL_BUNDLE) {
        open_block(printer, "struct Arguments");
        declare_members(printer, arguments);
        close_block(printer, ";");
        printer_line(printer, "%s", "");
    }
    if (!(style & KERNEL_FUNCTOR))
        return;
    open_block(printer, "struct Kernel");
    if (style & KERNEL_BUNDLE)
        printer_line(printer, "Arguments args;");
    else
        declare_members(printer, arguments);
    open_block(printer, FORMAT(printer, "void operator()(%s) const", printer->dialect->item_param));
    print_body(printer, arguments);
    close_block(printer, "");
    close_block(printer, ";");
    printer_line(printer, "%s", "");
}

static const char *range_text(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    if (is_plain_range(kernel))
        return FORMAT(printer, "sycl::range<1>(%u)", kernel_threads(kernel));
    StringList global = {0}, local = {0};
    for (unsigned axis = dimensions(kernel); axis--;) {
        LIST_PUSH(printer->arena, &global, FORMAT(printer, "%u", kernel->block[axis] * kernel->grid[axis]));
        LIST_PUSH(printer->arena, &local, FORMAT(printer, "%u", kernel->block[axis]));
    }
    return FORMAT(printer,
                  global.count > 1 ? "sycl::nd_range<%zu>({%s}, {%s})" : "sycl::nd_range<%zu>(%s, %s)",
                  global.count, printer_join(printer, &global, ", "), printer_join(printer, &local, ", "));
}

static void print_submit(Printer *printer, const ArgumentList *arguments) {
    uint32_t style = style_of(printer->kernel);
    open_block(printer, "q.submit([&](sycl::handler &h)");
    const char *parts = define_arguments(printer, arguments), *range = range_text(printer);
    if (style & KERNEL_BUNDLE)
        printer_line(printer, "Arguments args{%s};", parts);
    if (style & KERNEL_FUNCTOR) {
        printer_line(printer, "h.parallel_for(%s, Kernel{%s});", range,
                     style & KERNEL_BUNDLE ? "args" : parts);
    } else {
        open_block(printer,
                   FORMAT(printer, "h.parallel_for(%s, [=](%s)", range, printer->dialect->item_param));
        print_body(printer, arguments);
        close_block(printer, ");");
    }
    close_block(printer, style & KERNEL_USM ? ").wait();" : ");");
}

// These are DPC++'s extensions.
static void print_free_function(Printer *printer, const ArgumentList *arguments) {
    unsigned count = dimensions(printer->kernel);
    printer_line(printer,
                 "extern \"C\" "
                 "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<%u>))",
                 count);
    open_block(printer,
               FORMAT(printer, "void k(%s, %s)", arguments->items[0].member, arguments->items[1].member));
    printer_line(printer, "auto item = sycl::ext::oneapi::this_work_item::get_nd_item<%u>();", count);
    LIST_EACH(argument, arguments) {
        const Var *var = argument->var;
        if (var->space == SPACE_SHARED)
            printer_line(
                printer,
                "auto *%s = *sycl::ext::oneapi::group_local_memory_for_overwrite<%s[%zu]>(item.get_group());",
                argument->name, leaf_text(printer, var),
                type_size(var->type) / type_size(type_leaf(var->type)));
    }
    print_body(printer, arguments);
    close_block(printer, "");
}

void sycl_entry_print(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    uint32_t in_words = word_count(kernel->in), out_words = word_count(kernel->out);
    ArgumentList arguments = list_arguments(printer);
    if (style_of(kernel) & KERNEL_FREE) {
        print_free_function(printer, &arguments);
        return;
    }
    define_types(printer, &arguments);
    open_block(printer, "void k(sycl::queue &q, const unsigned *input, unsigned *output)");
    if (style_of(kernel) & KERNEL_USM) {
        printer_line(printer, "unsigned *in = sycl::malloc_device<unsigned>(%u, q);", in_words);
        printer_line(printer, "unsigned *out = sycl::malloc_device<unsigned>(%u, q);", out_words);
        printer_line(printer, "q.copy(input, in, %u).wait();", in_words);
        printer_line(printer, "q.copy(output, out, %u).wait();", out_words);
        print_submit(printer, &arguments);
        printer_line(printer, "q.copy(out, output, %u).wait();", out_words);
        printer_line(printer, "sycl::free(in, q);");
        printer_line(printer, "sycl::free(out, q);");
    } else {
        printer_line(printer, "sycl::buffer<unsigned> in_buffer(input, %u), out_buffer(output, %u);",
                     in_words, out_words);
        print_submit(printer, &arguments);
    }
    close_block(printer, "");
}
