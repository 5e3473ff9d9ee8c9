#include "tests/unit.h"
#include "util/kernel_file.h"
#include "util/pcg.h"

#include <math.h>
#include <string.h>

#define BODY "kernel void k(global const uint *in, global uint *out) {\n    // out: unused\n}\n"
#define ASSERT_HOLDS(data, T, ...)                                                                           \
    assert_memory_equal(data, ((const T[]){__VA_ARGS__}), sizeof((const T[]){__VA_ARGS__}))

static KernelFile parse(Arena *arena, Language language, const char *text) {
    KernelFile file;
    Error error;
    if (!kernel_file_parse(arena, "f", language, text, strlen(text), &file, &error))
        fail_msg("%s, in:\n%s", error.message, text);
    return file;
}

static void headers_read_as_people_type_them(NO_STATE) {
    static const char *const spellings[] = {
        "// block: 2\n// in: 7fff 8000\n// expect: a ffffffff\n" BODY,
        "\xef\xbb\xbf//block:2\r\n\r\n//\tIN :\t0x7FFF, 0X8000,\r\n// Expect: 0000000a\r\n// expect: "
        "0xffffffffu\r\n" BODY,
        "/*\n * Copyright 2024.\n * Options: none.\n */\n#include <x.h>\n  /// block: 0x2x1 // two\n// in: "
        "{7fff; 8000}\n// expect: a ffffffff # sums\n" BODY,
        "// Note: 2 threads.\n// Input: an image\n// Year: 2024\n// block: (2, 1, 1)\n// in: 7fff..8000\n// "
        "expect: a*1 ffffffff\n" BODY,
        "/*\n// expect: 1\n*/\nint helper(void);\n// Out: the sums\n// block: 2\n// in: 7fff 8000\n" BODY
        "// expect: a ffffffff",
        "// block: 2\n// out: 2\n// texture: No\n// in: 7fff\u00a08000\n// expect: a ffffffff\n" BODY,
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        KernelFile file = parse(&arena, LANG_OPENCL, spellings[i]);
        assert_true(file.is_standard);
        assert_string_equal(file.launch.entry, "k");
        assert_string_equal(file.options, "");
        ASSERT_HOLDS(file.launch.block, uint32_t, 2, 1, 1);
        ASSERT_HOLDS(file.launch.grid, uint32_t, 1, 1, 1);
        assert_int_equal(file.launch.arg_count, 2);
        assert_int_equal(file.launch.args[0].size, 8);
        assert_int_equal(launch_output_size(&file.launch), 8);
        ASSERT_HOLDS(file.launch.args[0].data, uint32_t, 0x7fff, 0x8000);
        ASSERT_HOLDS(file.expected, uint32_t, 10, 0xffffffff);
    }
    arena_free(&arena);
}

static void typed_parameters_are_laid_out_in_order(NO_STATE) {
    Arena arena = {0};
    KernelFile file = parse(&arena, LANG_CUDA,
                            "// kernel: ns::scale<float, 4>\n"
                            "// shared: 256\n"
                            "// expect: z = -1 0xff\n"
                            "// arg: unsigned long long n = 18446744073709551615\n"
                            "// arg: in const float *x = 1..-1 0.5f*2\n"
                            "// in: x = 0x7f800000 0x1p-1\n"
                            "// arg: inout short2 y[1] = -32768, 010\n"
                            "// arg: out char z[]\n"
                            "// options: -DA=1\n"
                            "// options: -DB\n");
    assert_false(file.is_standard);
    assert_string_equal(file.launch.entry, "ns::scale<float, 4>");
    assert_string_equal(file.options, "-DA=1 -DB");
    assert_int_equal(file.launch.dynamic_shared, 256);
    const LaunchArg *args = file.launch.args;
    assert_int_equal(file.launch.arg_count, 4);
    assert_true(args[0].kind == ARG_SCALAR && args[0].size == 8);
    ASSERT_HOLDS(args[0].data, uint64_t, UINT64_MAX);
    assert_true(args[1].kind == ARG_BUFFER && args[1].size == 28 && !args[1].is_output);
    ASSERT_HOLDS(args[1].data, float, 1, 0, -1, 0.5f, 0.5f, INFINITY, 0.5f);
    ASSERT_HOLDS(args[2].data, int16_t, INT16_MIN, 10);
    assert_null(args[3].data);
    assert_int_equal(file.output_count, 2);
    assert_true(!file.outputs[0].has_expected && file.outputs[1].has_expected);
    assert_true(file.outputs[1].offset == 4 && file.outputs[1].count == 2);
    ASSERT_HOLDS((const char *)file.expected + 4, int8_t, -1, -1);

    file = parse(&arena, LANG_OPENCL, "// arg: local float4 tile[8]\n// arg: out int y[3]\n");
    assert_true(file.launch.args[0].kind == ARG_LOCAL && file.launch.args[0].size == 128);
    assert_null(file.expected);
    arena_free(&arena);
}

