// The whole module: its header, constant tables, helpers and entry. Its only names are c0, c1..., f0, f1...
// and k.
#include "gen/ptx/writer.h"

#include "util/text.h"

#include <stdlib.h>

// The first row that the kernel needs. For an older target than sm_70, ptxas would assume that a warp's
// threads run in step, which makes other code.
static const struct {
    uint32_t needed_for;
    const char *version;
    unsigned target;
} versions[] = {{CAPABILITY_PTX84, "8.4", 0}, {CAPABILITY_PTX80, "8.0", 0}, {CAPABILITY_SM90, "7.8", 90},
                {CAPABILITY_PTX76, "7.6", 0}, {CAPABILITY_SM80, "7.0", 80}, {CAPABILITY_SM75, "6.5", 75},
                {CAPABILITY_SM72, "6.5", 72}, {UINT32_MAX, "6.3", 70}};

enum { HEADER_LINES = 4 };

static const char *header(Printer *printer, uint32_t needs) {
    const char *version = NULL;
    unsigned target = 0;
    for (size_t i = 0; !target; i++) {
        if ((needs | CAPABILITY_LANGUAGE) & versions[i].needed_for) {
            version = version ? version : versions[i].version;
            target = versions[i].target;
        }
    }
    return FORMAT(printer, ".version %s\n.target sm_%u\n.address_size 64\n\n", version, target);
}

static void fill_bytes(uint8_t *bytes, const Expr *value) {
    for (size_t i = 0; value->kind == EXPR_CONST && i < type_size(value->type); i++)
        bytes[i] = (uint8_t)(value->bits >> 8 * i);
    for (size_t part = 0; part < value->args.count; part++)
        fill_bytes(bytes + type_part_offset(value->type, part), value->args.items[part]);
}

static void print_table(Writer *writer, const Var *var) {
    size_t size = type_size(var->type);
    uint8_t *bytes = ARENA_ARRAY(writer->arena, uint8_t, size);
    fill_bytes(bytes, var->initial);
    StringList texts = {0};
    for (size_t i = 0; i < size; i++)
        LIST_PUSH(writer->arena, &texts, TEXT(writer, "%u", bytes[i]));
    printer_line(writer->printer, "%s = {%s};",
                 asm_storage(writer, ".const", writer->printer->names[var->id], var->type),
                 printer_join(writer->printer, &texts, ", "));
}

// Labels are numbered as they are made, and some are never jumped to.
static void note_targets(const Writer *writer, const LineList *lines, bool *is_target) {
    LIST_EACH(line, lines) {
        for (const char *at = line->text; (at = strstr(at, " B")); at++) {
            unsigned long number = strtoul(at + 2, NULL, 10);
            is_target[MIN_OF(number, writer->labels)] = true;
        }
    }
}

static void print_line(Printer *printer, const Line *line, bool is_label) {
    buffer_puts(&printer->text, is_label ? "" : line->guard ? "    @" : "    ");
    if (line->guard)
        buffer_printf(&printer->text, "%s ", line->guard);
    buffer_puts(&printer->text, line->text);
    buffer_putc(&printer->text, '\n');
    printer->lines++;
}

static void print_lines(Writer *writer, const LineList *lines, const bool *is_target) {
    Printer *printer = writer->printer;
    Printed *printed = printer->printed;
    LIST_EACH(line, lines) {
        bool is_label = text_ends_with(line->text, ":");
        if (is_label && line->text[0] == 'B' && !is_target[strtoul(line->text + 1, NULL, 10)])
            continue;
        if (*line->text)
            print_line(printer, line, is_label);
        // A statement is known by the last of its first run of lines: a store, or a branch.
        if (line->stmt && (line + 1 == lines->items + lines->count || line[1].stmt != line->stmt))
            LIST_PUSH(printer->result_arena, &printed->stmt_lines, (StmtLine){line->stmt, printer->lines});
        if (line->operation)
            LIST_PUSH(printer->result_arena, &printed->spelling_lines,
                      (SpellingLine){line->operation, printer->lines});
    }
}

// Returns what it needs of a target.
static uint32_t print_function(Writer writer, const Function *function) {
    Printer *printer = writer.printer;
    bool is_entry = function == writer.kernel->entry;
    writer.function = function;
    const char *head = is_entry ? NULL : asm_helper_head(&writer);
    asm_block(&writer, &function->body);
    if (!function->body.count || function->body.items[function->body.count - 1]->kind != STMT_RETURN)
        asm_emit(&writer, "ret");
    if (is_entry)
        head = FORMAT(printer, ".visible .entry k(.param .u64 in, .param .u64 out%s)",
                      printer->uses_texture ? ", .param .u64 tex" : "");
    const uint32_t *block = writer.kernel->block;
    if (is_entry && writer.kernel->style & (KERNEL_SIZED | KERNEL_BOUNDED))
        head = FORMAT(printer, "%s .%sntid %u, %u, %u", head,
                      writer.kernel->style & KERNEL_SIZED ? "req" : "max", block[0], block[1], block[2]);
    printer_line(printer, "%s {", head);
    printer->indent++;
    asm_declare(&writer);
    asm_declare_temporaries(&writer);
    printer->indent--;
    bool *is_target = ARENA_ARRAY(writer.arena, bool, writer.labels + 1);
    note_targets(&writer, &writer.lines, is_target);
    note_targets(&writer, &writer.distant, is_target);
    print_lines(&writer, &writer.prologue, is_target);
    print_lines(&writer, &writer.lines, is_target);
    print_lines(&writer, &writer.distant, is_target);
    printer_line(printer, "}");
    if (!is_entry)
        printer_line(printer, "%s", "");
    return writer.needs;
}

void asm_print(Printer *printer) {
    const Kernel *kernel = printer->kernel;
    Writer writer = {printer, printer->arena, kernel, .vars = asm_survey(printer->arena, kernel)};
    printer->printed->options = "";
    printer->lines = HEADER_LINES;
    LIST_EACH(global, &kernel->globals) {
        if ((*global)->space == SPACE_CONSTANT)
            print_table(&writer, *global);
    }
    uint32_t needs = 0;
    LIST_EACH(helper, &kernel->helpers)
        needs |= print_function(writer, *helper);
    needs |= print_function(writer, kernel->entry);
    Buffer rest = printer->text;
    printer->text = (Buffer){0};
    buffer_puts(&printer->text, header(printer, needs));
    buffer_append(&printer->text, rest.data, rest.length);
    buffer_free(&rest);
}
