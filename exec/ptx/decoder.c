#include "exec/ptx/decoder.h"

#include "exec/ptx/machine.h"
#include "exec/ptx/real.h"

enum { MAX_OPERANDS = 6 };

static bool span_is(Span span, const char *text, size_t length) {
    return span.length == length && span.text[0] == text[0] && memcmp(span.text, text, length) == 0;
}

static bool take_span(Decoder *decoder, const char *text, size_t length) {
    for (unsigned i = 0; i < decoder->modifier_count; i++) {
        if (span_is(decoder->modifiers[i], text, length)) {
            decoder->modifiers[i] = decoder->modifiers[--decoder->modifier_count];
            return true;
        }
    }
    return false;
}

bool ptx_take(Decoder *decoder, const char *modifier) {
    return decoder->modifier_count > 0 && take_span(decoder, modifier, strlen(modifier));
}

int ptx_take_optional(Decoder *decoder, const char *choices) {
    for (int place = 0; decoder->modifier_count > 0 && *choices; place++) {
        size_t length = (size_t)(strchrnul(choices, ' ') - choices);
        if (take_span(decoder, choices, length))
            return place;
        choices += length + (choices[length] == ' ');
    }
    return -1;
}

unsigned ptx_take_choice(Decoder *decoder, const char *choices) {
    int place = ptx_take_optional(decoder, choices);
    decoder_require(decoder, place >= 0);
    return (unsigned)MAX_OF(place, 0);
}

const Type *ptx_take_type(Decoder *decoder, unsigned set) {
    if (decoder->types_taken < decoder->type_count && type_is(decoder->types[decoder->types_taken], set))
        return decoder->types[decoder->types_taken++];
    decoder->has_failed = true;
    return &ptx_types[__builtin_ctz(set)];
}

const PtxOperand *ptx_operands(Decoder *decoder, size_t count) {
    static const PtxOperand harmless[MAX_OPERANDS] = {0};
    REQUIRE(count <= MAX_OPERANDS);
    if (decoder->instruction->operands.count == count)
        return decoder->instruction->operands.items;
    decoder->has_failed = true;
    return harmless;
}

Slot ptx_scratch(Decoder *decoder, unsigned bits) {
    decoder_require(decoder, decoder->next_scratch < ROW_REGISTERS);
    return row_slot(decoder->has_failed ? ROW_DISCARD : decoder->next_scratch++, bits);
}

static Slot register_source(Decoder *decoder, const PtxOperand *operand, const Type *type) {
    unsigned bits = decoder->function->registers.items[operand->index].bits;
    decoder_require(decoder, !operand->selector && bits >= type_width(type) && bits <= 64);
    Slot slot = row_slot(decoder->rows[operand->index], type_width(type));
    if (!operand->is_negated)
        return slot;
    decoder_require(decoder, type_is(type, PRED));
    Slot negated = ptx_scratch(decoder, 1);
    EMIT(decoder, &ptx_xor, negated, slot, constant_slot(1));
    return negated;
}

static Slot variable_source(Decoder *decoder, const PtxOperand *operand) {
    const PtxVariable *variable = operand->variable;
    decoder_require(decoder, !variable->is_extern || is_dynamic_shared(variable));
    Slot address = constant_slot(decoder->program->addresses[variable->id] + operand->value);
    if (!is_in_frame(variable))
        return address;
    Slot sum = ptx_scratch(decoder, 64);
    EMIT(decoder, &ptx_add, sum, row_slot(ROW_FRAME, 64), address);
    return sum;
}

// A literal of the other precision is converted.
static uint64_t float_constant(Decoder *decoder, const PtxOperand *operand, const Type *type) {
    const Type *written = &ptx_types[operand->kind == PTX_OPERAND_FLOAT ? TYPE_F32 : TYPE_F64];
    if (written->bits == type_width(type))
        return operand->value;
    decoder_require(decoder, type_is(type, F32 | F64));
    return decoder->has_failed ? 0
                               : ptx_real_round(type, ptx_real_value(written, operand->value), ROUND_NEAREST);
}

