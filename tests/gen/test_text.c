#include "gen/features.h"
#include "gen/generate/generate.h"
#include "gen/print/print.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"

static void assert_round_trip(Arena *arena, const Kernel *kernel) {
    const char *text = ir_text_of(arena, kernel);
    const Kernel *again = ir_text_kernel(arena, text);
    assert_string_equal(ir_text_of(arena, again), text);
    KernelTraits traits = kernel_traits(kernel);
    for (Language language = 0; language < LANG_COUNT; language++) {
        if (traits.languages >> language & 1)
            assert_string_equal(print_kernel(arena, again, language).source,
                                print_kernel(arena, kernel, language).source);
    }
    Evaluation before = evaluate(arena, kernel, NULL), after = evaluate(arena, again, NULL);
    assert_int_equal(after.fault, FAULT_NONE);
    assert_int_equal(after.out_count, before.out_count);
    assert_memory_equal(after.out, before.out, before.out_count * sizeof *before.out);
}

static void test_generated_round_trips(NO_STATE) {
    for (uint64_t seed = 0; seed < 3 * (uint64_t)NAMED_FEATURE_COUNT; seed++) {
        Arena arena = {0};
        Recipe recipe = recipe_default(seed, (LanguageSet)(1 + seed / NAMED_FEATURE_COUNT));
        recipe.capabilities |= CAPABILITY_SUBGROUPS | CAPABILITY_SM80 | CAPABILITY_SM90;
        features_add(&recipe.focus, (Feature)(seed % NAMED_FEATURE_COUNT));
        print_message("%d ", (int)seed);
        Evaluation evaluation;
        assert_round_trip(&arena, generate(&arena, &recipe, &evaluation));
        arena_free(&arena);
    }
    print_message("were the seeds\n");
}

static void test_written_round_trips(NO_STATE) {
    static const char *const names[] = {"values",   "memory",  "control", "cuda",
                                        "subgroup", "atomics", "lanes"};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_round_trip(
            &arena, ir_text_kernel(&arena, ir_text_load(&arena, arena_format(&arena, "tests/gen/print/%s.ir",
                                                                             names[i]))));
    arena_free(&arena);
}

static void test_as_editors_save_it(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel = ir_text_kernel(
        &arena, "\xef\xbb\xbf# caf\xc3\xa9\r\nlanesmith-ir 1 # one\r\nkernel {\r\n\tvar i8: i8 = 0xff:i8\r\n"
                "out[0][0] = convert<u32>(1.5e+3:f64)\r\n}# end");
    assert_string_equal(ir_text_of(&arena, kernel),
                        "lanesmith-ir 1\nblock 1\nin[1][1] {\n  0\n}\nout[1][1]\n\nkernel {\n  var v0: i8\n"
                        "  v0 = -1:i8\n  out[0][0] = convert<u32>(1500.0:f64)\n}\n");
    arena_free(&arena);
}

// Files from before these words were keywords may use them as names.
static void test_names_win_over_later_keywords(NO_STATE) {
    Arena arena = {0};
    const Kernel *kernel = ir_text_kernel(
        &arena, SMALL_LAUNCH "struct bool {x: u32} kernel { var trap: u32 var comma: u32 var printf: bool "
                             "trap = 1 comma = trap trap = comma printf = bool{trap} }");
    assert_holds(ir_text_of(&arena, kernel), "var r0: S0\n  v0 = 1\n  v1 = v0\n  v0 = v1\n  r0 = S0{v0}\n");
    arena_free(&arena);
}

static void assert_refused(const char *text, size_t length, const char *message) {
    Arena arena = {0};
    Error error;
    assert_null(ir_parse(&arena, "t", text, length, &error));
    assert_holds(error.message, message);
    arena_free(&arena);
}

