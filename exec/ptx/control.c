// Jumps, calls and returns (PTX ISA 9.7.12). A call copies its arguments into the callee's frame, and the
// return copies the results back. Each effect here puts the lanes that go on back among the warp's strands.
#include "exec/ptx/check.h"
#include "exec/ptx/decoder.h"
#include "util/hash.h"

enum { FIRST_FRAME = 64, MAX_STACK_BYTES = 512 << 10, MAX_WARP_ROWS = 1 << 16, MAX_MESSAGE = 200 };

static void jump_to(Machine *machine, const PtxLabel *label, Lanes lanes) {
    Frame *frame = machine->at.frame;
    ptx_add_strand(machine->warp, (Position){frame, frame->routine->starts[label->instruction]}, lanes);
}

static void jump(Machine *machine, const Step *step, Lanes lanes) {
    jump_to(machine, step->label, lanes);
}

static void jump_indexed(Machine *machine, const Step *step, Lanes lanes) {
    const PtxLabel *labels = machine->at.frame->routine->function->labels.items;
    LANES_EACH(lane, lanes) {
        uint64_t index = defined_value(machine, &step->sources[0], lane, "decides a branch");
        if (index < step->label->targets.count)
            jump_to(machine, &labels[step->label->targets.items[index]], lane_bit(lane));
        else
            ptx_stop(machine, lane, PTX_FAULT, "a jump beyond the end of its table");
    }
}

static Row *grow_rows(Row *rows, uint32_t old_count, uint32_t count) {
    rows = checked_realloc(rows, count, sizeof(Row));
    memset(rows + old_count, GARBAGE, (count - old_count) * sizeof(Row));
    return rows;
}

static bool make_room(Machine *machine, const Frame *frame) {
    Warp *warp = machine->warp;
    uint32_t row_count = frame->first_row + frame->routine->row_count;
    uint64_t stack_size = frame->local + frame->routine->frame.end;
    if (row_count > MAX_WARP_ROWS || stack_size > MAX_STACK_BYTES) {
        ptx_refuse(machine, PTX_UNSUPPORTED, "the stack outgrows the interpreter's in %.80s",
                   frame->routine->function->name);
        return false;
    }
    if (row_count > warp->row_count) {
        uint32_t count = MAX_OF(row_count, warp->row_count + warp->row_count / 2);
        if (!ptx_reserve(machine, (count - warp->row_count) * sizeof(Row) * (1 + machine->check)))
            return false;
        warp->rows = grow_rows(warp->rows, warp->row_count, count);
        if (machine->check)
            warp->unset_rows = grow_rows(warp->unset_rows, warp->row_count, count);
        warp->row_count = count;
    }
    LANES_EACH(lane, frame->lanes) {
        if (stack_size > warp->stacks[lane].size &&
            !ptx_segment_grow(machine, &warp->stacks[lane], align_up(stack_size, 256)))
            return false;
    }
    return true;
}

static void forget_contents(Warp *warp, const Frame *frame, unsigned lane) {
    for (uint32_t row = 0; row < frame->routine->row_count; row++)
        warp->unset_rows[frame->first_row + row][lane] = row == ROW_FRAME ? 0 : UINT64_MAX;
    memset(warp->stacks[lane].unset + frame->local, 0xff, frame->routine->frame.end);
}

Frame *ptx_push_frame(Machine *machine, Frame *caller, const Routine *routine, Lanes lanes) {
    Frame *frame = machine->spare_frames ? machine->spare_frames : ARENA_NEW(&machine->scratch, Frame);
    machine->spare_frames = frame->caller;
    *frame = (Frame){.caller = caller, .routine = routine, .lanes = lanes, .local = FIRST_FRAME};
    if (caller) {
        frame->call = machine->at.step;
        frame->depth = caller->depth + 1;
        frame->context = hash_mix(caller->context + frame->call + 1);
        frame->first_row = caller->first_row + caller->routine->row_count;
        frame->local = caller->local + caller->routine->frame.end;
    }
    frame->local = align_up(frame->local, routine->frame.alignment);
    if (!make_room(machine, frame))
        return NULL;
    LANES_EACH(lane, lanes) {
        machine->warp->rows[frame->first_row + ROW_FRAME][lane] = frame->local;
        if (machine->check)
            forget_contents(machine->warp, frame, lane);
    }
    return frame;
}

static void leave_frame(Machine *machine, Frame *frame, Lanes lanes) {
    frame->lanes &= ~lanes;
    if (frame->lanes == 0) {
        frame->caller = machine->spare_frames;
        machine->spare_frames = frame;
    }
}

static uint64_t address_in(const Machine *machine, const Frame *frame, const PtxVariable *variable) {
    return frame->local + machine->program.addresses[variable->id];
}

