#include "triage/sign/chain.h"

#include "triage/sign/shape.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_CHAIN = 4, MAX_MOVES = 4 };

static bool is_named(const PtxInstruction *instruction, const char *name) {
    size_t length = strlen(name);
    return strncmp(instruction->opcode, name, length) == 0 &&
           (instruction->opcode[length] == '.' || !instruction->opcode[length]);
}

static bool is_plain_move(const PtxInstruction *instruction) {
    return is_named(instruction, "mov") && !instruction->guard && instruction->operands.count == 2 &&
           instruction->operands.items[0].kind == PTX_OPERAND_REGISTER &&
           instruction->operands.items[1].kind == PTX_OPERAND_REGISTER;
}

static bool is_access(const PtxInstruction *instruction) {
    return is_named(instruction, "ld") || is_named(instruction, "st");
}

// ---- Classes ----

typedef struct {
    char kind; // 's', 'u', 'b' or 'f'; 0 if the text is no type
    unsigned bits;
} PtxType;

static PtxType type_of_suffix(const char *dot) {
    if (!dot || !dot[1] || !strchr("subf", dot[1]) || !isdigit((unsigned char)dot[2]))
        return (PtxType){0};
    return (PtxType){dot[1], (unsigned)strtoul(dot + 2, NULL, 10)};
}

static bool operand_is(const PtxInstruction *instruction, size_t number, uint64_t value) {
    return number < instruction->operands.count &&
           instruction->operands.items[number].kind == PTX_OPERAND_INTEGER &&
           instruction->operands.items[number].value == value;
}

static const char *conversion_class(Arena *arena, const char *opcode) {
    PtxType to = type_of_suffix(strchr(opcode, '.')), from = type_of_suffix(strrchr(opcode, '.'));
    if (!to.kind || to.kind == 'f' || from.kind == 'f')
        return opcode;
    return to.bits <= from.bits
               ? arena_format(arena, "trunc.%u", to.bits)
               : arena_format(arena, "%cext.%c%u", from.kind == 's' ? 's' : 'z', from.kind, from.bits);
}

const char *instruction_class(Arena *arena, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode, *suffix = strrchr(opcode, '.');
    PtxType type = type_of_suffix(suffix);
    if (is_named(instruction, "cvt"))
        return conversion_class(arena, opcode);
    const char *lanes_at = is_access(instruction) ? strstr(opcode, ".v2") : NULL;
    lanes_at = is_access(instruction) && !lanes_at ? strstr(opcode, ".v4") : lanes_at;
    if (lanes_at)
        return arena_format(arena, "%.*s.vector", (int)(lanes_at - opcode), opcode);
    if (is_named(instruction, "setp"))
        return "setp";
    if (!type.kind || type.kind == 'f')
        return opcode;
    bool is_bare = suffix == strchr(opcode, '.');
    const char *lanes = strchr(suffix, 'x') ? strchr(suffix, 'x') : "";
    if (is_bare && is_named(instruction, "sub") && operand_is(instruction, 1, 0))
        return arena_format(arena, "neg.s%u", type.bits);
    if (is_bare && (is_named(instruction, "min") || is_named(instruction, "max")))
        return arena_format(arena, "minmax%s", suffix);
    // This is a third operand of zero.
    if ((is_named(instruction, "min") || is_named(instruction, "max")) && strstr(opcode, ".relu"))
        return arena_format(arena, "minmax%s", suffix);
    if (is_named(instruction, "shf"))
        return "shf.b32";
    // The sign makes no difference to these.
    bool is_signless =
        is_named(instruction, "add") || is_named(instruction, "sub") || is_named(instruction, "selp");
    if ((is_bare && is_signless) || is_named(instruction, "mul.lo") || is_named(instruction, "mad.lo"))
        return arena_format(arena, "%.*s.s%u%s", (int)(suffix - opcode), opcode, type.bits, lanes);
    return opcode;
}

// ---- The graph ----

// By register: whether it depends on memory, and not only on parameters, thread ids and constants.
static bool *data_registers(Arena *arena, const PtxFunction *function) {
    bool *is_data = ARENA_ARRAY(arena, bool, function->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        LIST_EACH(instruction, &function->instructions) {
            bool is_argument = function->is_entry && is_named(instruction, "ld.param") &&
                               instruction->operands.count > 1 &&
                               strstr(instruction->operands.items[1].text, function->name);
            bool data = (is_named(instruction, "ld") && !is_argument) || is_named(instruction, "tex");
            LIST_EACH(reg, &instruction->reads)
                data |= is_data[*reg];
            LIST_EACH(reg, &instruction->writes) {
                grew |= data && !is_data[*reg];
                is_data[*reg] |= data;
            }
        }
    }
    return is_data;
}

