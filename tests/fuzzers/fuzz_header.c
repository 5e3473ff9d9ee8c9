// Any bytes either parse or give an error. What parses is a launch within the limits, whose outputs can be
// shown.
#include "tests/fuzzers/harness.h"
#include "util/kernel_file.h"

static void check_file(const KernelFile *file) {
    const uint32_t *block = file->launch.block;
    uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
    REQUIRE(threads >= 1 && threads <= KERNEL_FILE_MAX_BLOCK_THREADS);
    REQUIRE(file->launch.arg_count <= KERNEL_FILE_MAX_ARGS);
    REQUIRE(launch_output_size(&file->launch) <= KERNEL_FILE_MAX_BUFFER_BYTES);
    for (const KernelOutput *output = file->outputs; output && output < file->outputs + file->output_count;
         output++) {
        REQUIRE(output->offset + output->count * output->type.size <= launch_output_size(&file->launch));
        if (!output->has_expected || output->count == 0)
            continue;
        Buffer text = {0};
        kernel_output_print(&text, output, output->count - 1, file->expected);
        REQUIRE(text.length > 0 &&
                kernel_output_same(file, output, output->count - 1, file->expected, file->expected));
        buffer_free(&text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (Language language = 0; language < LANG_COUNT; language++) {
        Arena arena = {0};
        Error error = {0};
        KernelFile file;
        if (kernel_file_parse(&arena, "fuzzed", language, (const char *)data, size, &file, &error))
            check_file(&file);
        else
            REQUIRE(error.message[0] != '\0');
        arena_free(&arena);
    }
    return 0;
}
