// Whichever construct of a kernel a failure needs, the reducer takes all the others away.
#include "gen/check.h"
#include "gen/features.h"
#include "gen/text/text.h"
#include "tests/unit.h"
#include "triage/reduce/reduce.h"
#include "util/files.h"

static bool holds(const Kernel *kernel, Feature feature) {
    KernelTraits traits = kernel_traits(kernel);
    return features_has(&traits.features, feature);
}

static bool judge(void *context, const Candidate *current, Candidate *const *candidates, size_t count) {
    (void)current;
    for (Candidate *const *each = candidates; each < candidates + count; each++) {
        assert_true(kernel_check((*each)->kernel, NULL));
        assert_int_equal(evaluate((*each)->arena, (*each)->kernel, NULL).fault, FAULT_NONE);
        (*each)->interesting = holds((*each)->kernel, *(const Feature *)context);
    }
    return true;
}

static void reduce_to_each_construct(const char *path, int expected_count) {
    Arena arena = {0};
    Buffer text = {0};
    assert_true(file_read(path, IR_TEXT_MAX_BYTES, &text, NULL));
    const Kernel *kernel = ir_parse(&arena, path, text.data, text.length, NULL);
    assert_non_null(kernel);
    int count = 0;
    for (Feature needed = FEATURE_ENDLESS; needed <= FEATURE_DYNAMIC; needed++) {
        if (!holds(kernel, needed))
            continue;
        count++;
        ReduceGoal goal = {
            .judge = judge, .context = &needed, .language = LANG_CUDA, .capabilities = CAPABILITIES_ALL};
        const Kernel *reduced = reduce(&arena, kernel, &goal).kernel;
        for (Feature other = FEATURE_ENDLESS; other <= FEATURE_DYNAMIC; other++) {
            if (holds(reduced, other) != (other == needed))
                fail_msg("reduced to %s, it is wrong about %s", feature_name(needed), feature_name(other));
        }
    }
    assert_int_equal(count, expected_count);
    buffer_free(&text);
    arena_free(&arena);
}

static void only_the_construct_at_fault_is_left(NO_STATE) {
    reduce_to_each_construct(SOURCE_DIR "/tests/gen/print/atomics.ir", 5);
    reduce_to_each_construct(SOURCE_DIR "/tests/gen/print/lanes.ir", 8);
}

static void a_texture_keeps_no_more_input_than_is_named(NO_STATE) {
    static const char text[] =
        "lanesmith-ir 1\nblock 4\nin[4][4] {\n1 2 3 f\n5 6 7 e\n9 a b d\nd e f c\n}\nout[4][1]\n"
        "kernel {\nout[$global][0] = texture(convert<i32>(in[$global][3]))\n}\n";
    Arena arena = {0};
    ReduceGoal goal = {.judge = judge,
                       .context = &(Feature){FEATURE_TEXTURE},
                       .language = LANG_CUDA,
                       .capabilities = CAPABILITIES_ALL};
    const Kernel *reduced = reduce(&arena, ir_parse(&arena, "test", text, strlen(text), NULL), &goal).kernel;
    assert_true(holds(reduced, FEATURE_TEXTURE));
    assert_int_equal(var_rows(reduced->in) * var_columns(reduced->in), 1);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_construct_at_fault_is_left),
                                       cmocka_unit_test(a_texture_keeps_no_more_input_than_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