// Links whatever may have written `reg` before `reader` to `link.to`.
static void add_links(Dataflow *dataflow, Link link, const PtxInstruction *reader, uint32_t reg, int moves) {
    const PtxFunction *function = link.function;
    const PtxInstruction *certain = ptx_definition(function, reader, reg);
    LIST_EACH(number, &function->registers.items[reg].definitions) {
        link.from = &function->instructions.items[*number];
        if ((certain && link.from != certain) || is_access(link.from) || !link.from->reads.count)
            continue;
        if (!is_plain_move(link.from))
            LIST_PUSH(dataflow->arena, &dataflow->links, link);
        else if (moves)
            add_links(dataflow, link, link.from, link.from->reads.items[0], moves - 1);
    }
}

static void add_function(Dataflow *dataflow, const PtxFunction *function) {
    const bool *is_data = data_registers(dataflow->arena, function);
    LIST_EACH(instruction, &function->instructions) {
        if (is_plain_move(instruction) || is_named(instruction, "st.global") ||
            is_named(instruction, "st.param"))
            continue;
        for (size_t i = 0; i < instruction->reads.count; i++) {
            uint32_t reg = instruction->reads.items[i];
            bool is_repeat = false;
            for (size_t j = 0; j < i; j++)
                is_repeat |= instruction->reads.items[j] == reg;
            if (!is_data[reg] || is_repeat)
                continue;
            add_links(dataflow, (Link){function, NULL, instruction, reg}, instruction, reg, MAX_MOVES);
            if (!is_access(instruction))
                strings_add(dataflow->arena, &dataflow->opcodes,
                            instruction_class(dataflow->arena, instruction));
        }
    }
}

Dataflow dataflow_of(Arena *arena, const char *ptx) {
    Dataflow dataflow = {.arena = arena, .text = ptx};
    const PtxModule *module = ptx_parse(arena, ptx, strlen(ptx), NULL);
    for (size_t i = 0; module && i < module->functions.count; i++)
        add_function(&dataflow, module->functions.items[i]);
    return dataflow;
}

// ---- Chains ----

// The machine has no 16-bit arithmetic. Whatever needs the bits above a half starts by extending it, and that
// is the step that meets the producer.
static const char *reader_class(Arena *arena, const Link *link) {
    static const char *const extenders[] = {"shr",  "mul.wide", "mul.hi", "mad.wide", "mad.hi",
                                            "setp", "min",      "max",    "abs",      "div",
                                            "rem",  "sad",      "cvt.rn", "cvt.sat"};
    const char *suffix = strrchr(link->to->opcode, '.');
    bool is_signed = suffix && strcmp(suffix, ".s16") == 0;
    for (size_t i = 0; i < COUNT_OF(extenders) && suffix && (is_signed || strcmp(suffix, ".u16") == 0); i++) {
        if (is_named(link->to, extenders[i]) && link->function->registers.items[link->reg].bits == 16)
            return is_signed ? "sext.s16" : "zext.u16";
    }
    return instruction_class(arena, link->to);
}

const char *link_name(Arena *arena, const Link *link) {
    return arena_format(arena, "%s>%s", instruction_class(arena, link->from), reader_class(arena, link));
}

// The classes of the readers on the longest path that starts with the link.
static StringList longest_from(Arena *arena, const LinkList *links, const Link *first, size_t room) {
    StringList best = {0};
    LIST_EACH(link, links) {
        StringList rest = link->from == first->to && room > 1 ? longest_from(arena, links, link, room - 1)
                                                              : (StringList){0};
        best = rest.count > best.count ? rest : best;
    }
    LIST_INSERT(arena, &best, 0, reader_class(arena, first));
    return best;
}

StringList chain_of(Arena *arena, const LinkList *links) {
    StringList best = {0};
    LIST_EACH(link, links) {
        StringList chain = longest_from(arena, links, link, MAX_CHAIN - 1);
        LIST_INSERT(arena, &chain, 0, instruction_class(arena, link->from));
        best = chain.count > best.count ? chain : best;
    }
    return best;
}

