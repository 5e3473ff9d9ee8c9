#include "triage/ptx/link.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

bool opcode_is(const PtxInstruction *instruction, const char *name) {
    size_t length = strlen(name);
    return strncmp(instruction->opcode, name, length) == 0 &&
           (instruction->opcode[length] == '.' || !instruction->opcode[length]);
}

bool opcode_is_access(const PtxInstruction *instruction) {
    return opcode_is(instruction, "ld") || opcode_is(instruction, "st");
}

typedef struct {
    char kind; // 's', 'u', 'b' or 'f'; 0 if the text is no type
    unsigned bits;
} PtxType;

static PtxType type_of_suffix(const char *dot) {
    if (!dot || !dot[1] || !strchr("subf", dot[1]) || !isdigit((unsigned char)dot[2]))
        return (PtxType){0};
    return (PtxType){dot[1], (unsigned)strtoul(dot + 2, NULL, 10)};
}

bool operand_is_literal(const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_INTEGER || operand->kind == PTX_OPERAND_FLOAT ||
           operand->kind == PTX_OPERAND_DOUBLE;
}

const PtxOperand *constant_in_register(const PtxFunction *function, uint32_t reg) {
    const PtxIndexList *definitions = &function->registers.items[reg].definitions;
    const PtxInstruction *move =
        definitions->count == 1 ? &function->instructions.items[definitions->items[0]] : NULL;
    bool is_constant = move && opcode_is(move, "mov") && move->operands.count == 2 &&
                       operand_is_literal(&move->operands.items[1]);
    return is_constant ? &move->operands.items[1] : NULL;
}

// Inline PTX gets its constants in registers. NULL if the operand is no constant.
static const PtxOperand *constant_operand(const PtxFunction *function, const PtxInstruction *instruction,
                                          size_t number) {
    if (number >= instruction->operands.count)
        return NULL;
    const PtxOperand *operand = &instruction->operands.items[number];
    if (operand->kind == PTX_OPERAND_REGISTER)
        return constant_in_register(function, operand->index);
    return operand_is_literal(operand) ? operand : NULL;
}

static const char *conversion_class(Arena *arena, const char *opcode) {
    PtxType to = type_of_suffix(strchr(opcode, '.')), from = type_of_suffix(strrchr(opcode, '.'));
    if (!to.kind || to.kind == 'f' || from.kind == 'f')
        return opcode;
    return to.bits <= from.bits
               ? arena_format(arena, "trunc.%u", to.bits)
               : arena_format(arena, "%cext.%c%u", from.kind == 's' ? 's' : 'z', from.kind, from.bits);
}

const char *instruction_class(Arena *arena, const PtxFunction *function, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode, *suffix = strrchr(opcode, '.');
    PtxType type = type_of_suffix(suffix);
    if (instruction->operands.count && instruction->operands.items[0].selector)
        return arena_format(arena, "%s:%s", opcode, instruction->operands.items[0].selector);
    if (opcode_is(instruction, "cvt"))
        return conversion_class(arena, opcode);
    const char *lanes_at = opcode_is_access(instruction) ? strstr(opcode, ".v2") : NULL;
    lanes_at = opcode_is_access(instruction) && !lanes_at ? strstr(opcode, ".v4") : lanes_at;
    if (lanes_at)
        return arena_format(arena, "%.*s.vector", (int)(lanes_at - opcode), opcode);
    if (opcode_is(instruction, "setp"))
        return "setp";
    if (opcode_is(instruction, "set"))
        return "set";
    // This is a third operand of zero, and comes before the type or after it.
    if ((opcode_is(instruction, "min") || opcode_is(instruction, "max")) && strstr(opcode, ".relu"))
        return strstr(opcode, ".s16x2") ? "minmax.s16x2" : "minmax.s32";
    if (!type.kind || type.kind == 'f')
        return opcode;
    bool is_bare = suffix == strchr(opcode, '.');
    const char *lanes = strchr(suffix, 'x') ? strchr(suffix, 'x') : "";
    const PtxOperand *first = constant_operand(function, instruction, 1);
    if (is_bare && !*lanes && opcode_is(instruction, "sub") && first && !first->value)
        return arena_format(arena, "neg.s%u", type.bits);
    if (is_bare && (opcode_is(instruction, "min") || opcode_is(instruction, "max")))
        return arena_format(arena, "minmax%s", suffix);
    if (opcode_is(instruction, "shf"))
        return "shf.b32";
    // The sign makes no difference to these.
    bool is_signless =
        opcode_is(instruction, "add") || opcode_is(instruction, "sub") || opcode_is(instruction, "selp");
    if ((is_bare && is_signless) || opcode_is(instruction, "mul.lo") || opcode_is(instruction, "mad.lo"))
        return arena_format(arena, "%.*s.s%u%s", (int)(suffix - opcode), opcode, type.bits, lanes);
    return opcode;
}

const char *producer_class(Arena *arena, const Link *link) {
    return instruction_class(arena, link->function, link->from);
}

// The machine has no 16-bit arithmetic. Whatever needs the bits above a half starts by extending it, and that
// is the step that meets the producer.
const char *reader_class(Arena *arena, const Link *link) {
    static const char *const extenders[] = {"shr",  "mul.wide", "mul.hi", "mad.wide", "mad.hi",
                                            "setp", "min",      "max",    "abs",      "div",
                                            "rem",  "sad",      "cvt.rn", "cvt.sat"};
    const char *suffix = strrchr(link->to->opcode, '.');
    bool is_signed = suffix && strcmp(suffix, ".s16") == 0;
    for (size_t i = 0; i < COUNT_OF(extenders) && suffix && (is_signed || strcmp(suffix, ".u16") == 0); i++) {
        if (opcode_is(link->to, extenders[i]) && link->function->registers.items[link->reg].bits == 16)
            return is_signed ? "sext.s16" : "zext.u16";
    }
    return instruction_class(arena, link->function, link->to);
}

const char *link_name(Arena *arena, const Link *link) {
    return arena_format(arena, "%s>%s", producer_class(arena, link), reader_class(arena, link));
}

// "cvt.rzi.u32.f32" becomes "cvt.f32", and "shr.s64" "shr.i64".
static void append_family(Buffer *out, Arena *arena, const char *class) {
    StringList parts = text_split(arena, class, ".");
    buffer_puts(out, parts.items[0]);
    for (size_t i = 1; i < parts.count; i++) {
        const char *part = parts.items[i];
        bool is_type = strchr("subf", *part) && isdigit((unsigned char)part[1]);
        bool is_rounding = *part == 'r' && strlen(part) <= 3;
        if (is_type ? i + 1 == parts.count : !is_rounding)
            buffer_printf(out, ".%c%s", is_type && *part != 'f' ? 'i' : *part, part + 1);
    }
}

const char *classes_family(Arena *arena, const char *producer, const char *reader) {
    Buffer out = {0};
    append_family(&out, arena, producer);
    buffer_putc(&out, '>');
    append_family(&out, arena, reader);
    return buffer_take(&out, arena);
}

const char *link_family(Arena *arena, const Link *link) {
    return classes_family(arena, producer_class(arena, link), reader_class(arena, link));
}
