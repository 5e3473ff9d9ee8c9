// A recipe's one-line text form, and what it admits.
#include "gen/generate/recipe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

Recipe recipe_default(uint64_t seed, LanguageSet languages) {
    return (Recipe){.version = GENERATOR_VERSION,
                    .seed = seed,
                    .languages = languages,
                    .capabilities = CAPABILITIES_DEFAULT,
                    .threads = UINT32_MAX,
                    .extent = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                    .shared = UINT32_MAX,
                    .size = DEFAULT_SIZE};
}

bool recipe_admits(const Recipe *recipe, const Kernel *kernel) {
    KernelTraits traits = kernel_traits(kernel);
    bool fits = !(recipe->languages & ~traits.languages) && kernel_block_threads(kernel) <= recipe->threads &&
                kernel_shared_bytes(kernel) <= recipe->shared;
    for (size_t axis = 0; axis < 3; axis++)
        fits &= kernel->block[axis] <= recipe->extent[axis];
    for (Language language = 0; language < LANG_COUNT; language++)
        fits &= !(recipe->languages >> language & 1 && traits.capabilities[language] & ~recipe->capabilities);
    return fits;
}

static void print_limit(Buffer *text, const char *key, uint32_t limit, uint32_t ample) {
    if (limit < ample)
        buffer_printf(text, " %s=%u", key, limit);
}

static void print_features(Buffer *text, const char *key, const FeatureSet *set) {
    if (features_empty(set))
        return;
    buffer_printf(text, " %s=", key);
    features_print(text, set);
}

void recipe_print(Buffer *text, const Recipe *recipe) {
    buffer_printf(text, "v%u seed=%" PRIu64 " lang=%s needs=%u", recipe->version, recipe->seed,
                  recipe->languages == IN_BOTH ? "both"
                                               : language_name((Language)__builtin_ctz(recipe->languages)),
                  capabilities_extra(recipe->capabilities));
    if (CAPABILITIES_USUAL & ~recipe->capabilities) {
        buffer_puts(text, " lacks=");
        capabilities_print(text, CAPABILITIES_USUAL & ~recipe->capabilities, ",");
    }
    print_limit(text, "threads", recipe->threads, AMPLE_THREADS);
    print_limit(text, "x", recipe->extent[0], MIN_OF(recipe->threads, AMPLE_THREADS));
    print_limit(text, "y", recipe->extent[1], AMPLE_DEPTH);
    print_limit(text, "z", recipe->extent[2], AMPLE_DEPTH);
    print_limit(text, "shared", recipe->shared, AMPLE_SHARED);
    print_features(text, "focus", &recipe->focus);
    print_features(text, "avoid", &recipe->avoid);
    if (recipe->size != DEFAULT_SIZE)
        buffer_printf(text, " size=%u", recipe->size);
    if (recipe->variant)
        buffer_printf(text, " variant=%u", recipe->variant);
}

static bool parse_number(const char *text, uint64_t low, uint64_t high, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno && *number >= low && *number <= high;
}

static bool parse_field(const char *key, const char *value, Recipe *recipe, Error *error) {
    uint64_t number;
    uint32_t lacks = 0;
    if (strcmp(key, "focus") == 0 || strcmp(key, "avoid") == 0)
        return features_parse(value, *key == 'f' ? &recipe->focus : &recipe->avoid, error);
    if (strcmp(key, "lang") == 0 && strcmp(value, "both") == 0)
        recipe->languages = IN_BOTH;
    else if (strcmp(key, "lang") == 0 && language_named(value) < LANG_COUNT)
        recipe->languages = 1u << language_named(value);
    else if (strcmp(key, "seed") == 0 && parse_number(value, 0, UINT64_MAX, &number))
        recipe->seed = number;
    else if (strcmp(key, "needs") == 0 && parse_number(value, 0, UINT32_MAX, &number))
        recipe->capabilities = (recipe->capabilities & CAPABILITIES_USUAL) |
                               ((uint32_t)number & CAPABILITIES_ALL & ~CAPABILITIES_USUAL) |
                               (number & CAPABILITY_EXACT_FLOATS ? CAPABILITY_EXACT_DOUBLES : 0);
    else if (strcmp(key, "lacks") == 0 && capabilities_parse(value, &lacks) &&
             !(lacks & (CAPABILITY_LANGUAGE | ~CAPABILITIES_USUAL)))
        recipe->capabilities &= ~lacks;
    else if (strcmp(key, "threads") == 0 && parse_number(value, 1, UINT32_MAX, &number))
        recipe->threads = (uint32_t)number;
    else if (*key >= 'x' && *key <= 'z' && !key[1] && parse_number(value, 1, UINT32_MAX, &number))
        recipe->extent[*key - 'x'] = (uint32_t)number;
    else if (strcmp(key, "shared") == 0 && parse_number(value, LEAST_SHARED_BYTES, UINT32_MAX, &number))
        recipe->shared = (uint32_t)number;
    else if (strcmp(key, "size") == 0 && parse_number(value, 1, MAX_SIZE, &number))
        recipe->size = (uint32_t)number;
    else if (strcmp(key, "variant") == 0 && parse_number(value, 0, UINT32_MAX, &number))
        recipe->variant = (uint32_t)number;
    else
        return FAIL(error, "the recipe has a bad field '%.40s=%.40s'", key, value);
    return true;
}

static bool parse_words(char *words, Recipe *recipe, Error *error) {
    char *rest, *word = strtok_r(words, " ", &rest);
    uint64_t version;
    if (!word || *word != 'v' || !parse_number(word + 1, 1, UINT32_MAX, &version))
        return FAIL(error, "a recipe starts with its generator's version, as in 'v%d seed=7'",
                    GENERATOR_VERSION);
    if (version != GENERATOR_VERSION)
        return FAIL(error, "the recipe is for generator version %" PRIu64 ", and this is version %d", version,
                    GENERATOR_VERSION);
    while ((word = strtok_r(NULL, " ", &rest))) {
        char *equals = strchr(word, '=');
        if (!equals)
            return FAIL(error, "the recipe has '%.40s' where key=value belongs", word);
        *equals = '\0';
        if (!parse_field(word, equals + 1, recipe, error))
            return false;
    }
    return true;
}

bool recipe_parse(const char *text, Recipe *recipe, Error *error) {
    *recipe = recipe_default(0, IN_BOTH);
    char *words = checked_strdup(text);
    bool parsed = parse_words(words, recipe, error);
    free(words);
    return parsed;
}
