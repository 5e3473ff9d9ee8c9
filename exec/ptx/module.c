// The def-use view, and look-ups in a module. PTX is not in SSA form, though most registers are written once.
#include "exec/ptx/module.h"

static bool opcode_is(const char *opcode, const char *name) {
    size_t length = strlen(name);
    return opcode[0] == name[0] && strncmp(opcode, name, length) == 0 &&
           (opcode[length] == '.' || opcode[length] == '\0');
}

static bool writes_first_operand(const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode;
    PtxOperandKind kind = instruction->operands.items[0].kind;
    if (opcode_is(opcode, "call"))
        return kind == PTX_OPERAND_LIST;
    if (opcode_is(opcode, "bar") || opcode_is(opcode, "barrier"))
        return strstr(opcode, ".red") != NULL;
    // A probe that gives no value only reads.
    if (opcode_is(opcode, "check"))
        return opcode_is(opcode, "check.object") || opcode_is(opcode, "check.member") ||
               opcode_is(opcode, "check.restrict") || opcode_is(opcode, "check.plain") ||
               opcode_is(opcode, "check.unknown") || opcode_is(opcode, "check.math") ||
               opcode_is(opcode, "check.near");
    return kind != PTX_OPERAND_ADDRESS && !opcode_is(opcode, "brx") && !opcode_is(opcode, "nanosleep") &&
           !opcode_is(opcode, "stackrestore");
}

static void collect_registers(Arena *arena, const PtxOperand *operand, PtxIndexList *registers) {
    if (operand->kind == PTX_OPERAND_REGISTER)
        LIST_PUSH(arena, registers, operand->index);
    LIST_EACH(item, &operand->items)
        collect_registers(arena, item, registers);
}

static void add_once(Arena *arena, PtxIndexList *instructions, uint32_t index) {
    if (instructions->count == 0 || instructions->items[instructions->count - 1] != index)
        LIST_PUSH(arena, instructions, index);
}

static void mark_block(PtxFunction *function, size_t index) {
    if (index < function->instructions.count)
        function->instructions.items[index].starts_block = true;
}

// Debug builds are full of labels that nothing jumps to; those start no block.
static void mark_blocks(PtxFunction *function) {
    mark_block(function, 0);
    LIST_EACH(label, &function->labels) {
        LIST_EACH(target, &label->targets)
            mark_block(function, function->labels.items[*target].instruction);
    }
    for (size_t i = 0; i < function->instructions.count; i++) {
        const PtxInstruction *instruction = &function->instructions.items[i];
        const char *opcode = instruction->opcode;
        if (opcode_is(opcode, "bra") || opcode_is(opcode, "brx") || opcode_is(opcode, "ret") ||
            opcode_is(opcode, "exit"))
            mark_block(function, i + 1);
        if (instruction->operands.count > 0 && instruction->operands.items[0].kind == PTX_OPERAND_LABEL)
            mark_block(function, function->labels.items[instruction->operands.items[0].index].instruction);
    }
}

void ptx_link_registers(Arena *arena, PtxFunction *function) {
    for (uint32_t index = 0; index < function->instructions.count; index++) {
        PtxInstruction *instruction = &function->instructions.items[index];
        for (size_t i = 0; i < instruction->operands.count; i++) {
            bool is_written = i == 0 && writes_first_operand(instruction);
            collect_registers(arena, &instruction->operands.items[i],
                              is_written ? &instruction->writes : &instruction->reads);
        }
        if (instruction->guard)
            collect_registers(arena, instruction->guard, &instruction->reads);
        LIST_EACH(reg, &instruction->writes)
            add_once(arena, &function->registers.items[*reg].definitions, index);
        LIST_EACH(reg, &instruction->reads)
            add_once(arena, &function->registers.items[*reg].uses, index);
    }
    mark_blocks(function);
}

const PtxFunction *ptx_find_function(const PtxModule *module, const char *name) {
    LIST_EACH(function, &module->functions) {
        if (strcmp((*function)->name, name) == 0)
            return *function;
    }
    return NULL;
}

const char *ptx_file_path(const PtxModule *module, uint32_t number) {
    LIST_EACH(file, &module->files) {
        if (file->number == number)
            return file->path;
    }
    return "";
}
