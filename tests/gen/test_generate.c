#include "gen/check.h"
#include "gen/generate/generate.h"
#include "gen/text/text.h"
#include "tests/unit.h"
#include "util/pcg.h"

#include <stdlib.h>

static Recipe varied_recipe(uint64_t seed) {
    static const LanguageSet sets[] = {IN_CUDA, IN_OPENCL, IN_BOTH, IN_SYCL};
    Recipe recipe = recipe_default(seed, sets[seed % COUNT_OF(sets)]);
    recipe.capabilities = seed % 5 == 0   ? CAPABILITIES_USUAL
                          : seed % 5 == 1 ? CAPABILITIES_DEFAULT
                                          : CAPABILITIES_ALL;
    return recipe;
}

static void assert_keeps_its_promises(Arena *arena, const Recipe *recipe, const Kernel *kernel,
                                      const Evaluation *promised) {
    unsigned long long seed = recipe->seed;
    Error error;
    if (!kernel_check(kernel, &error))
        fail_msg("seed %llu: %s", seed, error.message);
    Evaluation again = evaluate(arena, kernel, NULL);
    if (again.fault)
        fail_msg("seed %llu: %s", seed, fault_description(again.fault));
    if (again.out_count != promised->out_count || memcmp(again.out, promised->out, 4 * again.out_count) != 0)
        fail_msg("seed %llu: a fresh evaluation gives other words", seed);
    KernelTraits traits = kernel_traits(kernel);
    for (Language language = 0; language < LANG_COUNT; language++) {
        if (recipe->languages >> language & 1 &&
            (!(traits.languages >> language & 1) || traits.capabilities[language] & ~recipe->capabilities))
            fail_msg("seed %llu: the kernel does not fit its %s target", seed, language_name(language));
    }
}

static KernelTraits traits_of_checked(const Recipe *recipe) {
    Arena arena = {0};
    Evaluation evaluation;
    Kernel *kernel = generate(&arena, recipe, &evaluation);
    assert_keeps_its_promises(&arena, recipe, kernel, &evaluation);
    KernelTraits traits = kernel_traits(kernel);
    arena_free(&arena);
    return traits;
}

// LANESMITH_TEST_SEEDS makes the sweep longer.
static uint64_t sweep_length(void) {
    const char *asked = getenv("LANESMITH_TEST_SEEDS");
    return asked ? strtoull(asked, NULL, 10) : 450;
}

static void kernels_are_checked_and_defined_and_use_the_common_features(NO_STATE) {
    FeatureSet seen = {0};
    for (uint64_t seed = 0; seed < sweep_length(); seed++) {
        Recipe recipe = varied_recipe(seed);
        KernelTraits traits = traits_of_checked(&recipe);
        features_add_all(&seen, &traits.features);
    }
    // Only running a kernel shows that a region is dead. So short a sweep may miss a rare feature.
    static const uint32_t percents[] = {
#define FEATURE(id, name, percent) percent,
#include "gen/features.def"
#undef FEATURE
    };
    for (Feature feature = 0; feature < NAMED_FEATURE_COUNT; feature++) {
        if (feature != FEATURE_DEAD && feature != FEATURE_SUBGROUP && percents[feature] >= 5 &&
            !features_has(&seen, feature))
            fail_msg("no kernel has %s", feature_name(feature));
    }
}

static Recipe recipe_for(Feature feature, uint64_t seed) {
    bool opencl = feature == FEATURE_SUBGROUP || feature == FEATURE_OF_OP(OP_MAD_SAT) ||
                  feature == FEATURE_OF_OP(OP_FMOD) || feature == FEATURE_OF_OP(OP_REMAINDER);
    Recipe recipe = recipe_default(seed, feature == FEATURE_GROUP ? IN_SYCL : opencl ? IN_OPENCL : IN_CUDA);
    recipe.capabilities = CAPABILITIES_ALL;
    if (!recipe_reaches(&recipe, feature))
        recipe.languages = IN_PTX;
    return recipe;
}

static void focus_brings_each_feature_and_operation(NO_STATE) {
    for (int each = 0; each < FEATURE_COUNT; each++) {
        Feature feature = (Feature)each;
        bool found = feature == FEATURE_DEAD || feature == FEATURE_OF_OP(OP_OPAQUE);
        for (uint64_t seed = 0; seed < 8 && !found; seed++) {
            Recipe recipe = recipe_for(feature, seed);
            features_add(&recipe.focus, feature);
            KernelTraits traits = traits_of_checked(&recipe);
            found = features_has(&traits.features, feature);
        }
        if (!found)
            fail_msg("--focus %s does not bring it", feature_name(feature));
    }
}

