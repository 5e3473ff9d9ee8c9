#include "cli/targets.h"

#include "cli/data_folder.h"
#include "cli/output.h"
#include "triage/case.h"
#include "util/text.h"

bool targets_level_is_chosen(const Settings *settings, const Level *level) {
    return !settings->levels.count || strings_hold(&settings->levels, level->name);
}

static bool check_level(const Settings *settings, const TargetSet *set, const char *name, Error *error) {
    StringList offered = {0};
    for (const Target *target = set->items; target < set->items + set->count; target++) {
        if (target_find_level(target, name))
            return true;
        for (size_t i = 0; i < target->level_count; i++)
            LIST_PUSH(settings->arena, &offered, target->levels[i].name);
    }
    const char *nearest = text_nearest(name, offered.items, offered.count);
    if (nearest)
        return FAIL(error, "--level: no target has '%s'; did you mean '%s'?", name, nearest);
    return FAIL(error, "--level: no target has '%s'; `lanesmith devices` lists the levels", name);
}

static ExitStatus refuse(const Settings *settings, ExitStatus status, const char *value, Error *error) {
    settings_blame(settings, value, error);
    return output_fail(status, "%s", error->message);
}

static bool has_chosen_level(const Settings *settings, const Target *target) {
    for (size_t i = 0; i < target->level_count; i++) {
        if (targets_level_is_chosen(settings, &target->levels[i]))
            return true;
    }
    return false;
}

// A configuration serves many machines, so its targets are wanted where they are installed. One that is typed
// is wanted here.
static bool is_missed(const Settings *settings, unsigned languages, const TargetSet *set,
                      const char *prefix) {
    LIST_EACH(origin, &settings->origins)
        if (origin->value == prefix)
            return false;
    for (size_t i = 0; i < set->count; i++)
        if (text_starts_with(set->items[i].name, prefix))
            return false;
    return languages & targets_languages(prefix);
}

static bool read_languages(const Settings *settings, LanguageSet *chosen, Error *error) {
    *chosen = settings->languages.count ? 0 : IN_ANY;
    LIST_EACH(name, &settings->languages) {
        if (language_named(*name) == LANG_COUNT) {
            error_set(error, "no compiler takes %s; only gen prints it", *name);
            return settings_refuse(settings, "lang", *name, error);
        }
        *chosen |= 1U << language_named(*name);
    }
    return true;
}

static ExitStatus keep_languages(const Settings *settings, LanguageSet chosen, TargetSet *set) {
    size_t count = 0;
    StringList offered = {0};
    LIST_EACH(target, set) {
        strings_add(settings->arena, &offered, language_name(target->language));
        if (chosen >> target->language & 1)
            set->items[count++] = *target;
    }
    set->count = count;
    LIST_EACH(name, &settings->languages) {
        if (strings_hold(&offered, *name))
            continue;
        const char *why =
            arena_format(settings->arena, "--lang %s was not tested: the targets here%s take only %s", *name,
                         settings->levels.count ? " with the chosen levels" : "",
                         strings_join(settings->arena, &offered, ", "));
        if (!count)
            return output_fail(STATUS_CANNOT_TEST, "%s", why);
        set->left_out = set->left_out ? set->left_out : why;
    }
    return STATUS_CLEAN;
}

static ExitStatus find_targets(const Settings *settings, bool want_checker, unsigned languages,
                               TargetSet *set) {
    Error error;
    LanguageSet chosen;
    if (!read_languages(settings, &chosen, &error))
        return output_fail(STATUS_USAGE, "%s", error.message);
    languages &= chosen;
    TargetQuery query = {.targets = settings->targets,
                         .nvrtc = settings->nvrtc,
                         .icd = settings->icd,
                         .compilers = settings->compilers,
                         .check_features = lacks_check,
                         .compile_limit = settings->compile_timeout,
                         .archs = settings->arch,
                         .want_checker = want_checker,
                         .languages = languages};
    if (!data_folder_find(settings->arena, "config/compilers", &query.descriptions, NULL))
        query.descriptions = NULL;
    ExitStatus status = targets_discover(settings->arena, &query, set, &error);
    LIST_EACH(note, &set->notes)
        output_note("%s", *note);
    if (status != STATUS_CLEAN)
        return refuse(settings, status, set->refused, &error);
    LIST_EACH(level, &settings->levels) {
        if (!check_level(settings, set, *level, &error))
            return refuse(settings, STATUS_USAGE, *level, &error);
    }
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (has_chosen_level(settings, &set->items[i]))
            set->items[count++] = set->items[i];
    }
    set->count = count;
    if ((status = keep_languages(settings, chosen, set)) != STATUS_CLEAN)
        return status;
    LIST_EACH(prefix, &settings->targets) {
        if (!set->left_out && is_missed(settings, languages, set, *prefix))
            set->left_out =
                arena_format(settings->arena, "--target %s was not tested: there is no such target here%s",
                             *prefix, settings->levels.count ? " with one of the chosen levels" : "");
    }
    return STATUS_CLEAN;
}

ExitStatus targets_from_settings(const Settings *settings, bool want_checker, TargetSet *set) {
    return find_targets(settings, want_checker, ~0U, set);
}

ExitStatus targets_for_languages(const Settings *settings, unsigned languages, TargetSet *set) {
    return find_targets(settings, true, languages, set);
}

PoolSettings targets_pool_settings(const Settings *settings) {
    return (PoolSettings){.jobs = (unsigned)settings->jobs,
                          .compile_limit = settings->compile_timeout,
                          .run_limit = settings->run_timeout};
}

static void append_each(Buffer *options, const char *prefix, StringList values) {
    LIST_EACH(value, &values) {
        const char *quote = *prefix && strpbrk(*value, " \t") ? "\"" : "";
        if (**value)
            buffer_printf(options, "%s%s%s%s%s", options->length ? " " : "", quote, prefix, *value, quote);
    }
}

const char *targets_compiler_options(Arena *arena, const Settings *settings) {
    Buffer options = {0};
    append_each(&options, "", settings->options);
    append_each(&options, "-I", settings->includes);
    append_each(&options, "-D", settings->defines);
    const char *text = arena_strdup(arena, buffer_text(&options));
    buffer_free(&options);
    return text;
}
