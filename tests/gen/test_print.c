// Each print/NAME.ir must print as print/NAME.cl and print/NAME.cu, which oracle.outside also runs. To renew
// one:
//     lanesmith gen --lang cl --out tests/gen/print tests/gen/print/NAME.ir
#include "gen/features.h"
#include "gen/generate/generate.h"
#include "gen/ir/walk.h"
#include "gen/ops/modes.h"
#include "gen/print/print.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"
#include "util/kernel_file.h"

static void test_expected_output(NO_STATE) {
    static const struct {
        const char *name;
        LanguageSet languages;
    } cases[] = {{"values", IN_BOTH}, {"memory", IN_BOTH}, {"control", IN_BOTH},   {"atomics", IN_BOTH},
                 {"cuda", IN_CUDA},   {"lanes", IN_CUDA},  {"subgroup", IN_OPENCL}};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *stem = arena_format(&arena, "tests/gen/print/%s", cases[i].name);
        const Kernel *kernel =
            ir_text_kernel(&arena, ir_text_load(&arena, arena_format(&arena, "%s.ir", stem)));
        Evaluation evaluation = evaluate(&arena, kernel, NULL);
        assert_int_equal(kernel_traits(kernel).languages & IN_BOTH, cases[i].languages);
        for (Language language = 0; language < LANG_COUNT; language++) {
            if (!(cases[i].languages >> language & 1))
                continue;
            Buffer text = {0};
            Printed printed = print_kernel(&arena, kernel, language);
            print_file(&text, &printed, &evaluation);
            assert_string_equal(text.data, ir_text_load(&arena, arena_format(&arena, "%s.%s", stem,
                                                                             language_extension(language))));
            buffer_free(&text);
        }
    }
    arena_free(&arena);
}

static void test_lines_and_names(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel =
        ir_text_kernel(&arena, SMALL_LAUNCH "kernel { var x: u32 = 0 var y: u32 = div!(7, in[$global][0])"
                                            "if (y) { out[$global][1] = y } out[$global][0] = add(x, y) }");
    Printed printed = print_kernel(&arena, kernel, LANG_CUDA);
    const Stmt *division = kernel->entry->body.items[1], *store = kernel->entry->body.items[2]->body.items[0];
    assert_holds(line_of(&arena, printed.source, printed_stmt_line(&printed, store)), "out[t * 2 + 1] = v1;");
    assert_holds(line_of(&arena, printed.source, printed_expr_line(&printed, division->value->args.items[1])),
                 "v1 = safe_div_u32(7,");
    assert_holds(line_of(&arena, printed.source, printed_spelling_line(&printed, division->value)), "a / b");
    assert_int_equal(printed_spelling_line(&printed, store->value), 0);
    assert_int_equal(printed.body_lines, 8);
    assert_string_equal(print_output_name(&arena, kernel, 5), "thread 2, v1");
    assert_string_equal(print_output_name(&arena, kernel, 6), "thread 3, column 0");

    Buffer text = {0};
    uint32_t header_lines = print_file(&text, &printed, NULL);
    assert_holds(text.data, "// out: 8\n");
    assert_holds(line_of(&arena, text.data, header_lines + printed_stmt_line(&printed, store)), "= v1;");
    buffer_free(&text);
    arena_free(&arena);
}

static void require_line(void *context, Stmt *stmt) {
    assert_true(printed_stmt_line(context, stmt) > 0);
}

static void test_generated_files_read_back(NO_STATE) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        Arena arena = {0};
        Language language = (Language)(seed % LANG_COUNT);
        Recipe recipe = recipe_default(seed, 1u << language);
        Evaluation evaluation;
        const Kernel *kernel = generate(&arena, &recipe, &evaluation);
        Printed printed = print_kernel(&arena, kernel, language);
        walk_kernel(&(Walker){.stmt = require_line, .context = &printed}, kernel);
        Buffer text = {0};
        KernelFile file;
        Error error;
        print_file(&text, &printed, &evaluation);
        if (!kernel_file_parse(&arena, "printed", language, text.data, text.length, &file, &error))
            fail_msg("seed %d: %s", (int)seed, error.message);
        assert_string_equal(file.options, printed.options);
        assert_int_equal(file.launch.arg_count, printed.launch.arg_count);
        assert_memory_equal(file.expected, evaluation.out, evaluation.out_count * sizeof *evaluation.out);
        buffer_free(&text);
        arena_free(&arena);
    }
}

// A template that is printed in line would compute a repeated operand twice, and read a volatile one twice.
static void test_inline_spellings_use_each_operand_once(NO_STATE) {
    for (OpId op = 0; op < OP_COUNT; op++) {
        const OpInfo *info = op_info(op);
        for (const Spelling *each = info->spellings; each < info->spellings + info->spelling_count; each++) {
            for (size_t i = 0; each->form <= FORM_CALL && i < op_arity(op) - op_has_modes(op); i++) {
                const char operand[] = {'$', (char)('a' + i), '\0'}, *first = strstr(each->text, operand);
                if (!first || strstr(first + 1, operand))
                    fail_msg("%s: %s", info->name, each->text);
            }
        }
    }
}

// Or a kernel would mean something else, or not print, once an operation is respelled.
static void test_spellings_of_a_row_offer_the_same_modes(NO_STATE) {
    for (OpId op = 0; op < OP_COUNT; op++) {
        const OpInfo *info = op_info(op);
        for (const Spelling *each = info->spellings; each < info->spellings + info->spelling_count; each++) {
            for (unsigned place = 0; place < MODE_PLACES; place++) {
                unsigned count = op_has_modes(op) ? op_mode_count(op, place) : 1;
                if (spelling_mode_count(each, place) != count || count > 1u << MODE_BITS)
                    fail_msg("%s, place %u: %s", info->name, place, each->text);
            }
        }
    }
}

static void test_modes_choose_among_texts(NO_STATE) {
    Arena arena = {0};
    const Spelling spelling = {.text = "$[0:add|sub]$[2:|.sat|.relu].$P $[0:x|y]"};
    assert_string_equal(spelling_with_modes(&arena, &spelling, 0), "add.$P x");
    assert_string_equal(spelling_with_modes(&arena, &spelling, 0x201), "sub.relu.$P y");
    assert_true(op_accepts_modes(OP_ADD_ROUNDED, 3));
    assert_false(op_accepts_modes(OP_ADD_ROUNDED, 4));
    assert_false(op_accepts_modes(OP_ADD_ROUNDED, 0x10));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_expected_output),
        cmocka_unit_test(test_lines_and_names),
        cmocka_unit_test(test_generated_files_read_back),
        cmocka_unit_test(test_inline_spellings_use_each_operand_once),
        cmocka_unit_test(test_spellings_of_a_row_offer_the_same_modes),
        cmocka_unit_test(test_modes_choose_among_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