static void avoided_features_stay_out(NO_STATE) {
    static const Feature avoidable[] = {
        FEATURE_STRUCT,   FEATURE_PUN,    FEATURE_PACKED,        FEATURE_FLOAT,         FEATURE_ASM,
        FEATURE_VECTOR,   FEATURE_SHARED, FEATURE_BARRIER,       FEATURE_LOOP,          FEATURE_CALL,
        FEATURE_ATOMIC,   FEATURE_WARP,   FEATURE_GOTO,          FEATURE_INT16,         FEATURE_OF_OP(OP_NEG),
        FEATURE_POINTER,  FEATURE_RETURN, FEATURE_OF_OP(OP_MIN), FEATURE_OF_OP(OP_ABS), FEATURE_HALF,
        FEATURE_ROUNDING, FEATURE_VIDEO,  FEATURE_ENDLESS,       FEATURE_FETCH,         FEATURE_MASK,
        FEATURE_UNCOUNTED};
    for (size_t i = 0; i < COUNT_OF(avoidable); i++) {
        for (uint64_t seed = 0; seed < sweep_length() / 20; seed++) {
            Recipe recipe = recipe_for(avoidable[i], 100 * i + seed);
            features_add(&recipe.avoid, avoidable[i]);
            KernelTraits traits = traits_of_checked(&recipe);
            if (features_has(&traits.features, avoidable[i]))
                fail_msg("seed %llu has %s", (unsigned long long)recipe.seed, feature_name(avoidable[i]));
        }
    }
}

static void variants_differ_in_text_and_agree_in_output(NO_STATE) {
    int differing = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        Arena arena = {0};
        Recipe recipe = varied_recipe(seed);
        features_add(&recipe.focus, FEATURE_DEAD);
        Evaluation results[2];
        Buffer texts[2] = {0};
        for (recipe.variant = 0; recipe.variant < 2; recipe.variant++)
            ir_write(&texts[recipe.variant], generate(&arena, &recipe, &results[recipe.variant]));
        assert_int_equal(results[0].out_count, results[1].out_count);
        assert_memory_equal(results[0].out, results[1].out, 4 * results[0].out_count);
        differing += strcmp(texts[0].data, texts[1].data) != 0;
        buffer_free(&texts[0]);
        buffer_free(&texts[1]);
        arena_free(&arena);
    }
    assert_in_range(differing, 25, 30);
}

static void mutants_are_checked_and_defined(NO_STATE) {
    int related = 0, count = (int)sweep_length() / 10;
    for (uint64_t seed = 0; seed < (uint64_t)count; seed++) {
        Arena arena = {0};
        Recipe recipe = varied_recipe(seed), other = varied_recipe(seed + 15);
        recipe.size = other.size = 30;
        Evaluation evaluation;
        Kernel *base = generate(&arena, &recipe, &evaluation), *donor = generate(&arena, &other, &evaluation);
        recipe.seed += 1000;
        Kernel *mutant = mutate(&arena, &recipe, base, seed % 2 ? donor : NULL, &evaluation);
        assert_keeps_its_promises(&arena, &recipe, mutant, &evaluation);
        related += var_columns(mutant->out) > var_columns(base->out) && mutant->input[0] == base->input[0];
        arena_free(&arena);
    }
    assert_true(related >= count * 9 / 10);
}

static Recipe narrow_recipe(uint64_t seed) {
    Pcg random = pcg_seed(seed, 1);
    Recipe recipe = varied_recipe(seed);
    recipe.size = 40;
    recipe.capabilities = CAPABILITIES_ALL;
    for (unsigned i = 0; i < CAPABILITY_COUNT; i++)
        recipe.capabilities &= ~((uint32_t)pcg_percent(&random, 30) << i);
    recipe.capabilities |=
        CAPABILITY_LANGUAGE | (recipe.capabilities & CAPABILITY_EXACT_FLOATS ? CAPABILITIES_EXACT : 0);
    recipe.threads = pcg_between(&random, 1, 150);
    recipe.extent[0] = pcg_between(&random, 1, 150);
    recipe.extent[1] = pcg_between(&random, 1, 5);
    recipe.extent[2] = pcg_between(&random, 1, 5);
    recipe.shared = LEAST_SHARED_BYTES << pcg_below(&random, 6);
    features_add(&recipe.focus, (Feature)pcg_below(&random, seed % 2 ? NAMED_FEATURE_COUNT : FEATURE_COUNT));
    if (seed % 4 == 0)
        features_add(&recipe.focus, FEATURE_FLOAT);
    return recipe;
}

static void assert_fits_the_group(const Recipe *recipe, const Kernel *kernel) {
    assert_in_range(kernel_block_threads(kernel), 1, recipe->threads);
    assert_in_range(kernel_shared_bytes(kernel), 0, recipe->shared);
    for (size_t axis = 0; axis < 3; axis++)
        assert_in_range(kernel->block[axis], 1, recipe->extent[axis]);
}

