// Any bytes either parse or give an error. What parses is then run, plainly and under a check.
#include "exec/ptx/ptx.h"
#include "tests/fuzzers/harness.h"

// Filling vast variables would only slow the search.
static bool is_small(const PtxModule *module) {
    size_t size = 0;
    LIST_EACH(variable, &module->variables)
        size += (*variable)->size + (*variable)->alignment;
    return size < 1 << 16;
}

static void follow_definitions(const PtxFunction *function, size_t text_size) {
    LIST_EACH(instruction, &function->instructions) {
        REQUIRE(instruction->begin < instruction->end && instruction->end <= text_size);
        LIST_EACH(reg, &instruction->reads) {
            REQUIRE(*reg < function->registers.count);
            LIST_EACH(definition, &function->registers.items[*reg].definitions)
                REQUIRE(function->instructions.items[*definition].writes.count > 0);
        }
    }
}

static void run(Arena *arena, const PtxModule *module) {
    static const uint32_t block[3] = {34, 1, 1}, grid[3] = {2, 1, 1};
    static const uint32_t in[256] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0x3f800000, 32, 0x8000};
    const PtxFunction *kernel = ptx_find_function(module, "k");
    bool has_texture = kernel && kernel->parameters.count == 3;
    Launch launch = launch_standard(arena, block, grid, in, COUNT_OF(in), COUNT_OF(in), has_texture);
    for (int check = 0; check < 2; check++) {
        PtxResult result = ptx_run(arena, module, &launch, (PtxOptions){.check = check, .step_limit = 20000});
        REQUIRE(result.status == PTX_FINISHED ? result.output_size == sizeof in : result.message[0] != '\0');
        REQUIRE(check || result.status != PTX_UNDEFINED);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    const PtxModule *module = ptx_parse(&arena, (const char *)data, size, &error);
    REQUIRE(module || error.message[0]);
    if (module) {
        LIST_EACH(function, &module->functions)
            follow_definitions(*function, size);
        if (is_small(module))
            run(&arena, module);
    }
    arena_free(&arena);
    return 0;
}
