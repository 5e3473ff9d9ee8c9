// Sets up a launch's memory, runs its blocks, and gathers the result.
#include "exec/ptx/check.h"
#include "exec/ptx/freedom.h"
#include "exec/ptx/load.h"
#include "exec/ptx/pointers.h"
#include "exec/ptx/resident.h"

#include <stdlib.h>

static uint64_t relocated_address(const Program *program, const PtxRelocation *relocation) {
    const PtxVariable *variable = relocation->variable;
    if (!variable)
        return function_address(relocation->function);
    return program->addresses[variable->id] + relocation->offset +
           (relocation->is_generic ? window_of(variable->space) : 0);
}

static void initialise(Machine *machine, Segment *segment, uint64_t offset, const PtxVariable *variable) {
    ptx_segment_fill(segment, offset, NULL, variable->size);
    ptx_segment_fill(segment, offset, variable->initial.items, variable->initial.count);
    LIST_EACH(relocation, &variable->relocations) {
        uint64_t address = relocated_address(&machine->program, relocation) >> relocation->shift;
        ptx_segment_fill(segment, offset + relocation->at, &address, relocation->size);
    }
}

static bool load_variables(Machine *machine) {
    const Program *program = &machine->program;
    machine->region_count = program->globals.count + machine->launch->arg_count;
    machine->regions = ARENA_ARRAY(&machine->scratch, Segment, machine->region_count);
    for (size_t i = 0; i < program->globals.count; i++) {
        const PtxVariable *variable = program->globals.items[i];
        machine->regions[i].name = variable->name;
        if (!ptx_segment_grow(machine, &machine->regions[i], variable->size))
            return false;
        initialise(machine, &machine->regions[i], 0, variable);
    }
    machine->constants.is_read_only = true;
    if (!ptx_segment_grow(machine, &machine->constants, program->constants.end))
        return false;
    LIST_EACH(variable, &program->constants.variables)
        initialise(machine, &machine->constants, program->addresses[(*variable)->id], *variable);
    return ptx_segment_grow(machine, &machine->shared,
                            program->dynamic_shared + MIN_OF(machine->launch->dynamic_shared, MAX_RUN_BYTES));
}

static void set_variable(Machine *machine, const LaunchArg *given) {
    const Program *program = &machine->program;
    LIST_EACH(variable, &program->constants.variables) {
        if (strcmp((*variable)->name, given->name) == 0 && (*variable)->size >= given->size) {
            ptx_segment_fill(&machine->constants, program->addresses[(*variable)->id], given->data,
                             given->size);
            return;
        }
    }
    ptx_refuse(machine, PTX_BAD_LAUNCH, "the source has no __constant__ variable %s of %zu bytes",
               given->name, given->size);
}

// Makes the memory that an argument points at, and returns its address.
static uint64_t load_argument(Machine *machine, size_t index) {
    const LaunchArg *arg = &machine->launch->args[index];
    if (arg->kind == ARG_LOCAL) {
        uint64_t address = align_up(machine->shared.size, 128);
        ptx_segment_grow(machine, &machine->shared, address + MIN_OF(arg->size, MAX_RUN_BYTES));
        return address;
    }
    size_t region = machine->program.globals.count + index;
    Segment *segment = &machine->regions[region];
    segment->is_read_only = segment->is_texture = arg->kind == ARG_TEXTURE;
    if (ptx_segment_grow(machine, segment, arg->size))
        ptx_segment_fill(segment, 0, arg->data, arg->size);
    return region_address(region);
}

// `parameters` becomes the start of every thread's first frame.
static bool load_arguments(Machine *machine, const PtxFunction *kernel, Segment *parameters) {
    const Launch *launch = machine->launch;
    if (kernel->parameters.count != launch->arg_count)
        ptx_refuse(machine, PTX_BAD_LAUNCH, "%s takes %zu parameters, but %zu are given", kernel->name,
                   kernel->parameters.count, launch->arg_count);
    ptx_segment_grow(machine, parameters, 0);
    for (size_t i = 0; i < launch->variable_count; i++)
        set_variable(machine, &launch->variables[i]);
    for (size_t i = 0; i < launch->arg_count && !machine->has_stopped; i++) {
        const LaunchArg *arg = &launch->args[i];
        const PtxVariable *parameter = kernel->parameters.items[i];
        uint64_t offset = machine->program.addresses[parameter->id];
        machine->regions[machine->program.globals.count + i].name = arg->name ? arg->name : parameter->name;
        uint64_t address = arg->kind == ARG_SCALAR ? 0 : load_argument(machine, i);
        size_t size = arg->kind == ARG_SCALAR ? arg->size : sizeof address;
        if (size != parameter->size)
            ptx_refuse(machine, PTX_BAD_LAUNCH, "parameter %zu of %s takes %zu bytes, but %zu are given",
                       i + 1, kernel->name, parameter->size, size);
        else if (ptx_segment_grow(machine, parameters, offset + size))
            ptx_segment_fill(parameters, offset, arg->kind == ARG_SCALAR ? arg->data : &address, size);
    }
    return !machine->has_stopped;
}

static Wide volume(const uint32_t size[3]) {
    return (Wide)size[0] * size[1] * size[2];
}

