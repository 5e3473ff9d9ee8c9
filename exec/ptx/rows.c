// Most registers live for a few instructions of one block. Those take turns in a small set of rows, which
// keeps a warp's registers in the cache. Any other register has a row to itself.
#include "exec/ptx/program.h"

static uint32_t last_mention(const PtxRegister *reg) {
    uint32_t definition = reg->definitions.items[reg->definitions.count - 1];
    return reg->uses.count ? MAX_OF(definition, reg->uses.items[reg->uses.count - 1]) : definition;
}

// Whether every read follows a write in the same block.
static bool is_short_lived(const PtxFunction *function, const PtxRegister *reg, const uint32_t *block_of) {
    if (reg->definitions.count == 0 || reg->is_formal)
        return false;
    uint32_t first = reg->definitions.items[0];
    return !function->instructions.items[first].guard &&
           (reg->uses.count == 0 || reg->uses.items[0] > first) &&
           block_of[first] == block_of[last_mention(reg)];
}

uint32_t ptx_assign_rows(Arena *arena, const PtxFunction *function, int32_t *rows) {
    const PtxInstruction *instructions = function->instructions.items;
    uint32_t *block_of = ARENA_ARRAY(arena, uint32_t, function->instructions.count);
    for (size_t i = 1; i < function->instructions.count; i++)
        block_of[i] = block_of[i - 1] + instructions[i].starts_block;

    int32_t row_count = ROW_REGISTERS;
    bool *takes_turns = ARENA_ARRAY(arena, bool, function->registers.count);
    for (size_t reg = 0; reg < function->registers.count; reg++) {
        takes_turns[reg] = is_short_lived(function, &function->registers.items[reg], block_of);
        rows[reg] = takes_turns[reg] ? ROW_CONSTANT : row_count++;
    }

    LIST_OF(int32_t) spare = {0};
    for (uint32_t i = 0; i < function->instructions.count; i++) {
        LIST_EACH(reg, &instructions[i].writes) {
            if (rows[*reg] == ROW_CONSTANT)
                rows[*reg] = spare.count ? spare.items[--spare.count] : row_count++;
        }
        const PtxIndexList *mentions[] = {&instructions[i].reads, &instructions[i].writes};
        for (size_t list = 0; list < COUNT_OF(mentions); list++) {
            LIST_EACH(reg, mentions[list]) {
                if (takes_turns[*reg] && last_mention(&function->registers.items[*reg]) == i) {
                    takes_turns[*reg] = false;
                    LIST_PUSH(arena, &spare, rows[*reg]);
                }
            }
        }
    }
    return (uint32_t)row_count;
}
