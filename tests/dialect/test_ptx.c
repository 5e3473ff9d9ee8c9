// The interpreter runs what the PTX dialect prints, and must agree with the evaluator. An argument is the
// number of generated kernels.
#include "exec/ptx/ptx.h"
#include "gen/generate/generate.h"
#include "gen/ir/walk.h"
#include "gen/print/print.h"
#include "tests/gen/ir_text.h"
#include "tests/oracle/oracle.h"
#include "tests/unit.h"

#include <stdlib.h>

static uint64_t kernel_count = 60;

// `labels` names the columns of `out`, or is NULL.
static void assert_agrees(Arena *arena, const Kernel *kernel, const char *name, const StringList *labels) {
    Evaluation expected = evaluate(arena, kernel, NULL);
    assert_int_equal(expected.fault, FAULT_NONE);
    Printed printed = print_kernel(arena, kernel, LANG_PTX);
    PtxResult result =
        ptx_run_text(arena, printed.source, strlen(printed.source), &printed.launch, (PtxOptions){0});
    if (result.status != PTX_FINISHED)
        fail_msg("%s: %s", name, result.message);
    assert_int_equal(result.output_size, expected.out_count * sizeof *expected.out);
    for (size_t i = 0; i < expected.out_count; i++) {
        uint32_t word;
        memcpy(&word, result.output + i * sizeof word, sizeof word);
        if (word != expected.out[i])
            fail_msg("%s: word %zu (%s) is %#x, not %#x", name, i,
                     labels ? labels->items[i % labels->count] : print_output_name(arena, kernel, i), word,
                     expected.out[i]);
    }
}

static const Kernel *through_text(Arena *arena, const Kernel *kernel) {
    return ir_text_kernel(arena, ir_text_of(arena, kernel));
}

static void test_every_spelling_has_its_meaning(NO_STATE) {
    TableQuery query = {.language = LANG_PTX, .capabilities = CAPABILITIES_ALL};
    for (uint64_t number = 0;; number++) {
        Arena arena = {0};
        StringList labels = {0};
        const Kernel *kernel = table_kernel(&arena, &query, number, &labels);
        if (kernel)
            assert_agrees(&arena, kernel, arena_format(&arena, "table kernel %d", (int)number), &labels);
        arena_free(&arena);
        if (!kernel) {
            assert_true(number > 0);
            break;
        }
    }
}

static void test_generated_kernels_keep_their_meaning(NO_STATE) {
    for (uint64_t seed = 0; seed < kernel_count; seed++) {
        Arena arena = {0};
        Recipe recipe = recipe_default(seed, IN_PTX);
        recipe.capabilities = CAPABILITIES_ALL;
        const Kernel *kernel = generate(&arena, &recipe, &(Evaluation){0});
        assert_agrees(&arena, kernel, arena_format(&arena, "seed %d", (int)seed), NULL);
        assert_string_equal(print_kernel(&arena, through_text(&arena, kernel), LANG_PTX).source,
                            print_kernel(&arena, kernel, LANG_PTX).source);
        arena_free(&arena);
    }
}

static void test_styles_print_as_they_say_and_survive_the_text_form(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel =
        through_text(&arena, ir_text_kernel(&arena, ir_text_load(&arena, "tests/dialect/layouts.ir")));
    assert_agrees(&arena, kernel, "layouts", NULL);
    Printed printed = print_kernel(&arena, kernel, LANG_PTX);
    assert_string_equal(printed.source, ir_text_load(&arena, "tests/dialect/layouts.ptx"));
    arena_free(&arena);
}

static void set_styles(void *styles, Stmt *stmt) {
    stmt->styles = *(uint32_t *)styles;
}

static void test_rare_styles_change_the_code_and_not_its_meaning(NO_STATE) {
    static const struct {
        uint32_t styles;
        const char *shown;
    } cases[] = {
        {1u << STYLE_ASSURED, "@always add.u32 v0, v0, 7;"},
        {1u << STYLE_ASSURED, "@always call (v0), f0, (v0);"},
        {1u << STYLE_TWICE, "@even add.u32 v0, v0, 7;\n    @!even add.u32 v0, v0, 7;"},
        {1u << STYLE_TWICE | 1u << STYLE_UNIFORM, "@!shallow add.u32 v0, v0, 7;"},
        {1u << STYLE_IN_PLACE, "mov.u32 %r0, x0;\n    @always mul.lo.u32 %r0, %r0, 3;"},
        {1u << STYLE_HELD, "add.u32 v0, v0, %r"},
        {1u << STYLE_WIDENED, "cvt.sat.s16.s32 %d"},
        {1u << STYLE_SPILLED, "ld.local.u32 v0, [spill];"},
        {1u << STYLE_SPILLED | 1u << STYLE_SPLIT_LOADS, "ld.local.b8 %b1, [spill+1];"},
        {1u << STYLE_SPLIT_STORES, "st.global.b16 [out_row+6], %h"},
        {1u << STYLE_PADDED, "prefetch.global.L1"},
        {1u << STYLE_INDIRECT, ".calltargets f0;"},
        {1u << STYLE_INDIRECT, "brx.idx"},
        {1u << STYLE_ROUNDABOUT, "red.global.dec.u32"},
        {1u << STYLE_ROUNDABOUT, "bar.sync 1, 32;"},
        {1u << STYLE_ROUNDABOUT | 1u << STYLE_INVERTED, "match.all.sync.b32"},
        {(1u << STYLE_COUNT) - 1, "exit;"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Arena arena = {0};
        const Kernel *kernel = ir_text_kernel(&arena, ir_text_load(&arena, "tests/dialect/plain.ir"));
        walk_kernel(&(Walker){.stmt = set_styles, .context = &(uint32_t){cases[i].styles}}, kernel);
        assert_holds(print_kernel(&arena, through_text(&arena, kernel), LANG_PTX).source, cases[i].shown);
        assert_agrees(&arena, kernel, cases[i].shown, NULL);
        arena_free(&arena);
    }
}

static void test_statements_and_operations_have_their_own_lines(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel = ir_text_kernel(
        &arena, "lanesmith-ir 1 in[1][1] { 1 } out[1][1] kernel { out[0][0] = not(brev(in[0][0])) }");
    Printed printed = print_kernel(&arena, kernel, LANG_PTX);
    const Stmt *store = kernel->entry->body.items[0];
    assert_string_equal(line_of(&arena, printed.source, printed_stmt_line(&printed, store)),
                        "    st.global.u32 [out_base], %r2;");
    assert_string_equal(
        line_of(&arena, printed.source, printed_expr_line(&printed, store->value->args.items[0])),
        "    brev.b32 %r1, %r0;");
    arena_free(&arena);
}

int main(int argc, char **argv) {
    kernel_count = argc > 1 ? strtoull(argv[1], NULL, 10) : kernel_count;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_styles_print_as_they_say_and_survive_the_text_form),
        cmocka_unit_test(test_rare_styles_change_the_code_and_not_its_meaning),
        cmocka_unit_test(test_statements_and_operations_have_their_own_lines),
        cmocka_unit_test(test_every_spelling_has_its_meaning),
        cmocka_unit_test(test_generated_kernels_keep_their_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