// An argument may also be a literal.
static void pass_register(Machine *machine, const Frame *frame, const PtxOperand *actual, uint32_t formal,
                          Lanes lanes, bool is_return) {
    const Frame *caller = frame->caller;
    bool is_literal = actual->kind != PTX_OPERAND_REGISTER;
    size_t inner = frame->first_row + (size_t)frame->routine->rows[formal];
    size_t outer = is_literal ? inner : caller->first_row + (size_t)caller->routine->rows[actual->index];
    size_t from = is_return ? inner : outer, to = is_return ? outer : inner;
    Warp *warp = machine->warp;
    LANES_EACH(lane, lanes) {
        warp->rows[to][lane] = is_literal ? actual->value : warp->rows[from][lane];
        if (machine->check)
            warp->unset_rows[to][lane] = is_literal ? 0 : warp->unset_rows[from][lane];
    }
}

// Between the caller's variables and the callee's own, in either direction.
static void pass_values(Machine *machine, const Frame *frame, const PtxOperand *actuals,
                        const PtxVariableList *formals, Lanes lanes, bool is_return) {
    for (size_t i = 0; i < actuals->items.count; i++) {
        const PtxVariable *actual = actuals->items.items[i].variable;
        if (!actual) {
            pass_register(machine, frame, &actuals->items.items[i], formals->items[i]->reg, lanes, is_return);
            continue;
        }
        uint64_t outer = address_in(machine, frame->caller, actual);
        uint64_t inner = address_in(machine, frame, formals->items[i]);
        size_t size = MIN_OF(actual->size, formals->items[i]->size);
        LANES_EACH(lane, lanes) {
            Segment *stack = &machine->warp->stacks[lane];
            ptx_segment_copy(stack, is_return ? outer : inner, stack, is_return ? inner : outer, size);
        }
    }
}

// Whether variables go to .param, and all else to .reg. With no formals, all must be variables.
static bool spaces_match(const PtxOperand *actuals, const PtxVariableList *formals) {
    for (size_t i = 0; i < actuals->items.count; i++) {
        if (!actuals->items.items[i].variable != (formals && formals->items[i]->is_register))
            return false;
    }
    return true;
}

static bool fits_call(const Step *step, const PtxFunction *callee) {
    return callee->is_defined && !callee->is_entry &&
           step->call.arguments->items.count == callee->parameters.count &&
           step->call.results->items.count <= callee->results.count &&
           spaces_match(step->call.arguments, &callee->parameters) &&
           spaces_match(step->call.results, &callee->results);
}

static void enter(Machine *machine, const Step *step, const PtxFunction *callee, Lanes lanes) {
    const Routine *routine = &machine->program.routines[callee->id];
    Frame *frame = ptx_push_frame(machine, machine->at.frame, routine, lanes);
    if (!frame)
        return;
    pass_values(machine, frame, step->call.arguments, &callee->parameters, lanes, false);
    ptx_add_strand(machine->warp, (Position){frame, routine->starts[0]}, lanes);
}

static void call(Machine *machine, const Step *step, Lanes lanes) {
    enter(machine, step, step->call.callee, lanes);
}

static void call_indirect(Machine *machine, const Step *step, Lanes lanes) {
    const PtxModule *module = machine->program.module;
    while (lanes && !machine->has_stopped) {
        // A call may move the rows.
        move_to(machine, machine->warp, machine->at);
        uint64_t address = get_cell(machine, &step->sources[0], first_lane(lanes)).value;
        Lanes alike = 0;
        LANES_EACH(lane, lanes)
            alike |=
                defined_value(machine, &step->sources[0], lane, "is called") == address ? lane_bit(lane) : 0;
        uint64_t id = (address - FUNCTION_START) / FUNCTION_SPACING;
        if (id >= module->functions.count || address % FUNCTION_SPACING != 0)
            ptx_stop(machine, first_lane(lanes), PTX_FAULT, "a call to what is no function");
        else if (!fits_call(step, module->functions.items[id]))
            ptx_stop(machine, first_lane(lanes), PTX_UNSUPPORTED,
                     "the interpreter cannot make this call to %.80s", module->functions.items[id]->name);
        else
            enter(machine, step, module->functions.items[id], alike);
        lanes &= ~alike;
    }
}

static void exit_threads(Machine *machine, MAYBE_UNUSED const Step *step, Lanes lanes) {
    machine->warp->alive &= ~lanes;
    machine->alive_threads -= lane_count(lanes);
    for (Frame *frame = machine->at.frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        leave_frame(machine, frame, lanes);
    }
    ptx_release_waiters(machine);
}

static void return_to_caller(Machine *machine, const Step *step, Lanes lanes) {
    Frame *frame = machine->at.frame;
    if (!frame->caller) {
        exit_threads(machine, step, lanes);
        return;
    }
    pass_values(machine, frame, machine->program.steps[frame->call].call.results,
                &frame->routine->function->results, lanes, true);
    ptx_add_strand(machine->warp, (Position){frame->caller, frame->call + 1}, lanes);
    leave_frame(machine, frame, lanes);
}

static void trap(Machine *machine, MAYBE_UNUSED const Step *step, Lanes lanes) {
    ptx_stop(machine, first_lane(lanes), PTX_FAULT, "the kernel traps");
}

