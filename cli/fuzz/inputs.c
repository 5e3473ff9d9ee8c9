#include "cli/fuzz/inputs.h"

#include "cli/data_folder.h"
#include "cli/features.h"
#include "gen/text/text.h"
#include "triage/evidence.h"
#include "triage/export/export.h"
#include "triage/sign/cure.h"
#include "util/files.h"
#include "util/text.h"

#include <inttypes.h>

static bool read_recipe_settings(const Settings *settings, CampaignSettings *campaign, Error *error) {
    if (!features_from_settings(settings, &campaign->focus, &campaign->avoid, error))
        return false;
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        if (features_has(&campaign->focus, (Feature)feature) &&
            features_has(&campaign->avoid, (Feature)feature))
            return FAIL(error, "'%s' is in both --focus and --avoid", feature_name((Feature)feature));
    }
    return true;
}

// The IR written out again, so that the same kernel has the same text however the file was saved; or NULL.
static const char *reprint(Arena *arena, const char *name, const char *ir, Error *error) {
    Arena scratch = {0};
    Buffer text = {0};
    Evaluation evaluation;
    const Kernel *kernel = evidence_read_kernel(&scratch, name, ir, &evaluation, error);
    if (kernel)
        ir_write(&text, kernel);
    arena_free(&scratch);
    return kernel ? buffer_take(&text, arena) : NULL;
}

static bool read_seeds(Arena *arena, NamedKernelList *seeds, Error *error) {
    const char *folder;
    StringList paths = {0};
    if (!data_folder_find(arena, "seeds", &folder, error) || !folder_list(arena, folder, &paths, error))
        return false;
    LIST_EACH(path, &paths) {
        if (!text_ends_with(*path, ".ir"))
            continue;
        const char *ir = file_read_text(arena, *path, IR_TEXT_MAX_BYTES, error);
        if (!ir || !reprint(arena, *path, ir, error))
            return false;
        LIST_PUSH(arena, seeds, (NamedKernel){arena_format(arena, "seeds%s", strrchr(*path, '/')), ir});
    }
    return seeds->count > 0 || FAIL(error, "%s holds no .ir file", folder);
}

// The findings that ship are material too, where there are any.
static bool read_corpus(Arena *arena, NamedKernelList *corpus, Error *error) {
    const char *folder;
    BucketList findings = {0};
    if (!read_seeds(arena, corpus, error) ||
        (data_folder_find(arena, "findings", &folder, NULL) && !export_read(arena, folder, &findings, error)))
        return false;
    LIST_EACH(finding, &findings)
        LIST_PUSH(arena, corpus, (NamedKernel){finding->row.id.text, finding->example.ir});
    return true;
}

static bool read_finding(Arena *arena, const char *folder, Bucket *finding, Error *error) {
    const char *id = finding->row.id.text, *unread = cure_parse(arena, finding->cure).unread;
    if (unread)
        return FAIL(error, "%s/%s/finding.json: this version cannot read the line '%.80s' of its cure",
                    folder, id, unread);
    finding->example.ir =
        reprint(arena, arena_format(arena, "%s/%s/kernel.ir", folder, id), finding->example.ir, error);
    return finding->example.ir != NULL;
}

static bool read_baseline(const Settings *settings, BucketList *baseline, Error *error) {
    LIST_EACH(folder, &settings->known) {
        size_t next = baseline->count;
        bool ok = export_read(settings->arena, *folder, baseline, error);
        while (ok && next < baseline->count) {
            // A campaign's experiments need IR.
            if (*baseline->items[next].example.ir)
                ok = read_finding(settings->arena, *folder, &baseline->items[next++], error);
            else
                LIST_REMOVE(baseline, next, 1);
        }
        if (!ok)
            return settings_refuse(settings, "known", *folder, error);
    }
    return true;
}

static void append_flag(Buffer *text, const char *flag, const char *value) {
    buffer_printf(text, " --%s%c", flag, *value == '-' ? '=' : ' ');
    text_append_shell_word(text, value);
}

static void append_flags(Buffer *text, const char *flag, const StringList *values) {
    LIST_EACH(value, values)
        append_flag(text, flag, *value);
}

RepeatFlags fuzz_repeat_flags(const Settings *settings) {
    Buffer database = {0}, compilers = {0}, recipes = {0};
    if (settings_given(settings, FLAG(DB)))
        append_flag(&database, "db", settings->db);
    append_flags(&compilers, "nvrtc", &settings->nvrtc);
    append_flags(&compilers, "icd", &settings->icd);
    append_flags(&compilers, "compiler", &settings->compilers);
    append_flags(&compilers, "lang", &settings->languages);
    append_flags(&compilers, "arch", &settings->arch);
    append_flags(&compilers, "options", &settings->options);
    if (settings_given(settings, FLAG(COMPILE_TIMEOUT)))
        buffer_printf(&compilers, " --compile-timeout %g", settings->compile_timeout);
    if (settings_given(settings, FLAG(RUN_TIMEOUT)))
        buffer_printf(&compilers, " --run-timeout %g", settings->run_timeout);
    append_flags(&recipes, "focus", &settings->focus);
    append_flags(&recipes, "avoid", &settings->avoid);
    if (settings_given(settings, FLAG(SIZE)))
        buffer_printf(&recipes, " --size %" PRIu64, settings->size);
    Arena *arena = settings->arena;
    return (RepeatFlags){buffer_take(&database, arena), buffer_take(&compilers, arena),
                         buffer_take(&recipes, arena)};
}

// The flags that tell one campaign from another on the dashboard.
static const char *describe_command(const Settings *settings) {
    Buffer text = {0};
    buffer_puts(&text, "lanesmith fuzz");
    if (settings->config)
        append_flag(&text, "config", settings->config);
    if (settings->time > 0)
        buffer_printf(&text, " --time %.0fs", settings->time);
    if (settings_given(settings, FLAG(SEED)))
        buffer_printf(&text, " --seed %" PRIu64, settings->seed);
    if (settings->kernels > 0)
        buffer_printf(&text, " --kernels %" PRIu64, settings->kernels);
    if (settings->shard.count > 1)
        buffer_printf(&text, " --shard %u/%u", settings->shard.index, settings->shard.count);
    append_flags(&text, "target", &settings->targets);
    append_flags(&text, "lang", &settings->languages);
    buffer_puts(&text, fuzz_repeat_flags(settings).recipes);
    return buffer_take(&text, settings->arena);
}

bool fuzz_read_inputs(const Settings *settings, CampaignSettings *campaign, Error *error) {
    *campaign = (CampaignSettings){.seconds = settings->time,
                                   .kernels = settings->kernels,
                                   .has_seed = settings_given(settings, FLAG(SEED)),
                                   .seed = settings->seed,
                                   .shard_index = settings->shard.index,
                                   .shard_count = settings->shard.count,
                                   .size = (uint32_t)settings->size,
                                   .is_gate = settings->known.count > 0 &&
                                              (settings->time > 0 || settings->kernels > 0),
                                   .mutate = settings->mutate,
                                   .command = describe_command(settings)};
    return read_recipe_settings(settings, campaign, error) &&
           read_baseline(settings, &campaign->baseline, error) &&
           (!settings->replay || read_seeds(settings->arena, &campaign->replay, error)) &&
           (!settings->mutate || read_corpus(settings->arena, &campaign->corpus, error));
}
