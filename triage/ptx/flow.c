#include "triage/ptx/flow.h"

#include "triage/ptx/link.h"

static bool falls_through(const PtxInstruction *instruction) {
    return instruction->guard || !(opcode_is(instruction, "bra") || opcode_is(instruction, "brx") ||
                                   opcode_is(instruction, "ret") || opcode_is(instruction, "exit"));
}

Flow flow_of(Arena *arena, const PtxFunction *function) {
    size_t count = function->instructions.count;
    Flow flow = {function, ARENA_ARRAY(arena, PtxIndexList, count + 1), ARENA_ARRAY(arena, uint32_t, count),
                 ARENA_NEW(arena, uint32_t)};
    for (uint32_t i = 0; i < count; i++) {
        const PtxInstruction *instruction = &function->instructions.items[i];
        if (falls_through(instruction))
            LIST_PUSH(arena, &flow.before[i + 1], i);
        LIST_EACH(operand, &instruction->operands) {
            if (operand->kind != PTX_OPERAND_LABEL)
                continue;
            const PtxLabel *label = &function->labels.items[operand->index];
            if (!label->targets.count)
                LIST_PUSH(arena, &flow.before[label->instruction], i);
            LIST_EACH(target, &label->targets)
                LIST_PUSH(arena, &flow.before[function->labels.items[*target].instruction], i);
        }
    }
    return flow;
}

static bool overwrites(const PtxInstruction *instruction, uint32_t reg) {
    LIST_EACH(written, &instruction->writes) {
        if (*written == reg)
            return !instruction->guard;
    }
    return false;
}

PtxIndexList flow_definitions(Arena *arena, const Flow *flow, const PtxInstruction *reader, uint32_t reg) {
    const PtxInstruction *instructions = flow->function->instructions.items;
    const PtxIndexList *all = &flow->function->registers.items[reg].definitions;
    if (all->count <= 1)
        return *all;
    uint32_t search = ++*flow->searches;
    ArenaMark mark = arena_mark(arena);
    PtxIndexList waiting = {0}, reaching = {0};
    LIST_PUSH(arena, &waiting, (uint32_t)(reader - instructions));
    while (waiting.count) {
        const PtxIndexList *before = &flow->before[waiting.items[--waiting.count]];
        LIST_EACH(each, before) {
            if (flow->visits[*each] != search && !overwrites(&instructions[*each], reg))
                LIST_PUSH(arena, &waiting, *each);
            flow->visits[*each] = search;
        }
    }
    arena_release(arena, mark);
    LIST_EACH(each, all) {
        if (flow->visits[*each] == search)
            LIST_PUSH(arena, &reaching, *each);
    }
    return reaching;
}