static void test_errors_give_line_and_cause(NO_STATE) {
    static const char *const cases[][2] = {
        {"", "t:1: expected 'lanesmith-ir'"},
        {"\nlanesmith-ir 2 anything", "t:2: this is IR version 2"},
        {SMALL_LAUNCH, "t:1: expected 'kernel', but the file ends"},
        {SMALL_LAUNCH "block 2", "t:2: 'block' was given on line 1 already"},
        {"lanesmith-ir 1\nin[1][2] {1}", "t:2: expected input word 2 of 2"},
        {"lanesmith-ir 1\nin[1][1] {100000000}", "t:2: expected input word 1"},
        {"lanesmith-ir 1\nout[1048576][2]", "t:2: expected a number of columns from 1 to 1,"},
        {"lanesmith-ir 1\n\nblock 2048 kernel {}", "t:3: a block has more than 1024"},
        {SMALL_LAUNCH "kernel {\n\x1b }", "t:3: expected a statement or '}', but found the byte 0x1b"},
        {SMALL_LAUNCH "kernel {\n x = 1 }", "t:3: unknown variable 'x'"},
        {SMALL_LAUNCH "kernel { var x: u32x5 }", "t:2: unknown type 'u32x5'"},
        {SMALL_LAUNCH "kernel { var x: u32 var x: u8 }", "'x' is defined twice"},
        {SMALL_LAUNCH "kernel { var step: u32 }", "'step' is a keyword"},
        {SMALL_LAUNCH "kernel { var x: u8 = 256:u8 }", "'256' is not a number of type u8"},
        {SMALL_LAUNCH "kernel { var x: u32 = -1 }", "'-1' is not a number of type u32"},
        {SMALL_LAUNCH "kernel { var x: f32 = 1e99:f32 }", "'1e99' is not a number of type f32"},
        {SMALL_LAUNCH "kernel { var x: u32 = plus(1, 2) }", "unknown operation 'plus'"},
        {SMALL_LAUNCH "kernel { var x: u32 = add(1) }", "add takes 2 operands, not 1"},
        {SMALL_LAUNCH "kernel { var x: u32 = add@fast(1, 2) }", "add has no spelling 'fast'"},
        {SMALL_LAUNCH "kernel { var x: u32x2 x.z = 1 }", "'z' does not name"},
        {SMALL_LAUNCH "kernel { var x: u32 x[0] = 1 }", "only an array or a pointer can be indexed"},
        {SMALL_LAUNCH "kernel { var x: u32 = atomic add(out[0][0], 1) }", "expected 'fetch'"},
        {SMALL_LAUNCH "kernel { atomic fetch add(address(out[0][0])) }", "an operand is missing"},
        {SMALL_LAUNCH "kernel { atomic fetch add(out[0][0], 1) }", "a fetch needs a pointer"},
        {SMALL_LAUNCH "kernel { var x: bool u8 }", "only an i32 or an array of them"},
        {SMALL_LAUNCH "shared a: dynamic u8[2] shared b: dynamic u8[2] kernel {}", "only one shared array"},
        {SMALL_LAUNCH "function f() { call f() } kernel {}", "no function 'f' is defined before this one"},
        {SMALL_LAUNCH "kernel {\n if (1) {\n barrier\n out[0][0] = 1:i32 } }",
         "t:5: the entry: a value is stored"},
        {SMALL_LAUNCH "struct A {x: u8}\nstruct B {p: *u8}\nshared s: A kernel {}",
         "t:3: record 1: a field is a pointer"},
        {SMALL_LAUNCH "\nkernel {\n var v: volatile u8x2 }",
         "t:3: the entry: only a private scalar, an array of them or a shared variable can be volatile"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    assert_refused("lanesmith-ir 1\n\0", 16, "t:2:");
}

static void test_limits(NO_STATE) {
    static const char *const cases[][3] = {
        {"kernel { out[0][0] = ", "not(", "nests more than"},
        {"kernel { var v: u8x2 v = v", ".xy", "nests more than"},
        {"kernel { ", "if (1) {", "nest more than"},
        {"kernel { if (1) {} ", "else if (1) {} ", "nest more than"},
        {"shared s: u8", "[1]", "more than 8 dimensions"},
        {"kernel { ", "barrier ", "more than 400000 statements"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {0};
        buffer_printf(&text, SMALL_LAUNCH "%s", cases[i][0]);
        for (int repeat = 0; repeat < 900000; repeat++)
            buffer_puts(&text, cases[i][1]);
        assert_refused(text.data, text.length, cases[i][2]);
        buffer_free(&text);
    }
    assert_refused("", IR_TEXT_MAX_BYTES + 1, "limited to 16 MiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_generated_round_trips),
        cmocka_unit_test(test_written_round_trips),
        cmocka_unit_test(test_as_editors_save_it),
        cmocka_unit_test(test_names_win_over_later_keywords),
        cmocka_unit_test(test_errors_give_line_and_cause),
        cmocka_unit_test(test_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
