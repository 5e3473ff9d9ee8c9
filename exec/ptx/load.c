#include "exec/ptx/load.h"

#include "exec/ptx/decoder.h"

#include <stdlib.h>

// When checking, an access that strays less than this from its variable lands in no other.
enum { STATIC_GAP = 4096, FRAME_GAP = 256, MIN_ALIGNMENT = 16 };

static void place(Arena *arena, Program *program, Layout *layout, const PtxVariable *variable, uint64_t gap) {
    program->addresses[variable->id] = align_up(layout->end + gap, variable->alignment);
    layout->end = program->addresses[variable->id] + variable->size;
    layout->alignment = MAX_OF(layout->alignment, variable->alignment);
    LIST_PUSH(arena, &layout->variables, variable);
}

static void place_variables(Arena *arena, Program *program, bool check) {
    const PtxVariableList *variables = &program->module->variables;
    uint64_t gap = check ? STATIC_GAP : 0;
    program->constants.end = program->shared.end = SPACE_START;
    LIST_EACH(each, variables) {
        const PtxVariable *variable = *each;
        if (variable->space == PTX_SPACE_GLOBAL) {
            program->addresses[variable->id] = region_address(program->globals.count);
            LIST_PUSH(arena, &program->globals, variable);
        } else if (variable->space == PTX_SPACE_CONST) {
            place(arena, program, &program->constants, variable, gap);
        } else if (variable->space == PTX_SPACE_SHARED && !variable->is_extern) {
            place(arena, program, &program->shared, variable, gap);
        } else if (is_in_frame(variable) && variable->owner) {
            bool has_gap = check && variable->space == PTX_SPACE_LOCAL;
            Layout *frame = &program->routines[variable->owner->id].frame;
            place(arena, program, frame, variable, has_gap ? FRAME_GAP : 0);
            frame->end += has_gap ? FRAME_GAP : 0;
        }
    }
    program->dynamic_shared = align_up(program->shared.end + gap, SPACE_START);
    LIST_EACH(variable, variables) {
        if (is_dynamic_shared(*variable))
            program->addresses[(*variable)->id] = program->dynamic_shared;
    }
}

static void decode_function(Decoder *decoder, const PtxFunction *function) {
    static const PtxInstruction final_return = {.opcode = "ret"};
    Program *program = decoder->program;
    Routine *routine = &program->routines[function->id];
    int32_t *rows = ARENA_ARRAY(decoder->arena, int32_t, function->registers.count);
    routine->function = function;
    routine->rows = rows;
    routine->row_count = ptx_assign_rows(decoder->arena, function, rows);
    routine->frame.alignment = MAX_OF(routine->frame.alignment, MIN_ALIGNMENT);
    decoder->function = function;
    decoder->rows = rows;

    size_t count = function->instructions.count;
    routine->starts = ARENA_ARRAY(decoder->arena, uint32_t, count + 1);
    for (size_t i = 0; i <= count; i++) {
        routine->starts[i] = (uint32_t)program->step_count;
        ptx_decode_instruction(decoder, i < count ? &function->instructions.items[i] : &final_return);
    }
}

void ptx_program_build(Arena *arena, const PtxModule *module, bool check, Freedom freedom, Program *program) {
    *program = (Program){.module = module,
                         .is_checked = check,
                         .freedom = freedom,
                         .addresses = ARENA_ARRAY(arena, uint64_t, module->variables.count),
                         .routines = ARENA_ARRAY(arena, Routine, module->functions.count)};
    place_variables(arena, program, check);
    Decoder decoder = {.arena = arena, .program = program};
    LIST_EACH(function, &module->functions)
        decode_function(&decoder, *function);
}

void ptx_program_free(Program *program) {
    free(program->steps);
}
