// The statements of gen/ops/tensor.def.
#include "gen/ops/tensor.h"

#include "gen/ptx/writer.h"
#include "util/text.h"

// An instruction takes only some constants as they are, so each goes into a register.
static const char *registers_of(Writer *writer, const Type *type, const Operand *values) {
    StringList names = {0};
    for (uint32_t lane = 0; lane < type->count; lane++)
        LIST_PUSH(writer->arena, &names, asm_held(writer, type->scalar, values[lane]));
    return printer_join(writer->printer, &names, ", ");
}

// One line each, so that each can take the guard. A text of several has braces round it.
static void emit_text(Writer *writer, const char *text) {
    StringList parts = text_split(writer->arena, text + (*text == '{'), ";");
    if (*text == '{')
        asm_line(writer, "{");
    LIST_EACH(each, &parts) {
        const char *part = *each + strspn(*each, " "), *colon = strstr(part, ": ");
        if (colon)
            asm_line(writer, "%.*s:", (int)(colon - part), part);
        if (*part == '.' || *part == '}')
            asm_line(writer, "%s%s", part, *part == '.' ? ";" : "");
        else
            asm_emit(writer, "%s", colon ? colon + 2 : part);
    }
}

void asm_instruction(Writer *writer, const Stmt *stmt) {
    const char *registers[1 + MAX_OPERANDS] = {0};
    for (size_t i = 0; i < stmt->args.count; i++) {
        const Expr *arg = stmt->args.items[i];
        registers[1 + i] = arg->type->kind == TYPE_POINTER
                               ? asm_pointer(writer, arg, false).text
                               : registers_of(writer, arg->type, asm_values(writer, arg));
    }
    const Expr *target = stmt->target;
    bool is_stored = target && writer->vars[target->var->id].is_in_memory;
    Operand stored[MAX_LANES] = {0};
    for (uint32_t lane = 0; is_stored && lane < target->type->count; lane++)
        stored[lane].text = asm_temporary(writer, scalar_bits(target->type->scalar));
    if (target)
        registers[0] = registers_of(writer, target->type, is_stored ? stored : asm_values(writer, target));
    writer->needs |= stmt_instruction(stmt)->spelling.needs;
    emit_text(writer, instruction_text(writer->arena, stmt, registers));
    if (is_stored)
        asm_put(writer, target, stored);
}