Slot ptx_source(Decoder *decoder, const PtxOperand *operand, const Type *type) {
    if (decoder->has_failed)
        return constant_slot(0);
    decoder_require(decoder, !operand->is_negated || operand->kind == PTX_OPERAND_REGISTER);
    switch (operand->kind) {
    case PTX_OPERAND_REGISTER: return register_source(decoder, operand, type);
    case PTX_OPERAND_VARIABLE: return variable_source(decoder, operand);
    case PTX_OPERAND_FUNCTION: return constant_slot(function_address(operand->function));
    case PTX_OPERAND_FLOAT:
    case PTX_OPERAND_DOUBLE: return constant_slot(float_constant(decoder, operand, type));
    case PTX_OPERAND_INTEGER:
        decoder_require(decoder, type->fraction_bits == 0 || operand->value == 0);
        return constant_slot(type_is(type, PRED) ? operand->value != 0 : operand->value);
    default:
        decoder_require(decoder, operand->kind == PTX_OPERAND_NAME && strcmp(operand->text, "WARP_SZ") == 0);
        return constant_slot(WARP_SIZE);
    }
}

Slot ptx_target(Decoder *decoder, const PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_SINK)
        return row_slot(ROW_DISCARD, 64);
    decoder_require(decoder,
                    operand->kind == PTX_OPERAND_REGISTER && !operand->selector && !operand->is_negated);
    if (decoder->has_failed)
        return row_slot(ROW_DISCARD, 64);
    unsigned bits = decoder->function->registers.items[operand->index].bits;
    decoder_require(decoder, bits <= 64);
    return row_slot(decoder->rows[operand->index], bits);
}

void ptx_target_pair(Decoder *decoder, const PtxOperand *operand, Slot targets[2]) {
    bool is_pair = operand->kind == PTX_OPERAND_PAIR;
    targets[0] = ptx_target(decoder, is_pair ? &operand->items.items[0] : operand);
    targets[1] = is_pair ? ptx_target(decoder, &operand->items.items[1]) : row_slot(ROW_DISCARD, 1);
}

Step *ptx_emit_effect(Decoder *decoder, Effect *effect) {
    Program *program = decoder->program;
    if (program->step_count == program->step_capacity) {
        program->step_capacity = MAX_OF(program->step_capacity * 2, 1024);
        program->steps = checked_realloc(program->steps, program->step_capacity, sizeof(Step));
    }
    Step *step = &program->steps[program->step_count++];
    *step = decoder->step;
    step->effect = effect;
    return step;
}

Step *ptx_emit(Decoder *decoder, const Operation *operation, Slot target, const Slot *sources, size_t count) {
    REQUIRE(count <= MAX_SOURCES);
    Step *step = ptx_emit_effect(decoder, NULL);
    step->operation = operation;
    step->target = target;
    memcpy(step->sources, sources, count * sizeof *sources);
    return step;
}

SHARED_OPERATION(ptx_each_lane, TAINT_ALL) {
    unsigned bits = step->type->bits;
    uint64_t low = step->per_lane->compute(step, a, b, c, 0) & step->type->mask;
    return low | step->per_lane->compute(step, a >> bits, b >> bits, c >> bits, 0) << bits;
}

static const Type *source_type_for(const Type *type, char letter) {
    switch (letter) {
    case 'u': return &ptx_types[TYPE_U32];
    case 'p': return &ptx_types[TYPE_PRED];
    case 'w': return &ptx_types[type->bits == 16 ? TYPE_B32 : TYPE_B64];
    default: return type;
    }
}

void ptx_emit_plain(Decoder *decoder, const Operation *operation, const char *sources) {
    const Type *type = decoder->step.type;
    size_t count = strlen(sources);
    const PtxOperand *operands = ptx_operands(decoder, count + 1);
    Slot slots[MAX_SOURCES] = {0};
    for (size_t i = 0; i < count; i++)
        slots[i] = ptx_source(decoder, &operands[i + 1], source_type_for(type, sources[i]));
    Step *step = ptx_emit(decoder, operation, ptx_target(decoder, operands), slots, count);
    if (type->lanes > 1) {
        step->operation = &ptx_each_lane;
        step->per_lane = operation;
    }
}