// Whether some path that starts with the link has readers of these classes.
static bool has_readers(const Dataflow *dataflow, const Link *link, const char *const *classes,
                        size_t count) {
    if (strcmp(reader_class(dataflow->arena, link), classes[0]) != 0)
        return false;
    LIST_EACH(next, &dataflow->links) {
        if (count > 1 && next->from == link->to && has_readers(dataflow, next, classes + 1, count - 1))
            return true;
    }
    return count == 1;
}

void dataflow_find(const Dataflow *dataflow, const StringList *chain, LinkList *found) {
    LIST_EACH(link, &dataflow->links) {
        if (chain->count > 1 &&
            strcmp(instruction_class(dataflow->arena, link->from), chain->items[0]) == 0 &&
            has_readers(dataflow, link, chain->items + 1, chain->count - 1))
            LIST_PUSH(dataflow->arena, found, *link);
    }
}

// ---- Hiding ----

// Declares `hiddenN`, and makes it the register xored with a zero that ptxas cannot know: a grid is never
// 32768 groups deep.
static void append_disguise(Buffer *out, const PtxRegister *reg, uint32_t number) {
    buffer_printf(
        out,
        ".reg .b32 zero%u; mov.u32 zero%u, %%ctaid.z; shr.u32 zero%u, zero%u, 15; neg.s32 zero%u, zero%u; ",
        number, number, number, number, number, number);
    if (reg->bits == 1) {
        buffer_printf(out, ".reg .pred hidden%u; setp.ne.xor.s32 hidden%u, zero%u, 0, %s; ", number, number,
                      number, reg->name);
        return;
    }
    buffer_printf(out, ".reg .b%u hidden%u; cvt.s%u.s32 hidden%u, zero%u; xor.b%u hidden%u, hidden%u, %s; ",
                  reg->bits, number, reg->bits, number, number, reg->bits, number, number, reg->name);
}

static bool is_name_part(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '%' || character == '$';
}

// The instruction, reading `hiddenN` for each hidden register N. Its first operand is left if it is the
// result.
static void append_reader(Buffer *out, const char *text, const Link *first, const Link *end) {
    const PtxInstruction *reader = first->to;
    const char *at = text + reader->begin, *stop = text + reader->end;
    const char *result =
        reader->writes.count ? strstr(strstr(at, reader->opcode), reader->operands.items[0].text) : NULL;
    while (at < stop) {
        size_t length = at == result ? strlen(reader->operands.items[0].text) : 0;
        while (at != result && is_name_part(at[length]))
            length++;
        const Link *link = at == result ? end : first;
        for (; link < end; link++) {
            const char *name = link->function->registers.items[link->reg].name;
            if (strlen(name) == length && strncmp(name, at, length) == 0)
                break;
        }
        if (link < end)
            buffer_printf(out, "hidden%u", link->reg);
        else
            buffer_append(out, at, MAX_OF(length, 1));
        at += MAX_OF(length, 1);
    }
}

static int by_place(const void *a, const void *b) {
    const Link *first = a, *second = b;
    if (first->to != second->to)
        return first->to->begin < second->to->begin ? -1 : 1;
    return (first->reg > second->reg) - (first->reg < second->reg);
}

const char *dataflow_hide(const Dataflow *dataflow, const LinkList *links) {
    Link *sorted = ARENA_ARRAY(dataflow->arena, Link, links->count + 1);
    size_t count = 0, copied = 0;
    LIST_EACH(link, links) {
        unsigned bits = link->function->registers.items[link->reg].bits;
        if (bits != 8 && bits <= 64)
            sorted[count++] = *link;
    }
    qsort(sorted, count, sizeof *sorted, by_place);
    Buffer out = {0};
    for (const Link *first = sorted, *end = sorted; first < sorted + count; first = end) {
        buffer_append(&out, dataflow->text + copied, first->to->begin - copied);
        buffer_puts(&out, "{ ");
        for (; end->to == first->to; end++) {
            if (end == first || end->reg != end[-1].reg)
                append_disguise(&out, &end->function->registers.items[end->reg], end->reg);
        }
        append_reader(&out, dataflow->text, first, end);
        buffer_puts(&out, " }");
        copied = first->to->end;
    }
    buffer_puts(&out, dataflow->text + copied);
    const char *text = arena_strdup(dataflow->arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}
