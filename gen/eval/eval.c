// Sets a machine up, runs the entry, and gathers the result.
#include "gen/eval/eval.h"

#include "gen/eval/machine.h"

void machine_fault(Machine *machine, Fault fault, const Expr *expr, size_t position) {
    machine->result.fault = fault;
    machine->result.stmt = machine->stmt;
    machine->result.expr = expr;
    machine->result.thread = position < machine->active.count ? machine->active.threads[position] : 0;
    longjmp(*machine->on_fault, 1);
}

static void set_up(Machine *machine) {
    const Kernel *kernel = machine->kernel;
    Arena *memory = &machine->memory;
    uint32_t threads = kernel_threads(kernel);
    REQUIRE(threads > 0 && threads <= MAX_THREADS);
    machine->thread_count = threads;
    machine->block_threads = kernel_block_threads(kernel);
    machine->objects = ARENA_ARRAY(memory, Object, kernel->var_ids + kernel->helpers.count);
    machine->stored_members = ARENA_ARRAY(memory, uint64_t, kernel->records.count);
    machine->group_of = ARENA_ARRAY(memory, uint16_t, threads);
    machine->settled = ARENA_ARRAY(memory, uint32_t, threads / machine->block_threads);
    machine->warp_epochs = ARENA_ARRAY(memory, uint32_t, threads);
    machine->waits_for = ARENA_ARRAY(memory, uintptr_t, threads);
    machine->active = (Crowd){ARENA_ARRAY(memory, uint32_t, threads), threads};
    for (size_t i = 0; i < COUNT_OF(machine->epochs); i++)
        machine->epochs[i] = ARENA_ARRAY(memory, uint32_t, threads / machine->block_threads);
    for (uint32_t thread = 0; thread < threads; thread++) {
        machine->active.threads[thread] = thread;
        machine->group_of[thread] = (uint16_t)(thread / machine->block_threads);
    }
}

static void run_entry(Machine *machine, Arena *arena) {
    jmp_buf on_fault;
    machine->on_fault = &on_fault;
    if (setjmp(on_fault) == 0) {
        run_function(machine, machine->kernel->entry, NULL);
        if (machine->async)
            require_all_awaited(machine);
        const Object *out = object_of(machine, machine->kernel->out);
        machine->result.out_count = out->size / sizeof(uint32_t);
        machine->result.out = arena_copy(arena, out->bytes, out->size, 1);
    }
    machine->on_fault = NULL;
}

Evaluation machine_run(Arena *arena, const Kernel *kernel, const Observer *observer, Repair *repair,
                       uint64_t most_steps) {
    Machine machine = {.kernel = kernel,
                       .observer = observer,
                       .repair = repair,
                       .most_steps = MIN_OF(most_steps, MAX_STEPS)};
    set_up(&machine);
    // Keeps one chunk, so that releasing a statement's scratch does not go to malloc each time.
    arena_alloc(&machine.scratch, 1, 1);
    run_entry(&machine, arena);
    arena_free(&machine.memory);
    arena_free(&machine.scratch);
    return machine.result;
}

Evaluation evaluate(Arena *arena, const Kernel *kernel, const Observer *observer) {
    return machine_run(arena, kernel, observer, NULL, MAX_STEPS);
}

Evaluation evaluate_within(Arena *arena, const Kernel *kernel, uint64_t most_steps) {
    return machine_run(arena, kernel, NULL, NULL, most_steps);
}
