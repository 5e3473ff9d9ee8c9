#include "util/launch.h"

#include <string.h>

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_PASS] = "pass",
    [VERDICT_WRONG_CODE] = "wrong-code",
    [VERDICT_COMPILER_CRASH] = "compiler-crash",
    [VERDICT_COMPILER_HANG] = "compiler-hang",
    [VERDICT_COMPILE_ERROR] = "compile-error",
    [VERDICT_KERNEL_CRASH] = "kernel-crash",
    [VERDICT_KERNEL_HANG] = "kernel-hang",
    [VERDICT_UNSUPPORTED] = "unsupported",
    [VERDICT_UNDEFINED] = "undefined",
    [VERDICT_DISAGREE] = "disagree",
};

const char *verdict_name(Verdict verdict) {
    REQUIRE(verdict < VERDICT_COUNT);
    return verdict_names[verdict];
}

bool verdict_is_of_compile(Verdict verdict) {
    return verdict == VERDICT_COMPILER_CRASH || verdict == VERDICT_COMPILER_HANG ||
           verdict == VERDICT_COMPILE_ERROR;
}

bool verdict_is_hang(Verdict verdict) {
    return verdict == VERDICT_COMPILER_HANG || verdict == VERDICT_KERNEL_HANG;
}

bool verdict_is_of_run(Verdict verdict) {
    return verdict == VERDICT_WRONG_CODE || verdict == VERDICT_KERNEL_CRASH || verdict == VERDICT_KERNEL_HANG;
}

bool verdicts_alike(Verdict a, Verdict b) {
    return a == b || (verdict_is_of_run(a) && verdict_is_of_run(b));
}

bool verdict_parse(const char *name, Verdict *verdict) {
    for (Verdict each = 0; each < VERDICT_COUNT; each++) {
        if (strcmp(name, verdict_names[each]) == 0) {
            *verdict = each;
            return true;
        }
    }
    return false;
}

Launch launch_standard(Arena *arena, const uint32_t block[3], const uint32_t grid[3], const uint32_t *in,
                       size_t in_count, size_t out_count, bool texture) {
    // Drivers refuse an empty buffer.
    static const uint32_t no_input = 0;
    if (in_count == 0) {
        in = &no_input;
        in_count = 1;
    }
    Launch launch = {.entry = "k", .args = ARENA_ARRAY(arena, LaunchArg, 3), .arg_count = texture ? 3 : 2};
    memcpy(launch.block, block, sizeof launch.block);
    memcpy(launch.grid, grid, sizeof launch.grid);
    launch.args[0] = (LaunchArg){ARG_BUFFER, "in", in, in_count * sizeof *in, false};
    launch.args[1] = (LaunchArg){ARG_BUFFER, "out", NULL, out_count * sizeof *in, true};
    launch.args[2] = (LaunchArg){ARG_TEXTURE, "texture", in, in_count * sizeof *in, false};
    return launch;
}

size_t launch_output_size(const Launch *launch) {
    size_t size = 0;
    for (size_t i = 0; i < launch->arg_count; i++)
        size += launch->args[i].is_output ? launch->args[i].size : 0;
    return size;
}
