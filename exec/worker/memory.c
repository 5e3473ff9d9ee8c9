#include "exec/worker/memory.h"

enum { GUARD_BYTE = 0xa7 };

static bool takes_memory(const LaunchArg *arg) {
    return arg->kind == ARG_BUFFER || arg->kind == ARG_TEXTURE;
}

static size_t round_up(size_t size) {
    return (size + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE;
}

LaunchMemory launch_memory_create(Arena *arena, const Launch *launch) {
    LaunchMemory memory = {.offsets = ARENA_ARRAY(arena, size_t, launch->arg_count), .size = GUARD_SIZE};
    for (size_t i = 0; i < launch->arg_count; i++) {
        if (!takes_memory(&launch->args[i]))
            continue;
        memory.offsets[i] = memory.size + GUARD_SIZE;
        memory.size = memory.offsets[i] + round_up(launch->args[i].size) + GUARD_SIZE;
    }
    uint8_t *block = arena_alloc(arena, memory.size + GUARD_SIZE, 1);
    memory.bytes = block + (round_up((uintptr_t)block) - (uintptr_t)block);
    memset(memory.bytes, GUARD_BYTE, memory.size);
    for (size_t i = 0; i < launch->arg_count; i++) {
        const LaunchArg *arg = &launch->args[i];
        if (takes_memory(arg) && arg->data)
            memcpy(memory.bytes + memory.offsets[i], arg->data, arg->size);
        else if (takes_memory(arg))
            memset(memory.bytes + memory.offsets[i], 0, arg->size);
    }
    return memory;
}

static bool guard_is_whole(const uint8_t *guard) {
    return guard[0] == GUARD_BYTE && memcmp(guard, guard + 1, GUARD_SIZE - 1) == 0;
}

void launch_memory_collect(const LaunchMemory *memory, const Launch *launch, Reply *reply) {
    for (size_t i = 0; i < launch->arg_count; i++) {
        const LaunchArg *arg = &launch->args[i];
        if (arg->kind != ARG_BUFFER)
            continue;
        const uint8_t *buffer = memory->bytes + memory->offsets[i];
        if (!guard_is_whole(buffer - GUARD_SIZE))
            reply_verdict(reply, VERDICT_KERNEL_CRASH, "a store before the start of the buffer %s",
                          arg->name);
        else if (!guard_is_whole(buffer + arg->size))
            reply_verdict(reply, VERDICT_KERNEL_CRASH, "a store past the end of the buffer %s", arg->name);
        if (arg->is_output)
            buffer_append(&reply->parts[PART_OUTPUT], buffer, arg->size);
    }
}