static void narrow_recipes_are_kept_to_and_read_back(NO_STATE) {
    for (uint64_t seed = 0; seed < sweep_length() / 2; seed++) {
        Arena arena = {0};
        Recipe recipe = narrow_recipe(seed), read;
        Evaluation evaluation;
        Kernel *kernel = generate(&arena, &recipe, &evaluation);
        assert_keeps_its_promises(&arena, &recipe, kernel, &evaluation);
        assert_fits_the_group(&recipe, kernel);
        Buffer line = {0}, texts[2] = {0};
        recipe_print(&line, &recipe);
        assert_true(recipe_parse(line.data, &read, NULL));
        ir_write(&texts[0], kernel);
        ir_write(&texts[1], generate(&arena, &read, &evaluation));
        if (strcmp(texts[0].data, texts[1].data) != 0)
            fail_msg("'%s' gives another kernel", line.data);
        Kernel *mutant = mutate(&arena, &recipe, kernel, kernel, &evaluation);
        assert_keeps_its_promises(&arena, &recipe, mutant, &evaluation);
        assert_fits_the_group(&recipe, mutant);
        buffer_free(&line);
        buffer_free(&texts[0]);
        buffer_free(&texts[1]);
        arena_free(&arena);
    }
}

static void a_float_focus_tests_what_is_exact_or_is_out_of_reach(NO_STATE) {
    Recipe recipe = recipe_default(1, IN_CUDA);
    features_add(&recipe.focus, FEATURE_FLOAT);
    recipe.capabilities &= ~(CAPABILITY_EXACT_FLOATS | CAPABILITY_UNFUSED);
    assert_true(traits_of_checked(&recipe).capabilities[LANG_CUDA] & CAPABILITY_EXACT_DOUBLES);
    assert_true(recipe_reaches(&recipe, FEATURE_FLOAT));
    assert_true(recipe_reaches(&recipe, FEATURE_OF_OP(OP_FMA)));
    assert_false(recipe_reaches(&recipe, FEATURE_OF_OP(OP_FDIV)));
    recipe.capabilities &= ~CAPABILITY_EXACT_DOUBLES;
    assert_false(recipe_reaches(&recipe, FEATURE_FLOAT));
}

static void floats_are_computed_on_only_where_they_may_be(NO_STATE) {
    for (uint64_t seed = 0; seed < sweep_length() / 10; seed++) {
        Recipe inexact = recipe_default(seed, IN_CUDA), without = recipe_default(seed, IN_PTX);
        inexact.capabilities = CAPABILITIES_ALL & ~CAPABILITY_EXACT_FLOATS;
        without.capabilities = CAPABILITIES_ALL;
        inexact.size = without.size = 20;
        assert_true(features_parse("matrix,float", &inexact.focus, NULL));
        (void)traits_of_checked(&inexact);
        features_add(&without.focus, FEATURE_OF_OP(OP_PICK_BY_FLUSHED));
        features_add(&without.avoid, FEATURE_FLOAT);
        KernelTraits traits = traits_of_checked(&without);
        assert_false(features_has(&traits.features, FEATURE_FLOAT));
    }
}

static void the_largest_size_works(NO_STATE) {
    for (uint64_t seed = 0; seed < 3; seed++) {
        Recipe recipe = varied_recipe(seed);
        recipe.size = MAX_SIZE;
        traits_of_checked(&recipe);
    }
}

static void recipes_read_back(NO_STATE) {
    static const char line[] =
        "v3 seed=18446744073709551615 lang=cuda needs=7 focus=pun,neg avoid=asm size=50 variant=2";
    Recipe recipe;
    Error error;
    assert_true(recipe_parse(line, &recipe, &error));
    Buffer text = {0};
    recipe_print(&text, &recipe);
    assert_string_equal(text.data, line);
    buffer_free(&text);
    assert_false(recipe_parse("v9 seed=1", &recipe, &error));
    assert_non_null(strstr(error.message, "version 9"));
    assert_false(recipe_parse("v3 seed=-1", &recipe, &error));
    assert_false(recipe_parse("v3 focus=puns", &recipe, &error));
    assert_non_null(strstr(error.message, "'puns'"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_are_checked_and_defined_and_use_the_common_features),
        cmocka_unit_test(focus_brings_each_feature_and_operation),
        cmocka_unit_test(avoided_features_stay_out),
        cmocka_unit_test(variants_differ_in_text_and_agree_in_output),
        cmocka_unit_test(mutants_are_checked_and_defined),
        cmocka_unit_test(narrow_recipes_are_kept_to_and_read_back),
        cmocka_unit_test(a_float_focus_tests_what_is_exact_or_is_out_of_reach),
        cmocka_unit_test(floats_are_computed_on_only_where_they_may_be),
        cmocka_unit_test(the_largest_size_works),
        cmocka_unit_test(recipes_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
