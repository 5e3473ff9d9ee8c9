// Prints kernels: generated from seeds or recipes, or read from IR text.
#include "cli/command.h"
#include "cli/features.h"
#include "cli/gen_stats.h"
#include "cli/output.h"
#include "gen/generate/generate.h"
#include "gen/print/print.h"
#include "gen/text/text.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

// What a recipe or an IR file settles by itself.
#define RECIPE_FLAGS (FLAG(SEED) | FLAG(COUNT) | FLAG(FOCUS) | FLAG(AVOID) | FLAG(SIZE) | FLAG(VARIANT))

typedef struct {
    const Settings *settings;
    const char *lang; // the last --lang, or NULL
    bool as_ir;
    Language language; // LANG_COUNT for IR
    Recipe first;      // of a run of seeds
    Recipe *stored;    // those of --recipe
    uint64_t count;
    Stats *stats; // NULL without --stats
    json_t *listing;
    FeatureSet seen; // in the kernels so far; kept only with --focus
    Error error;
    int write_errno; // where the error is that of a file or folder of --out
} Run;

// One kernel on its way out.
typedef struct {
    const char *name;   // of its file, without the extension
    const char *recipe; // NULL if it was read from a file
    Kernel *kernel;
    Evaluation evaluation;
} Item;

static bool plan_seeds(Run *run) {
    const Settings *settings = run->settings;
    bool is_both = run->language == LANG_COUNT;
    run->count = settings->count;
    run->first = recipe_default(settings->seed, is_both ? IN_BOTH : 1u << run->language);
    run->first.size = (uint32_t)settings->size;
    run->first.variant = (uint32_t)settings->variant;
    if (settings->count - 1 > UINT64_MAX - settings->seed)
        return FAIL(&run->error, "--seed and --count go past the last seed, %" PRIu64, UINT64_MAX);
    if (!features_from_settings(settings, &run->first.focus, &run->first.avoid, &run->error))
        return false;
    if (features_has(&run->first.focus, FEATURE_SUBGROUP))
        run->first.capabilities |= CAPABILITY_SUBGROUPS;
    for (int each = 0; each < FEATURE_COUNT; each++) {
        if (features_has(&run->first.focus, (Feature)each) && features_has(&run->first.avoid, (Feature)each))
            return FAIL(&run->error, "%s is in both --focus and --avoid", feature_name((Feature)each));
    }
    return true;
}

static bool plan(Run *run) {
    const Settings *settings = run->settings;
    size_t recipes = settings->recipes.count, files = settings->operands.count;
    const StringList *languages = &settings->languages;
    run->lang = languages->count ? languages->items[languages->count - 1] : NULL;
    if (!run->lang && (!settings->stats || settings->out))
        return FAIL(&run->error, "--lang is needed: a language, or ir");
    if ((recipes > 0) + (files > 0) + settings_given(settings, RECIPE_FLAGS) > 1)
        return FAIL(&run->error, "give only one of: IR files, --recipe, or --seed with its flags");
    run->as_ir = run->lang && strcmp(run->lang, "ir") == 0;
    run->language = run->lang ? language_named(run->lang) : LANG_COUNT;
    run->count = recipes + files;
    run->stored = recipes ? ARENA_ARRAY(settings->arena, Recipe, recipes) : NULL;
    for (size_t i = 0; i < recipes; i++) {
        if (!recipe_parse(settings->recipes.items[i], &run->stored[i], &run->error))
            return FAIL(&run->error, "--recipe: %s", run->error.message);
    }
    if (!run->count && !plan_seeds(run))
        return false;
    if (run->count > 1 && !settings->out && !settings->stats)
        return FAIL(&run->error, "more than one kernel needs --out DIR");
    return true;
}

static Item item_generate(const Run *run, Arena *arena, uint64_t position) {
    Recipe recipe = run->stored ? run->stored[position] : run->first;
    recipe.seed += run->stored ? 0 : position;
    Buffer text = {0};
    recipe_print(&text, &recipe);
    Item item = {.name = arena_format(arena, "%" PRIu64, recipe.seed),
                 .recipe = arena_strdup(arena, buffer_text(&text))};
    buffer_free(&text);
    item.kernel = generate(arena, &recipe, &item.evaluation);
    return item;
}

static bool item_read(Arena *arena, const char *path, Item *item, Error *error) {
    Buffer text = {0};
    if (file_read(path, IR_TEXT_MAX_BYTES, &text, error))
        item->kernel = ir_parse(arena, path, buffer_text(&text), text.length, error);
    buffer_free(&text);
    if (!item->kernel)
        return false;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    item->name = arena_strndup(arena, name, strlen(name) - (text_ends_with(name, ".ir") ? strlen(".ir") : 0));
    item->evaluation = evaluate(arena, item->kernel, NULL);
    if (item->evaluation.fault != FAULT_NONE)
        return FAIL(error, "%s is not well defined: %s, in thread %u", path,
                    fault_description(item->evaluation.fault), item->evaluation.thread);
    return true;
}

