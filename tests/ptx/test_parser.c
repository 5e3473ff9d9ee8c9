// The def-use view, and malformed PTX.
#include "exec/ptx/module.h"
#include "tests/unit.h"
#include "util/buffer.h"

#include <stdlib.h>

static const char sample[] = "// a comment\n.version 9.0\n.target sm_100a, debug\n.address_size 64\n"
                             ".global .align 4 .b8 table[8] = {1, 0xFF00(generic(table)+1)};\n"
                             ".visible .entry k(.param .u64 .ptr .align 1 k0) .maxntid 64, 1, 1 {\n"
                             ".reg .b16 %rs<3>; .reg .b32 %r<9>; .reg .pred %p; /* unused: %r8 */\n"
                             ".loc 1 7 0\n"
                             "neg.s16 %rs1, %rs2;\n"
                             "$L_unused: .loc 2 900 1, function_name $L_name+4, inlined_at 1 7 0\n"
                             "cvt.s32.s16 %r1, %rs1;\n"
                             "again: .loc 1 8 0\n"
                             "add.s32 %r1, %r1, -1;\n"
                             "st.global.v2.u32 [table+-4], {%r1, %r1};\n"
                             "@!%p bra again;\n"
                             "}\n.file 1 \"a b.cu\", 0, 0\n.section .debug_info { .b8 1 .b64 k }\n";

static void instructions_keep_their_text_and_lines(NO_STATE) {
    Arena arena = {0};
    const PtxModule *module = ptx_parse(&arena, sample, sizeof sample, NULL);
    assert_non_null(module);
    assert_string_equal(module->version, "9.0");
    assert_int_equal(module->target, 100);
    const PtxFunction *kernel = ptx_find_function(module, "k");
    const PtxInstruction *code = kernel->instructions.items;
    assert_int_equal(kernel->instructions.count, 5);
    assert_string_equal(code[1].opcode, "cvt.s32.s16");
    assert_true(code[1].line == 7 && code[2].line == 8);
    assert_string_equal(ptx_file_path(module, code[1].file), "a b.cu");
    assert_string_equal(code[3].operands.items[1].text, "{%r1, %r1}");
    assert_true(code[4].guard->is_negated);
    assert_string_equal(arena_strndup(&arena, sample + code[4].begin, code[4].end - code[4].begin),
                        "@!%p bra again;");
    arena_free(&arena);
}

static void registers_know_their_definitions_and_uses(NO_STATE) {
    Arena arena = {0};
    const PtxFunction *kernel = ptx_find_function(ptx_parse(&arena, sample, sizeof sample, NULL), "k");
    const PtxInstruction *code = kernel->instructions.items;
    uint32_t counter = code[2].writes.items[0];
    assert_int_equal(kernel->registers.items[code[0].reads.items[0]].definitions.count, 0);
    assert_int_equal(kernel->registers.items[code[1].reads.items[0]].definitions.items[0], 0);
    assert_int_equal(kernel->registers.items[counter].definitions.count, 2);
    assert_int_equal(kernel->registers.items[counter].uses.count, 2);
    assert_true(code[3].writes.count == 0 && !code[1].starts_block && code[2].starts_block);
    arena_free(&arena);
}

static void expect_refusal(const char *text, size_t length, const char *problem) {
    Arena arena = {0};
    Error error;
    assert_null(ptx_parse(&arena, text, length, &error));
    if (!strstr(error.message, problem))
        fail_msg("'%s' lacks '%s'", error.message, problem);
    arena_free(&arena);
}

static void errors_name_the_line_and_the_cause(NO_STATE) {
    static const char *const cases[][2] = {
        {"", "expected '.version' at the end"},
        {".version 8.0\n\n\x1b", "line 3: an unknown directive at '?'"},
        {".version 8.0 .address_size 32", "expected '64'"},
        {".version 8.0 .global .b8 x[99999][99999];", "too large"},
        {".version 8.0 .global .b8 x[1] = {1, 2};", "too many initial values"},
        {".version 8.0 .global .f32 x = 1;", "another type"},
        {".version 8.0 .global .u64 x = y;", "expected a variable"},
        {".version 8.0 .global .align 3 .b8 x;", "power of two"},
        {".version 8.0 .func f() { x: x: }", "defined twice"},
        {".version 8.0 .func f() {} .func f() {}", "defined twice"},
        {".version 8.0 .func f() { t: .branchtargets gone; }", "not defined"},
        {".version 8.0 .func f() { mov.b32 a, 99999999999999999999; }", "expected a number"},
        {".version 8.0 .func f() { mov.b32 a, {{{{{1}}}}}; }", "nest too deeply"},
        {".version 8.0 .func f() { @1 ret; }", "guard"},
        {".version 8.0 .file 1 \"open", "expected a path"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

static void limits_are_kept(NO_STATE) {
    Buffer text = {0};
    buffer_puts(&text, ".version 8.0 .func f()");
    for (int i = 0; i < 100000; i++)
        buffer_putc(&text, '{');
    expect_refusal(text.data, text.length, "nest too deeply");
    expect_refusal(text.data, (size_t)PTX_MAX_TEXT + 1, "longer than");
    buffer_free(&text);
}

// Each prefix is in memory of just its size, so that a sanitizer sees any read beyond it.
static void text_cut_inside_a_function_is_refused(NO_STATE) {
    size_t open = (size_t)(strstr(sample, ".entry") - sample);
    size_t close = (size_t)(strstr(sample, "}\n.file") - sample);
    for (size_t length = 1; length < sizeof sample; length++) {
        Arena arena = {0};
        char *prefix = memcpy(checked_calloc(length, 1), sample, length);
        const PtxModule *module = ptx_parse(&arena, prefix, length, NULL);
        assert_false(module && length > open && length <= close);
        free(prefix);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_keep_their_text_and_lines),
        cmocka_unit_test(registers_know_their_definitions_and_uses),
        cmocka_unit_test(errors_name_the_line_and_the_cause),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(text_cut_inside_a_function_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
