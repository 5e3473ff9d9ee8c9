// Any bytes either parse or give an error. What parses passes the checker, and survives being written and
// read.
#include "gen/check.h"
#include "gen/text/text.h"
#include "tests/fuzzers/harness.h"

static void check_round_trip(Arena *arena, const Kernel *kernel) {
    Buffer first = {0}, second = {0};
    Error error;
    ir_write(&first, kernel);
    const Kernel *again = ir_parse(arena, "written.ir", first.data, first.length, &error);
    REQUIRE(again);
    ir_write(&second, again);
    REQUIRE(strcmp(buffer_text(&first), buffer_text(&second)) == 0);
    buffer_free(&first);
    buffer_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error = {0};
    const Kernel *kernel = ir_parse(&arena, "fuzzed.ir", (const char *)data, size, &error);
    REQUIRE(kernel ? kernel_check(kernel, &error) : error.message[0] != '\0');
    if (kernel)
        check_round_trip(&arena, kernel);
    arena_free(&arena);
    return 0;
}