static bool make_warps(Machine *machine) {
    const Launch *launch = machine->launch;
    if (volume(launch->block) == 0 || volume(launch->block) > MAX_BLOCK_THREADS ||
        volume(launch->grid) == 0) {
        ptx_refuse(machine, PTX_BAD_LAUNCH, "a launch needs at least one block, of 1 to %d threads",
                   MAX_BLOCK_THREADS);
        return false;
    }
    if (volume(launch->block) * volume(launch->grid) > UINT32_MAX) {
        ptx_refuse(machine, PTX_UNSUPPORTED, "the grid has too many threads to interpret");
        return false;
    }
    machine->block_threads = (uint32_t)volume(launch->block);
    machine->warp_count = (machine->block_threads + WARP_SIZE - 1) / WARP_SIZE;
    machine->warps = ARENA_ARRAY(&machine->scratch, Warp, machine->warp_count);
    for (unsigned i = 0; i < machine->warp_count; i++)
        machine->warps[i].index = i;
    return true;
}

static void gather_output(Machine *machine) {
    const Launch *launch = machine->launch;
    uint8_t *output = arena_alloc(machine->arena, launch_output_size(launch), 1);
    size_t size = 0;
    for (size_t i = 0; i < launch->arg_count; i++) {
        const Segment *buffer = &machine->regions[machine->program.globals.count + i];
        if (!launch->args[i].is_output || !buffer->bytes)
            continue;
        if (machine->check)
            ptx_check_output(machine, buffer);
        memcpy(output + size, buffer->bytes, buffer->size);
        size += buffer->size;
    }
    if (machine->approximation && !machine->has_stopped)
        ptx_stop_approximate(machine);
    if (!machine->has_stopped) {
        machine->result.output = output;
        machine->result.output_size = size;
    }
}

static void run_grid(Machine *machine, const PtxModule *module) {
    const Launch *launch = machine->launch;
    const PtxFunction *kernel = ptx_find_function(module, launch->entry);
    if (!kernel || !kernel->is_entry || !kernel->is_defined) {
        ptx_refuse(machine, PTX_BAD_LAUNCH, "there is no kernel named %s", launch->entry);
        return;
    }
    ptx_program_build(&machine->scratch, module, machine->check, machine->variation.freedom,
                      &machine->program);
    Segment parameters = {0};
    if (make_warps(machine) && load_variables(machine) && load_arguments(machine, kernel, &parameters) &&
        (!machine->resident || ptx_resident_load(machine))) {
        uint32_t blocks = (uint32_t)volume(launch->grid);
        for (uint32_t turn = 0; turn < blocks && !machine->has_stopped; turn++) {
            machine->block = ptx_in_turn(machine, turn, blocks);
            ptx_run_block(machine, &machine->program.routines[kernel->id], &parameters);
        }
    }
    ptx_segment_free(&parameters);
    if (!machine->has_stopped)
        gather_output(machine);
    if (!machine->has_stopped && machine->resident)
        ptx_resident_save(machine);
}

static void free_machine(Machine *machine) {
    for (unsigned i = 0; i < machine->warp_count; i++) {
        Warp *warp = &machine->warps[i];
        free(warp->rows);
        free(warp->unset_rows);
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            ptx_segment_free(&warp->stacks[lane]);
    }
    for (size_t i = 0; i < machine->region_count; i++)
        ptx_segment_free(&machine->regions[i]);
    ptx_segment_free(&machine->constants);
    ptx_segment_free(&machine->shared);
    ptx_pointers_free(machine);
    ptx_program_free(&machine->program);
    buffer_free(&machine->printed);
    arena_free(&machine->scratch);
}

static PtxResult empty_result(void) {
    return (PtxResult){.message = "", .file = "", .printed = ""};
}

// What a shuffle reads from an idle lane spreads like an uninitialised value, and does no harm unless it is
// used. If the trouble goes away once those values are trusted, they were its cause.
static void blame_idle_lanes(Machine *machine, Machine *trusting) {
    trusting->trusts_idle_lanes = true;
    run_grid(trusting, machine->program.module);
    if (trusting->result.undefined == PTX_UNDEFINED_UNINITIALISED) {
        machine->result = trusting->result;
    } else {
        machine->has_stopped = false;
        ptx_stop_undefined(machine, machine->idle_shuffle, PTX_UNDEFINED_IDLE_LANE,
                           "a shuffle reads a lane that takes no part in it, and the value is used");
    }
    free_machine(trusting);
}

PtxResult ptx_run(Arena *arena, const PtxModule *module, const Launch *launch, PtxOptions options) {
    Machine fresh = {.arena = arena,
                     .launch = launch,
                     .resident = options.resident,
                     .check = options.check,
                     .approximates = options.approximates,
                     .variation = options.variation,
                     .step_limit = options.step_limit ? options.step_limit : PTX_DEFAULT_STEP_LIMIT,
                     .result = empty_result()};
    Machine machine = fresh;
    run_grid(&machine, module);
    if (machine.result.undefined == PTX_UNDEFINED_UNINITIALISED && machine.idle_shuffle.instruction)
        blame_idle_lanes(&machine, &fresh);
    machine.result.printed = arena_strdup(arena, buffer_text(&machine.printed));
    free_machine(&machine);
    return machine.result;
}

PtxResult ptx_run_text(Arena *arena, const char *text, size_t length, const Launch *launch,
                       PtxOptions options) {
    Arena module_arena = {0};
    Error error;
    const PtxModule *module = ptx_parse(&module_arena, text, length, &error);
    PtxResult result = empty_result();
    if (module) {
        result = ptx_run(arena, module, launch, options);
    } else {
        result.status = PTX_UNSUPPORTED;
        result.message = arena_strdup(arena, error.message);
    }
    arena_free(&module_arena);
    return result;
}
