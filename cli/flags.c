#include "cli/flags.h"

#include "exec/ini_file.h"
#include "util/language.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

const Flag flag_table[FLAG_TABLE_SIZE] = {
#define FLAG_ROW(id, field, name, letter, type, value_name, least, most, initial, help)                      \
    {name, value_name, initial, help, least, (double)(most), FLAG(id), FLAG_TYPE_##type, letter},
#include "cli/flags.def"
#undef FLAG_ROW
};

const Flag *flag_next(FlagSet set, const Flag *after) {
    for (const Flag *flag = after ? after + 1 : flag_table; flag < flag_table + FLAG_TABLE_SIZE; flag++) {
        if (set & flag->bit)
            return flag;
    }
    return NULL;
}

const Flag *flag_find(FlagSet set, const char *name) {
    FLAG_EACH(flag, set) {
        if (strcmp(flag->name, name) == 0)
            return flag;
    }
    return NULL;
}

const char *flag_nearest(FlagSet set, const char *name) {
    const char *names[FLAG_TABLE_SIZE] = {0};
    size_t count = 0;
    FLAG_EACH(flag, set)
        names[count++] = flag->name;
    return text_nearest(name, names, count);
}

bool flag_repeats(const Flag *flag) {
    return flag->type >= FLAG_TYPE_TEXTS;
}

static bool parse_switch(const char *text, bool *value, Error *error) {
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1", "n", "y"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return FAIL(error, "'%.80s' is neither yes nor no", text);
}

static bool parse_number(const Flag *flag, const char *text, uint64_t *value, Error *error) {
    const char *digits = text + (*text == '+' || *text == '-');
    char *end;
    errno = 0;
    *value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*digits) || *end)
        return FAIL(error, "'%.80s' is not a whole number", text);
    uint64_t most = flag->most >= (double)UINT64_MAX ? UINT64_MAX : (uint64_t)flag->most;
    if (errno == ERANGE || *text == '-' || *value < (uint64_t)flag->least || *value > most)
        return FAIL(error, "%.80s is not between %.0f and %ju", text, flag->least, (uintmax_t)most);
    return true;
}

// The seconds in the unit that is spelled by `length` letters at `text`, or 0 if it is not one.
static double unit_seconds(Arena *arena, const char *text, size_t length) {
    static const struct {
        const char *spellings;
        double seconds;
    } units[] = {
        {" ms ", 0.001},
        {" s sec secs second seconds ", 1},
        {" m min mins minute minutes ", 60},
        {" h hr hrs hour hours ", 3600},
        {" d day days ", 86400},
        {" w week weeks ", 7 * 86400},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasestr(units[i].spellings, arena_format(arena, " %.*s ", (int)length, text)))
            return units[i].seconds;
    return 0;
}

static bool parse_duration(const Flag *flag, const char *text, Arena *arena, double *value, Error *error) {
    *value = 0;
    const char *at = text;
    do {
        char *end;
        double amount = strtod(at, &end);
        bool is_decimal = end > at && (size_t)(end - at) == strspn(at, "0123456789.");
        const char *unit = end + strspn(end, " ");
        size_t length = 0;
        while (isalpha((unsigned char)unit[length]))
            length++;
        double seconds = at == text && !*unit ? 1 : unit_seconds(arena, unit, length);
        if (!is_decimal || seconds == 0)
            return FAIL(error, "'%.80s' is not a length of time, such as 90s, 10m or 8h", text);
        *value += amount * seconds;
        at = unit + length + strspn(unit + length, " ");
    } while (*at);
    if (*value < flag->least || *value > flag->most)
        return FAIL(error, "%.80s is not between %gs and %gd", text, flag->least, flag->most / 86400);
    return true;
}

static bool parse_shard(const char *text, Shard *shard, Error *error) {
    enum { MOST_SHARDS = 65536 };
    char *slash, *end;
    unsigned long index = strtoul(text, &slash, 10), count = 0;
    bool is_well_formed = isdigit((unsigned char)*text) && *slash == '/' && isdigit((unsigned char)slash[1]);
    if (is_well_formed)
        count = strtoul(slash + 1, &end, 10);
    if (!is_well_formed || *end)
        return FAIL(error, "'%.80s' is not of the form I/N, such as 0/4", text);
    if (count < 1 || count > MOST_SHARDS)
        return FAIL(error, "%.80s: the number of shards is not between 1 and %d", text, MOST_SHARDS);
    if (index > count)
        return FAIL(error, "%.80s: I is not between 0 and %lu", text, count);
    // Schedulers count from 0 or from 1. With N/N the same as 0/N, either way covers every share once.
    *shard = (Shard){(uint32_t)(index % count), (uint32_t)count};
    return true;
}

const char *flag_languages(Arena *arena, const char *separator) {
    const char *names = "ir";
    for (Language language = LANG_COUNT; language--;)
        names = arena_format(arena, "%s%s%s", language_name(language), separator, names);
    return names;
}

static bool parse_names(const char *text, Arena *arena, StringList *list, Error *error) {
    StringList names = text_split(arena, text, ", \t");
    LIST_EACH(name, &names)
        LIST_PUSH(arena, list, *name);
    return names.count > 0 || FAIL(error, "the value is empty");
}

static bool parse_languages(const char *text, Arena *arena, StringList *list, Error *error) {
    StringList choices = text_split(arena, flag_languages(arena, "|"), "|"), names = {0};
    if (!parse_names(text, arena, &names, error))
        return false;
    LIST_EACH(name, &names) {
        size_t at = 0;
        while (at < choices.count && strcasecmp(*name, choices.items[at]) != 0)
            at++;
        if (at == choices.count)
            return FAIL(error, "'%.80s' is not one of %s", *name, flag_languages(arena, "|"));
        LIST_PUSH(arena, list, choices.items[at]);
    }
    return true;
}

bool flag_parse(const Flag *flag, const char *text, Arena *arena, void *field, Error *error) {
    if (!*text && flag->type != FLAG_TYPE_TEXT && flag->type != FLAG_TYPE_TEXTS)
        return FAIL(error, "the value is empty");
    text = arena_strdup(arena, text);
    switch (flag->type) {
    case FLAG_TYPE_SWITCH: return parse_switch(text, field, error);
    case FLAG_TYPE_NUMBER: return parse_number(flag, text, field, error);
    case FLAG_TYPE_DURATION: return parse_duration(flag, text, arena, field, error);
    case FLAG_TYPE_SHARD: return parse_shard(text, field, error);
    case FLAG_TYPE_LANGUAGES: return parse_languages(text, arena, field, error);
    case FLAG_TYPE_NAMES: return parse_names(text, arena, field, error);
    case FLAG_TYPE_TEXT: *(const char **)field = text; return true;
    case FLAG_TYPE_PATH: *(const char **)field = path_expand_home(arena, text); return true;
    case FLAG_TYPE_TEXTS: LIST_PUSH(arena, (StringList *)field, text); return true;
    case FLAG_TYPE_PATHS: LIST_PUSH(arena, (StringList *)field, path_expand_home(arena, text)); return true;
    }
    UNREACHABLE();
}
