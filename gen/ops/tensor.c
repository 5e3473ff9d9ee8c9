#include "gen/ops/tensor.h"

#include "util/capability.h"

enum {
    SM75 = CAPABILITY_SM75,
    SM80 = CAPABILITY_SM80,
    SM90 = CAPABILITY_SM90,
    PTX76 = CAPABILITY_PTX76,
    PTX80 = CAPABILITY_PTX80,
    PTX84 = CAPABILITY_PTX84,
};

static const Instruction table[INSTRUCTION_COUNT] = {
#define INSTRUCTION(id, name_, action_, result_, operands_, needs_, text_, ...)                              \
    {.spelling = {.name = (name_), .text = (text_), .needs = (needs_)},                                      \
     .action = ACTION_##action_,                                                                             \
     .result = (result_),                                                                                    \
     .operands = (operands_),                                                                                \
     __VA_ARGS__},
#include "gen/ops/tensor.def"
#undef INSTRUCTION
};

const Instruction *instruction_info(InstructionId id) {
    REQUIRE(id < INSTRUCTION_COUNT);
    return &table[id];
}

Feature instruction_feature(const Instruction *instruction) {
    return instruction->action < ACTION_COPY   ? FEATURE_MATRIX
           : instruction->action < ACTION_INIT ? FEATURE_ASYNC
                                               : FEATURE_MBARRIER;
}

const Type *instruction_letter_type(char letter) {
    switch (letter) {
    case '1':
    case '2':
    case '4': return type_vector(SCALAR_U32, (uint32_t)(letter - '0'));
    case 'i': return type_vector(SCALAR_I32, 2);
    case 'I': return type_vector(SCALAR_I32, 4);
    case 'F': return type_vector(SCALAR_F32, 4);
    case 'd': return type_scalar(SCALAR_F64);
    case 'D': return type_vector(SCALAR_F64, 2);
    case 's': return type_scalar(SCALAR_U64);
    default: return NULL;
    }
}

Element product_element(const Stmt *stmt, unsigned operand) {
    const Instruction *row = stmt_instruction(stmt);
    unsigned mode = mode_at(stmt->bits, operand);
    if (!row->fraction_bits)
        return operand < 2 ? (Element){row->bits, 0, row->bits > 1 && !mode} : (Element){32, 0, true};
    if (operand < 2)
        return (Element){row->bits, row->fraction_bits - mode, true};
    return row->result == 'F' ? (Element){32, 23, true} : (Element){row->bits, row->fraction_bits, true};
}

bool product_saturates(const Stmt *stmt) {
    return mode_at(stmt->bits, 2);
}

// Some chips keep few digits of a sum of 8-bit floats, whatever its type.
double product_sum_limit(const Stmt *stmt) {
    return stmt_instruction(stmt)->bits == 8 ? FACTOR_LIMIT
                                             : (double)(2ULL << product_element(stmt, 2).fraction_bits);
}

const char *instruction_text(Arena *arena, const Stmt *stmt, const char *const *registers) {
    Buffer text = {0};
    for (const char *at = spelling_with_modes(arena, &stmt_instruction(stmt)->spelling, stmt->bits); *at;
         at++) {
        if (*at != '$')
            buffer_putc(&text, *at);
        else if (*++at == 'r')
            buffer_puts(&text, registers[0]);
        else
            buffer_puts(&text, registers[1 + *at - 'a']);
    }
    return buffer_take(&text, arena);
}
