#include "tests/standin_nvrtc/plant.h"

#include <fnmatch.h>

int64_t constant_of(const PtxInstruction *instruction, size_t operand, int64_t otherwise) {
    if (operand >= instruction->operands.count ||
        instruction->operands.items[operand].kind != PTX_OPERAND_INTEGER)
        return otherwise;
    return (int64_t)instruction->operands.items[operand].value;
}

const PtxInstruction *definition_of(const PtxFunction *function, const PtxInstruction *user, uint32_t reg) {
    REQUIRE(reg < function->registers.count);
    const PtxIndexList *definitions = &function->registers.items[reg].definitions;
    if (definitions->count == 1)
        return &function->instructions.items[definitions->items[0]];
    for (const PtxInstruction *at = user; !at->starts_block;) {
        at--;
        LIST_EACH(written, &at->writes) {
            if (*written == reg)
                return at->guard ? NULL : at;
        }
    }
    return NULL;
}

const PtxInstruction *source_of(const Strike *strike, const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_REGISTER
               ? definition_of(strike->function, strike->user, operand->index)
               : NULL;
}

bool opcode_matches(const PtxInstruction *instruction, const char *pattern) {
    return instruction && fnmatch(pattern, instruction->opcode, FNM_EXTMATCH) == 0;
}

static bool is_name(const char *name, const char *text, size_t length) {
    return strlen(name) == length && strncmp(name, text, length) == 0;
}

static const char *next_name(const char *at) {
    at += strcspn(at, ",");
    return at + (*at == ',');
}

static bool is_chosen(const Fault *fault, const char *chosen) {
    for (const char *at = chosen; *at; at = next_name(at)) {
        if (is_name(fault->name, at, strcspn(at, ",")))
            return true;
    }
    return strcmp(chosen, "all") == 0;
}

bool faults_check_names(const char *chosen, Error *error) {
    for (const char *at = chosen; *at && strcmp(chosen, "all") != 0; at = next_name(at)) {
        size_t length = strcspn(at, ",");
        const Fault *fault = planted_faults;
        while (fault->name && !is_name(fault->name, at, length))
            fault++;
        if (!fault->name)
            return FAIL(error, "there is no planted fault named '%.*s'", (int)length, at);
    }
    return true;
}

static bool strikes(const Fault *fault, Strike strike) {
    if (!opcode_matches(strike.user, fault->user))
        return false;
    if (!fault->producer)
        return !fault->condition || fault->condition(&strike);
    LIST_EACH(reg, &strike.user->reads) {
        strike.producer = definition_of(strike.function, strike.user, *reg);
        if (opcode_matches(strike.producer, fault->producer) &&
            (!fault->condition || fault->condition(&strike)))
            return true;
    }
    return false;
}

static const char *placeholder_text(const PtxInstruction *user, char letter) {
    if (letter == 'o')
        return user->opcode;
    if (letter >= '0' && letter <= '4') {
        REQUIRE((size_t)(letter - '0') < user->operands.count);
        return user->operands.items[letter - '0'].text;
    }
    LIST_EACH(operand, &user->operands) {
        if (operand->kind == PTX_OPERAND_VECTOR && (size_t)(letter - 'a') < operand->items.count)
            return operand->items.items[letter - 'a'].text;
    }
    UNREACHABLE();
}

static void put_replacement(Buffer *text, const char *ptx, const char *replacement,
                            const PtxInstruction *user) {
    for (const char *at = replacement; *at; at++) {
        if (*at != '$')
            buffer_putc(text, *at);
        else if (*++at == 'i')
            buffer_append(text, ptx + user->begin, user->end - user->begin);
        else
            buffer_puts(text, placeholder_text(user, *at));
    }
}

typedef LIST_OF(const Fault *) FaultList;
typedef LIST_OF(Strike) StrikeList;

// Every instruction without a guard, in the order of the text.
static StrikeList list_candidates(Arena *arena, const PtxModule *module) {
    StrikeList candidates = {0};
    LIST_EACH(function, &module->functions) {
        const PtxInstruction *first = (*function)->instructions.items;
        size_t at = candidates.count;
        while (first && at > 0 && candidates.items[at - 1].user->begin > first->begin)
            at--;
        LIST_EACH(instruction, &(*function)->instructions) {
            if (!instruction->guard)
                LIST_INSERT(arena, &candidates, at++, (Strike){*function, instruction, NULL});
        }
    }
    return candidates;
}

static const Fault *first_to_strike(const FaultList *faults, Strike strike) {
    LIST_EACH(fault, faults) {
        if (strikes(*fault, strike))
            return *fault;
    }
    return NULL;
}

const Fault *faults_plant(const char *ptx, const char *chosen, Buffer *planted) {
    Arena arena = {0};
    FaultList faults = {0};
    for (const Fault *fault = planted_faults; fault->name; fault++) {
        if (is_chosen(fault, chosen))
            LIST_PUSH(&arena, &faults, fault);
    }
    const PtxModule *module = faults.count ? ptx_parse(&arena, ptx, strlen(ptx), NULL) : NULL;
    StrikeList candidates = module ? list_candidates(&arena, module) : (StrikeList){0};
    const Fault *worst = NULL;
    size_t copied = 0;
    LIST_EACH(strike, &candidates) {
        const Fault *fault = first_to_strike(&faults, *strike);
        if (fault && (!worst || worst->harm == HARM_WRONG_CODE))
            worst = fault;
        if (fault && fault->harm == HARM_WRONG_CODE) {
            buffer_append(planted, ptx + copied, strike->user->begin - copied);
            put_replacement(planted, ptx, fault->effect, strike->user);
            copied = strike->user->end;
        }
    }
    buffer_puts(planted, ptx + copied);
    arena_free(&arena);
    return worst;
}
