#include "triage/ptx/chain.h"

#include "triage/ptx/flow.h"
#include "triage/sign/shape.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_CHAIN = 4, MAX_MOVES = 4 };

static bool is_plain_move(const PtxInstruction *instruction) {
    return opcode_is(instruction, "mov") && !instruction->guard && instruction->operands.count == 2 &&
           instruction->operands.items[0].kind == PTX_OPERAND_REGISTER &&
           instruction->operands.items[1].kind == PTX_OPERAND_REGISTER;
}

// A compiler folds what it can, so an instruction on constants alone is one that is left for ptxas to fold.
static bool computes_on_constants(const PtxFunction *function, const PtxInstruction *instruction) {
    bool has_any = instruction->reads.count;
    LIST_EACH(operand, &instruction->operands)
        has_any |= operand_is_literal(operand);
    LIST_EACH(reg, &instruction->reads) {
        if (!constant_in_register(function, *reg))
            return false;
    }
    return has_any && !opcode_is(instruction, "mov") && !opcode_is_access(instruction);
}

static bool loads_argument(const PtxFunction *function, const PtxInstruction *instruction) {
    if (!function->is_entry || !opcode_is(instruction, "ld.param") || instruction->operands.count < 2)
        return false;
    LIST_EACH(base, &instruction->operands.items[1].items) {
        LIST_EACH(parameter, &function->parameters) {
            if (base->variable == *parameter)
                return true;
        }
    }
    return false;
}

// By register: whether it holds the kernel's data, as against addresses and thread ids.
static bool *data_registers(Arena *arena, const PtxFunction *function) {
    bool *is_data = ARENA_ARRAY(arena, bool, function->registers.count);
    for (size_t reg = 0; reg < function->registers.count; reg++)
        is_data[reg] = function->registers.items[reg].is_formal;
    for (bool grew = true; grew;) {
        grew = false;
        LIST_EACH(instruction, &function->instructions) {
            bool data = (opcode_is(instruction, "ld") && !loads_argument(function, instruction)) ||
                        opcode_is(instruction, "tex") || opcode_is(instruction, "call") ||
                        computes_on_constants(function, instruction);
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
static void add_links(Dataflow *dataflow, const Flow *flow, Link link, const PtxInstruction *reader,
                      uint32_t reg, int moves) {
    const PtxFunction *function = link.function;
    PtxIndexList definitions = flow_definitions(dataflow->arena, flow, reader, reg);
    LIST_EACH(number, &definitions) {
        link.from = &function->instructions.items[*number];
        if (opcode_is_access(link.from) ||
            !(link.from->reads.count || computes_on_constants(function, link.from)))
            continue;
        if (!is_plain_move(link.from))
            LIST_PUSH(dataflow->arena, &dataflow->links, link);
        else if (moves)
            add_links(dataflow, flow, link, link.from, link.from->reads.items[0], moves - 1);
    }
}

static void add_function(Dataflow *dataflow, const PtxFunction *function) {
    const bool *is_data = data_registers(dataflow->arena, function);
    Flow flow = flow_of(dataflow->arena, function);
    LIST_EACH(instruction, &function->instructions) {
        if (is_plain_move(instruction) || opcode_is(instruction, "st.global") ||
            opcode_is(instruction, "st.param"))
            continue;
        for (size_t i = 0; i < instruction->reads.count; i++) {
            uint32_t reg = instruction->reads.items[i];
            bool is_repeat = false;
            for (size_t j = 0; j < i; j++)
                is_repeat |= instruction->reads.items[j] == reg;
            if (!is_data[reg] || is_repeat)
                continue;
            add_links(dataflow, &flow, (Link){function, NULL, instruction, reg}, instruction, reg, MAX_MOVES);
            if (!opcode_is_access(instruction))
                strings_add(dataflow->arena, &dataflow->opcodes,
                            instruction_class(dataflow->arena, function, instruction));
        }
    }
}

Dataflow dataflow_of(Arena *arena, const char *ptx) {
    Dataflow dataflow = {.arena = arena, .text = ptx};
    const PtxModule *module = ptx_parse(arena, ptx, strlen(ptx), NULL);
    for (size_t i = 0; module && i < module->functions.count; i++)
        add_function(&dataflow, module->functions.items[i]);
    LIST_EACH(link, &dataflow.links)
        LIST_PUSH(arena, &dataflow.producers, producer_class(arena, link));
    return dataflow;
}

// ---- Chains ----

// The classes of the readers on the longest path that starts with the link.
static StringList longest_from(Arena *arena, const LinkList *links, const Link *first, size_t room) {
    StringList best = {0};
    LIST_EACH(link, links) {
        StringList rest = link->from == first->to && link->from != link->to && room > 1
                              ? longest_from(arena, links, link, room - 1)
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
        LIST_INSERT(arena, &chain, 0, producer_class(arena, link));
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
    const char *first = chain->items[0];
    for (size_t i = 0; i < dataflow->links.count; i++) {
        const Link *link = &dataflow->links.items[i];
        const char *producer = dataflow->producers.items[i];
        bool fits = chain->count > 1 ? strcmp(producer, first) == 0 &&
                                           has_readers(dataflow, link, chain->items + 1, chain->count - 1)
                                     : strncmp(producer, first, strcspn(first, ".>")) == 0 &&
                                           strcmp(link_family(dataflow->arena, link), first) == 0;
        if (fits)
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