static Place place_of(Machine *machine, const PtxOperand *list, size_t index, unsigned lane) {
    uint64_t address = address_in(machine, machine->at.frame, list->items.items[index].variable);
    return (Place){&machine->warp->stacks[lane], address, PTX_SPACE_PARAM};
}

static uint64_t pointer_argument(Machine *machine, const Step *step, size_t index, unsigned lane) {
    return place_read(place_of(machine, step->call.arguments, index, lane), sizeof(uint64_t)).value;
}

static void call_printf(Machine *machine, const Step *step, Lanes lanes) {
    LANES_EACH(lane, lanes) {
        uint32_t count = ptx_printf(machine, lane, pointer_argument(machine, step, 0, lane),
                                    pointer_argument(machine, step, 1, lane));
        if (step->call.results->items.count > 0)
            place_write(place_of(machine, step->call.results, 0, lane), sizeof count, (Cell){count, 0});
    }
}

static void fail_assertion(Machine *machine, const Step *step, Lanes lanes) {
    unsigned lane = first_lane(lanes);
    Buffer condition = {0};
    if (ptx_read_string(machine, lane, pointer_argument(machine, step, 0, lane), MAX_MESSAGE, &condition))
        ptx_stop(machine, lane, PTX_FAULT, "the assertion `%s` fails", buffer_text(&condition));
    buffer_free(&condition);
}

static void emit_control(Decoder *decoder, Effect *effect) {
    ptx_take(decoder, "uni");
    ptx_emit_effect(decoder, effect)->is_control = true;
}

static void decode_jump(Decoder *decoder, const Opcode *opcode) {
    size_t is_indexed = opcode->variant;
    const PtxOperand *operands = ptx_operands(decoder, 1 + is_indexed);
    decoder_require(decoder,
                    operands[is_indexed].kind == PTX_OPERAND_LABEL && ptx_take(decoder, "idx") == is_indexed);
    if (decoder->has_failed)
        return;
    if (is_indexed)
        decoder->step.sources[0] = ptx_source(decoder, operands, &ptx_types[TYPE_U32]);
    decoder->step.label = &decoder->function->labels.items[operands[is_indexed].index];
    emit_control(decoder, is_indexed ? jump_indexed : jump);
}

// Takes the next operand if it is a list, which must then be of registers, literals and variables in the
// frame.
static const PtxOperand *take_list(Decoder *decoder, size_t *next) {
    static const PtxOperand empty = {.kind = PTX_OPERAND_LIST};
    const PtxOperand *operands = decoder->instruction->operands.items;
    if (*next >= decoder->instruction->operands.count || operands[*next].kind != PTX_OPERAND_LIST)
        return &empty;
    LIST_EACH(item, &operands[*next].items)
        decoder_require(decoder, item->variable ? is_in_frame(item->variable)
                                                : item->kind <= PTX_OPERAND_DOUBLE && !item->selector &&
                                                      !item->is_negated);
    return &operands[(*next)++];
}

// call (results), callee, (arguments), prototype: all but the callee may be missing.
static void decode_call(Decoder *decoder, MAYBE_UNUSED const Opcode *opcode) {
    size_t next = 0;
    const PtxOperand *results = take_list(decoder, &next);
    decoder_require(decoder, next < decoder->instruction->operands.count);
    if (decoder->has_failed)
        return;
    const PtxOperand *callee = &decoder->instruction->operands.items[next++];
    const PtxFunction *function = callee->function;
    Step *step = &decoder->step;
    step->sources[0] = ptx_source(decoder, callee, &ptx_types[TYPE_U64]);
    step->call.callee = function;
    step->call.results = results;
    step->call.arguments = take_list(decoder, &next);
    if (!function || function->is_defined) {
        decoder_require(decoder, !function || fits_call(step, function));
        emit_control(decoder, function ? call : call_indirect);
        return;
    }
    bool is_printf = strcmp(function->name, "vprintf") == 0;
    decoder_require(decoder, (is_printf || strcmp(function->name, "__assertfail") == 0) &&
                                 step->call.arguments->items.count >= 2 &&
                                 spaces_match(step->call.arguments, NULL) && spaces_match(results, NULL));
    ptx_take(decoder, "uni");
    ptx_emit_effect(decoder, is_printf ? call_printf : fail_assertion);
}

static void decode_ending(Decoder *decoder, const Opcode *opcode) {
    static Effect *const endings[] = {return_to_caller, exit_threads, trap};
    ptx_operands(decoder, 0);
    emit_control(decoder, endings[opcode->variant]);
}

static void decode_sleep(Decoder *decoder, const Opcode *opcode) {
    ptx_take_type(decoder, opcode->types);
}

const Opcode ptx_control_opcodes[] = {
    {"bra", decode_jump, 0, NULL, NULL, false},      {"brx", decode_jump, 0, NULL, NULL, true},
    {"call", decode_call, 0, NULL, NULL, 0},         {"ret", decode_ending, 0, NULL, NULL, 0},
    {"exit", decode_ending, 0, NULL, NULL, 1},       {"trap", decode_ending, 0, NULL, NULL, 2},
    {"nanosleep", decode_sleep, U32, NULL, NULL, 0}, {0},
};