static void faults_get_their_line_and_cause(NO_STATE) {
    static const char *const cases[][2] = {
        {"", "f:1: the header needs"},
        {"// block: 2\n// expected: 1 2\n", "f:2: unknown key 'expected'; did you mean 'expect'?"},
        {"// Blokc: 2\n", "f:1: unknown key 'Blokc'; did you mean 'block'?"},
        {"// option: -O0\n", "did you mean 'options'?"},
        {"// block = 2\n", "f:1: 'block' needs a colon"},
        {"/* block: 2 */\n", "f:1: 'block:' is in a /* */ comment"},
        {"// expect: 1\n//  2 3\n", "f:2: values with no key"},
        {"// in: 12 zz\n", "f:1: in: 'zz' is not a hex word"},
        {"// in: 0x\n", "'0x' is not a hex word"},
        {"// in: -1\n", "'-1' is not a hex word"},
        {"// in: 100000000\n", "does not fit in 32 bits"},
        {"// block: 0\n", "0 is not between 1 and"},
        {"// block: 1 1 1 1\n", "more than 3"},
        {"// block: 64 32\n", "past the limit of 1024"},
        {"// block: 2\n// block: 4\n", "f:2: block: already given on line 1"},
        {"// block: 1024\n// grid: 1025\n// out: 1\n", "f:2: 1049600 threads in all"},
        {"// out: 99999999999999999999999\n", "the limit of"},
        {"// out: 3\n// expect: 1 2\n", "f:2: out holds 3 values, but 2 are expected"},
        {"// texture: maybe\n", "neither yes nor no"},
        {"// kernel: my kernel\n", "is not a name"},
        {"// shared: 16\n", "OpenCL passes local memory"},
        {"// tolerance: 5%\n", "not a fraction"},
        {"// arg: in flaot x = 1\n", "did you mean 'float'?"},
        {"// arg: out float3 x[1]\n", "4 lanes in OpenCL, 3 in CUDA"},
        {"// arg: float x[4]\n", "a buffer starts with"},
        {"// arg: char c = 128\n", "does not fit in 8 signed bits"},
        {"// arg: uint c = -1\n", "does not fit in 32 unsigned bits"},
        {"// arg: float c = 1e39\n", "does not fit in a float"},
        {"// arg: int n = 1\n", "no result to judge"},
        {"// arg: out int y[1]\n// arg: int n\n", "f:2: n holds 1 values, but is given 0"},
        {"// arg: out int y[1]\n// arg: int y = 1\n", "f:2: arg: y is already declared on line 1"},
        {"// arg: out int y\n", "y needs a count or values"},
        {"// arg: out int y[1]\n// out: 1\n", "f:2: out: with arg lines"},
        {"// arg: out int y[1]\n// arg: out int z[1]\n// expect: 1\n", "f:3: expect: say which"},
        {"// arg: out int y[1]\n// arg: in int x[1]\n// expect: x = 1\n", "x is not an out or inout buffer"},
        {"// arg: out double y[9000000]\n", "the limit of 64 MiB"},
        {"// arg: inout long y = 0..9223372036854775807\n", "the limit of 64 MiB"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KernelFile file;
        Error error = {"no error"};
        bool is_read =
            kernel_file_parse(&arena, "f", LANG_OPENCL, cases[i][0], strlen(cases[i][0]), &file, &error);
        if (is_read || !strstr(error.message, cases[i][1]))
            fail_msg("got \"%s\", not \"%s\"", error.message, cases[i][1]);
    }
    arena_free(&arena);
}

static void floats_compare_within_the_tolerance(NO_STATE) {
    Arena arena = {0};
    KernelFile file = parse(&arena, LANG_CUDA,
                            "// arg: out float y[]\n// expect: 1000 1000 nan inf 0.1\n// tolerance: 1e-3\n");
    const float result[] = {1000.5f, 1002, -NAN, 3e38f, NAN};
    const bool is_same[] = {true, false, true, false, false};
    Buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(result); i++) {
        assert_int_equal(kernel_output_same(&file, file.outputs, i, file.expected, result), is_same[i]);
        kernel_output_print(&text, file.outputs, i, file.expected);
        buffer_putc(&text, ' ');
    }
    assert_string_equal(buffer_text(&text), "1000 1000 nan inf 0.1 ");
    file.tolerance = 0;
    assert_false(kernel_output_same(&file, file.outputs, 0, file.expected, result));
    buffer_free(&text);
    arena_free(&arena);
}

static void what_is_written_reads_back(NO_STATE) {
    Pcg pcg = pcg_seed(1, 1);
    uint32_t words[200];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = pcg_next(&pcg) >> i % 32;
    for (int round = 0; round < 4; round++) {
        Arena arena = {0};
        Buffer text = {0};
        const uint32_t *expected = round & 1 ? words + 100 : NULL;
        Launch launch =
            launch_standard(&arena, (uint32_t[]){4, 1, 2}, (uint32_t[]){1, 3, 1}, words, 100, 77, round & 2);
        kernel_file_write_header(&text, &launch, expected, "-G\n-O0");
        for (const char *line = buffer_text(&text); *line; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\n"), 1, 100);
        KernelFile file = parse(&arena, LANG_CUDA, buffer_text(&text));
        assert_string_equal(file.options, "-G -O0");
        assert_memory_equal(file.launch.block, launch.block, sizeof launch.block);
        assert_memory_equal(file.launch.grid, launch.grid, sizeof launch.grid);
        assert_int_equal(file.launch.arg_count, launch.arg_count);
        for (size_t i = 0; i < launch.arg_count; i++) {
            assert_int_equal(file.launch.args[i].kind, launch.args[i].kind);
            assert_int_equal(file.launch.args[i].size, launch.args[i].size);
            if (launch.args[i].data)
                assert_memory_equal(file.launch.args[i].data, words, launch.args[i].size);
        }
        assert_int_equal(file.expected != NULL, expected != NULL);
        if (expected)
            assert_memory_equal(file.expected, expected, 77 * sizeof *expected);
        buffer_free(&text);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_read_as_people_type_them),
        cmocka_unit_test(typed_parameters_are_laid_out_in_order),
        cmocka_unit_test(faults_get_their_line_and_cause),
        cmocka_unit_test(floats_compare_within_the_tolerance),
        cmocka_unit_test(what_is_written_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
