// Each seed is well defined, holds the constructs of its report, and computes what the report says it should.
#include "gen/features.h"
#include "gen/print/print.h"
#include "tests/gen/ir_text.h"
#include "tests/unit.h"

static const struct {
    const char *name;
    Feature family;
    LanguageSet languages;
    const char *cuda_tier, *shape; // the shape is part of the CUDA source
    size_t word;                   // of the output
    uint32_t value;
} seeds[] = {
    // 27 takes 111 steps.
    {"widen", FEATURE_WIDEN, IN_BOTH, "strict", "v1 = 3 * v1 + 1;", 3, 111},
    // Byte 2 of word 2, which thread 3 reads, is 0; and word 0 is 0x800000.
    {"shift", FEATURE_SHIFT, IN_BOTH, "strict",
     "s0[t][2] = tex1Dfetch<unsigned>(tex, (int)((v0 >> 16) & 0xff));", 14, 0x800000},
    {"bitcast", FEATURE_BITCAST, IN_BOTH, "idiom", "r0[0] = 1.0f;", 0, 0x3f800000},
    // Of 30, 20 and 40, the second sphere is the closest.
    {"struct", FEATURE_STRUCT, IN_BOTH, "strict", "p1 = r0;", 6, 2},
    {"pun", FEATURE_PUN, IN_CUDA, "idiom", "((uint4 *)s0)[t].y = __byte_perm(((uint4 *)s0)[t].y,", 1,
     0x04050607},
    {"pun_union", FEATURE_PUN, IN_BOTH, "strict", "s0[t].m1.y = __byte_perm(s0[t].m1.y,", 1, 0x04050607},
};

static void test_seeds(NO_STATE) {
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        Arena arena = {0};
        print_message("%s\n", seeds[i].name);
        const Kernel *kernel =
            ir_text_kernel(&arena, ir_text_load(&arena, arena_format(&arena, "seeds/%s.ir", seeds[i].name)));
        KernelTraits traits = kernel_traits(kernel);
        Evaluation evaluation = evaluate(&arena, kernel, NULL);
        assert_int_equal(evaluation.fault, FAULT_NONE);
        assert_int_equal(evaluation.out[seeds[i].word], seeds[i].value);
        assert_string_equal(evaluation_tier(&evaluation, LANG_CUDA), seeds[i].cuda_tier);
        assert_true(features_has(&traits.features, seeds[i].family));
        assert_int_equal(traits.languages & IN_BOTH, seeds[i].languages);
        assert_true(traits.languages & IN_SYCL);
        assert_holds(print_kernel(&arena, kernel, LANG_HIP).source, seeds[i].shape);
        assert_holds(print_kernel(&arena, kernel, LANG_CUDA).source, seeds[i].shape);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_seeds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