void ptx_decode_plain(Decoder *decoder, const Opcode *opcode) {
    decoder->step.type = ptx_take_type(decoder, opcode->types);
    ptx_emit_plain(decoder, opcode->operation, opcode->sources);
}

// Returns the opcode's first word.
static Span split_opcode(Decoder *decoder, const char *opcode) {
    const char *end = strchrnul(opcode, '.');
    Span name = {opcode, (size_t)(end - opcode)};
    decoder->modifier_count = decoder->type_count = decoder->types_taken = 0;
    while (*end) {
        const char *start = end + 1;
        end = strchrnul(start, '.');
        Span word = {start, (size_t)(end - start)};
        const Type *type = ptx_type_find(word);
        if (type && decoder->type_count < MAX_TYPES)
            decoder->types[decoder->type_count++] = type;
        else if (decoder->modifier_count < MAX_MODIFIERS)
            decoder->modifiers[decoder->modifier_count++] = word;
        else
            decoder->has_failed = true;
    }
    return name;
}

static const Opcode *find_opcode(const Decoder *decoder, Span name) {
    static const Opcode *const tables[] = {
        ptx_float_opcodes,   ptx_move_opcodes,    ptx_memory_opcodes,  ptx_integer_opcodes, ptx_bit_opcodes,
        ptx_compare_opcodes, ptx_control_opcodes, ptx_barrier_opcodes, ptx_warp_opcodes,    ptx_video_opcodes,
        ptx_matrix_opcodes,  ptx_async_opcodes,   ptx_probe_opcodes};
    bool has_float = decoder->type_count > 0 && decoder->types[0]->fraction_bits > 0;
    for (size_t table = has_float ? 0 : 1; table < COUNT_OF(tables); table++) {
        for (const Opcode *opcode = tables[table]; opcode->name; opcode++) {
            if (opcode->name[0] == name.text[0] && span_is(name, opcode->name, strlen(opcode->name)))
                return opcode;
        }
    }
    return NULL;
}

static void stop_unsupported(Machine *machine, const Step *step, Lanes lanes) {
    ptx_stop(machine, first_lane(lanes), PTX_UNSUPPORTED, "the interpreter lacks this form of %.80s",
             step->instruction->opcode);
}

static void start_step(Decoder *decoder, const PtxInstruction *instruction) {
    Slot none = {.row = ROW_CONSTANT};
    const PtxOperand *guard = instruction->guard;
    decoder->step = (Step){.guard = guard ? row_slot(decoder->rows[guard->index], 1) : none,
                           .is_guard_negated = guard && guard->is_negated,
                           .target = row_slot(ROW_DISCARD, 64),
                           .sources = {none, none, none, none},
                           .type = &ptx_types[TYPE_B64],
                           .instruction = instruction};
}

// An instruction of several steps may overwrite its own guard part of the way through.
static void protect_guard(Decoder *decoder, const PtxInstruction *instruction) {
    LIST_EACH(written, &instruction->writes) {
        if (instruction->guard && *written == instruction->guard->index) {
            Slot copy = ptx_scratch(decoder, 1);
            EMIT(decoder, &ptx_move, copy, decoder->step.guard)->guard = (Slot){.row = ROW_CONSTANT};
            decoder->step.guard = copy;
        }
    }
}

void ptx_decode_instruction(Decoder *decoder, const PtxInstruction *instruction) {
    size_t first_step = decoder->program->step_count;
    decoder->instruction = instruction;
    decoder->has_failed = false;
    decoder->next_scratch = ROW_SCRATCH;
    start_step(decoder, instruction);
    protect_guard(decoder, instruction);
    const Opcode *opcode = find_opcode(decoder, split_opcode(decoder, instruction->opcode));
    if (opcode)
        opcode->decode(decoder, opcode);
    if (!opcode || decoder->has_failed || decoder->modifier_count > 0 ||
        decoder->types_taken < decoder->type_count) {
        decoder->program->step_count = first_step;
        start_step(decoder, instruction);
        ptx_emit_effect(decoder, stop_unsupported);
    }
}