static bool item_print(Run *run, Arena *arena, const Item *item, Buffer *text) {
    if (!run->as_ir && !(kernel_traits(item->kernel).languages >> run->language & 1))
        return FAIL(&run->error, "kernel %s holds something that --lang %s lacks", item->name, run->lang);
    if (item->recipe)
        buffer_printf(text, "%s lanesmith gen --lang %s --recipe '%s'\n", run->as_ir ? "#" : "//", run->lang,
                      item->recipe);
    if (run->as_ir) {
        ir_write(text, item->kernel);
    } else {
        Printed printed = print_kernel(arena, item->kernel, run->language);
        print_file(text, &printed, &item->evaluation);
    }
    return true;
}

static bool note_write(Run *run, bool is_written) {
    run->write_errno = is_written ? 0 : errno;
    return is_written;
}

static bool item_deliver(Run *run, Arena *arena, const Item *item, const Buffer *text) {
    const char *folder = run->settings->out,
               *extension = run->as_ir ? "ir" : language_extension(run->language);
    const char *path = folder ? arena_format(arena, "%s/%s.%s", folder, item->name, extension) : NULL;
    if (run->listing)
        json_array_append_new(run->listing,
                              json_pack("{s:s?, s:o}", "recipe", item->recipe, path ? "file" : "text",
                                        output_json_text(path ? path : buffer_text(text))));
    else if (!path)
        printf("%s", buffer_text(text));
    return !path || note_write(run, file_write(path, text->data, text->length, &run->error));
}

static void note_features(Run *run, const Kernel *kernel) {
    FeatureSet held = kernel_traits(kernel).features;
    features_add_all(&run->seen, &held);
}

// Dead regions do not show in the traits of a kernel.
static void note_missed_focus(const Run *run) {
    for (int each = 0; each < FEATURE_COUNT; each++) {
        if (features_has(&run->first.focus, (Feature)each) && !features_has(&run->seen, (Feature)each) &&
            each != FEATURE_DEAD)
            output_note("no kernel holds %s: it is rare, or this --lang lacks it",
                        feature_name((Feature)each));
    }
}

static bool handle(Run *run, uint64_t position) {
    const Settings *settings = run->settings;
    Arena arena = {0};
    Buffer text = {0};
    Item item = {0};
    bool is_done = true;
    if (settings->operands.count)
        is_done = item_read(&arena, settings->operands.items[position], &item, &run->error);
    else
        item = item_generate(run, &arena, position);
    if (is_done && settings->focus.count)
        note_features(run, item.kernel);
    if (is_done && run->stats)
        stats_add(run->stats, item.kernel, run->first.seed + position);
    if (is_done && (!run->stats || settings->out))
        is_done = item_print(run, &arena, &item, &text) && item_deliver(run, &arena, &item, &text);
    buffer_free(&text);
    arena_free(&arena);
    return is_done;
}

static ExitStatus run_gen(const Settings *settings) {
    Run run = {.settings = settings};
    bool is_done =
        plan(&run) && (!settings->out || note_write(&run, folder_create(settings->out, &run.error)));
    run.stats = settings->stats ? ARENA_NEW(settings->arena, Stats) : NULL;
    run.listing = settings->json && !settings->stats ? json_array() : NULL;
    for (uint64_t position = 0; is_done && position < run.count; position++)
        is_done = handle(&run, position);
    if (!is_done) {
        json_decref(run.listing);
        return output_fail(file_failure_status(run.write_errno), "%s", run.error.message);
    }
    note_missed_focus(&run);
    if (run.stats)
        gen_stats_print(run.stats, settings->json);
    else if (run.listing)
        output_json(run.listing);
    return STATUS_CLEAN;
}

const Command command_gen = {
    .name = "gen",
    .summary = "print generated kernels, with their expected output",
    .usage = "--lang cl|cuda|hip|sycl|ptx|ir [--seed N | --recipe RECIPE | FILE.ir...] [flags]",
    .description = "One kernel goes to standard output. With --out, each goes to SEED.cl, SEED.cu or SEED.ir "
                   "in that folder. The same flags print the same bytes on any machine. A kernel for --lang "
                   "ir uses only what both languages have, so it differs from the cl and cuda kernels of the "
                   "same seed. Given IR files, gen prints those in the chosen language. With --stats it "
                   "shows what the kernels cover, and writes them only if there is --out.",
    .example = "lanesmith gen --seed 7 --lang cuda\n"
               "lanesmith gen --seed 1 --count 100 --lang cl --focus pun --out kernels\n"
               "lanesmith gen --lang cl seeds/widen.ir\n"
               "lanesmith gen --count 1000 --lang cuda --stats",
    .flags = RECIPE_FLAGS | FLAG(LANG) | FLAG(OUT) | FLAG(RECIPE) | FLAG(STATS) | FLAG(JSON),
    .most_operands = OPERANDS_ANY,
    .run = run_gen,
};
