// Defaults and the command line. The INI file is in settings_ini.c.
#include "cli/settings.h"

#include "util/text.h"

bool settings_given(const Settings *settings, FlagSet any_of) {
    return (settings->given & any_of) != 0;
}

bool settings_set(Settings *settings, const Flag *flag, const char *text, Error *error) {
    settings->given |= flag->bit;
    return flag_parse(flag, text, settings->arena, (char *)settings + flag->offset, error);
}

Settings settings_default(Arena *arena) {
    Settings settings = {.arena = arena};
    FLAG_EACH(flag, FLAGS_ALL)
        REQUIRE(!flag->initial || settings_set(&settings, flag, flag->initial, NULL));
    settings.given = 0;
    return settings;
}

// A flag as it was typed.
typedef struct {
    const Flag *flag;
    const char *value; // NULL unless it is in the same argument
} Mention;

static bool refuse_flag(FlagSet allowed, const char *typed, const char *name, Error *error) {
    if (flag_find(FLAGS_ALL & ~allowed, name))
        return FAIL(error, "this command does not take %.80s", typed);
    const char *nearest = flag_nearest(allowed, name);
    if (nearest)
        return FAIL(error, "unknown flag %.80s; did you mean --%s?", typed, nearest);
    return FAIL(error, "unknown flag %.80s", typed);
}

static bool read_long_flag(Arena *arena, FlagSet allowed, const char *argument, Mention *mention,
                           Error *error) {
    size_t length = strcspn(argument, "=");
    const char *typed = arena_strndup(arena, argument, length), *name = typed + 2;
    *mention = (Mention){flag_find(allowed, name), argument[length] ? argument + length + 1 : NULL};
    if (!mention->flag && !mention->value && text_starts_with(name, "no-")) {
        const Flag *negated = flag_find(allowed, name + 3);
        if (negated && negated->type == FLAG_TYPE_SWITCH)
            *mention = (Mention){negated, "no"};
    }
    return mention->flag || refuse_flag(allowed, typed, name, error);
}

static bool read_short_flag(FlagSet allowed, const char *argument, Mention *mention, Error *error) {
    FLAG_EACH(flag, allowed) {
        // -json is a slip for --json, and not -j with the value "son".
        if (flag->letter == argument[1] && !flag_find(allowed, argument + 1)) {
            const char *rest = argument + 2;
            *mention = (Mention){flag, *rest ? rest + (*rest == '=') : NULL};
            return true;
        }
    }
    return refuse_flag(allowed, argument, argument + 1, error);
}

// Compiler options and notes may start with dashes. Elsewhere, two dashes mean that the value was forgotten.
static bool can_be_value(const Flag *flag, const char *argument) {
    if (!text_starts_with(argument, "--"))
        return true;
    return (flag->type == FLAG_TYPE_TEXT || flag->type == FLAG_TYPE_TEXTS) &&
           !flag_find(FLAGS_ALL, argument + 2);
}

bool settings_read_arguments(Settings *settings, FlagSet allowed, int count, char **arguments, Error *error) {
    bool flags_ended = false;
    for (int i = 0; i < count; i++) {
        const char *argument = arguments[i];
        if (flags_ended || argument[0] != '-' || !argument[1]) {
            LIST_PUSH(settings->arena, &settings->operands, argument);
            continue;
        }
        flags_ended = strcmp(argument, "--") == 0;
        if (flags_ended)
            continue;
        Mention mention = {0};
        if (!(argument[1] == '-' ? read_long_flag(settings->arena, allowed, argument, &mention, error)
                                 : read_short_flag(allowed, argument, &mention, error)))
            return false;
        const Flag *flag = mention.flag;
        if (!mention.value && flag->type == FLAG_TYPE_SWITCH)
            mention.value = "yes";
        if (!mention.value && i + 1 < count && can_be_value(flag, arguments[i + 1]))
            mention.value = arguments[++i];
        if (!mention.value)
            return FAIL(error, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value_name);
        if (!settings_set(settings, flag, mention.value, error))
            return FAIL(error, "--%s: %s", flag->name, error->message);
    }
    return true;
}

bool settings_refuse(const Settings *settings, const char *flag, const char *value, Error *error) {
    error_set(error, "--%s: %s", flag, error->message);
    return settings_blame(settings, value, error);
}
