#include "exec/backend/command/description.h"

#include "exec/discover/paths.h"
#include "exec/ini_file.h"
#include "util/hash.h"
#include "util/kernel_file.h"
#include "util/text.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_LEVELS = 32, MOST_NAME_BYTES = 64, MOST_BATCH = 256 };

// The first four are needed.
typedef enum {
    KEY_NAME,
    KEY_LANGUAGE,
    KEY_COMPILE,
    KEY_OUTPUT,
    KEY_VERSION,
    KEY_RUN,
    KEY_PASS_LIMIT,
    KEY_UNFUSED,
    KEY_LACKS,
    KEY_OFFERS,
    KEY_ARCH,
    KEY_WATCH,
    KEY_FIND,
    KEY_FAMILY,
    KEY_STAGE,
    KEY_UNOPTIMISED,
    KEY_MAX_BLOCK,
    KEY_MAX_SHARED,
    KEY_BATCH,
    KEY_RUNTIME_OFF,
    KEY_FRONTEND_OFF,
    KEY_RUNTIME_LIMIT,
    KEY_RUNTIME_SWITCHES,
    KEY_COUNT
} Key;

static const char *const keys[KEY_COUNT] = {
    "name",          "language",        "compile",   "output",     "version", "run",         "pass-limit",
    "unfused",       "lacks",           "offers",    "arch",       "watch",   "find",        "family",
    "stage",         "unoptimised",     "max-block", "max-shared", "batch",   "runtime-off", "frontend-off",
    "runtime-limit", "runtime-switches"};
static const char *const outputs[OUTPUT_COUNT] = {"ptx", "cubin", "program", "object", "spirv"};

bool words_mention(const StringList *words, const char *text) {
    LIST_EACH(word, words)
        if (strstr(*word, text))
            return true;
    return false;
}

const char *fill_in(Arena *arena, const char *text, const char *mark, const char *value) {
    Buffer filled = {0};
    for (const char *at; (at = strstr(text, mark)); text = at + strlen(mark))
        buffer_printf(&filled, "%.*s%s", (int)(at - text), text, value);
    buffer_puts(&filled, text);
    return buffer_take(&filled, arena);
}

// ---- Values ----

static bool choose(Arena *arena, const char *what, const char *word, const char *const *names, size_t count,
                   size_t *index, Error *error) {
    const char *all = "", *nearest = text_nearest(word, names, count);
    for (*index = 0; *index < count; ++*index) {
        if (strcasecmp(word, names[*index]) == 0)
            return true;
        all = arena_format(arena, "%s%s%s", all, *index ? ", " : "", names[*index]);
    }
    return nearest ? FAIL(error, "unknown %s '%.80s'; did you mean '%s'?", what, word, nearest)
                   : FAIL(error, "unknown %s '%.80s'; it is one of %s", what, word, all);
}

// Names become parts of targets' names and of buckets' keys.
static bool check_name(const char *name, Error *error) {
    bool is_plain = isalpha((unsigned char)*name) && strlen(name) <= MOST_NAME_BYTES;
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("-_+.", *at);
    return is_plain || FAIL(error, "'%.80s' is not a letter and then up to %d letters, digits or - _ + .",
                            name, MOST_NAME_BYTES - 1);
}

// A word ends at white space. Quotes and backslashes are as in a shell, and nothing else is.
static bool split_words(Arena *arena, const char *text, StringList *words, Error *error) {
    for (const char *at = text; *(at += strspn(at, " \t")) && *at != ';' && *at != '#';) {
        if (strchr("|&<>`", *at) || text_starts_with(at, "2>") || *at == '$')
            return FAIL(error, "'%.*s' needs a shell, and commands get none; put it in a script",
                        (int)strcspn(at, " \t"), at);
        Buffer word = {0};
        char quote = 0;
        for (; *at && (quote || !isblank((unsigned char)*at)); at++) {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else if (*at == '\\' && !at[1])
                quote = '\\';
            else
                buffer_putc(&word,
                            *(at += *at == '\\' && (!quote || (quote == '"' && strchr("\"\\", at[1])))));
        }
        LIST_PUSH(arena, words, path_expand_home(arena, buffer_take(&word, arena)));
        if (quote)
            return FAIL(error,
                        quote == '\\' ? "a value cannot go on in the next line" : "the quote is not closed");
    }
    return true;
}

// `marks` has those that may stand in the word.
static bool check_marks(Arena *arena, const char *word, const char *marks, Error *error) {
    for (const char *at = word; (at = strchr(at, '{')); at++) {
        size_t length = strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
        const char *mark = arena_strndup(arena, at, MIN_OF(length + 2, strlen(at)));
        if (length && at[length + 1] == '}' && (at == word || at[-1] != '$') && !strstr(marks, mark))
            return FAIL(error, "%.80s means nothing here, where there may be %s", mark, marks);
    }
    return true;
}

// Quotes round the whole value are the INI file's, and any others are the words'.
static bool read_words(Arena *arena, const IniEntry *entry, const char *marks, const char *here,
                       StringList *words, Error *error) {
    bool is_quoted = *entry->text == '"' || *entry->text == '\'' || (unsigned char)*entry->text >= 0x80;
    const char *whole = is_quoted ? ini_value(arena, entry, NULL) : NULL;
    if (!split_words(arena, whole ? whole : entry->text, words, error))
        return false;
    LIST_EACH(word, words) {
        if (!check_marks(arena, *word, marks, error))
            return false;
        *word = fill_in(arena, *word, "{here}", here);
    }
    return true;
}

// As Job.options has them.
static bool read_options(Arena *arena, const IniEntry *entry, const char *marks, const char *here,
                         const char **options, Error *error) {
    StringList words = {0};
    if (!read_words(arena, entry, marks, here, &words, error))
        return false;
    *options = "";
    LIST_EACH(word, &words)
        *options = arena_format(arena, strpbrk(*word, " \t") ? "%s%s\"%s\"" : "%s%s%s", *options,
                                **options ? " " : "", *word);
    return !words_mention(&words, "\"") || FAIL(error, "an option cannot hold a double quote");
}

static bool read_number(const char *text, uint32_t least, uint32_t most, uint32_t *number, Error *error) {
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = (uint32_t)value;
    return (!*end && value >= least && value <= most) ||
           FAIL(error, "'%.80s' is not a whole number between %u and %u", text, least, most);
}

// ---- Keys ----

static bool read_language(Arena *arena, const char *value, Language *language, Error *error) {
    const char *names[LANG_COUNT];
    for (Language each = 0; each < LANG_COUNT; each++)
        names[each] = language_name(each);
    size_t index;
    bool is_known = choose(arena, "language", value, names, LANG_COUNT, &index, error);
    *language = (Language)index;
    return is_known;
}

static bool mark_unoptimised(Description *description, const StringList *names, Error *error) {
    LIST_EACH(level, &description->levels)
        level->is_debug = false;
    Target levels = {.levels = description->levels.items, .level_count = description->levels.count};
    LIST_EACH(name, names) {
        Level *level = (Level *)target_find_level(&levels, *name);
        if (!level)
            return FAIL(error, "there is no level '%.80s'", *name);
        level->is_debug = true;
    }
    return true;
}

// The keys that it looks at have been read.
static bool check_batch(const Description *description, Error *error) {
    return description->batch == 1 ||
           !(words_mention(&description->run, "{source}") ||
             (description->run.count && description->output == OUTPUT_OBJECT)) ||
           FAIL(error,
                "a batch's runner gets only {output}, so `run` cannot have {source}, nor `output` be object");
}

static bool read_plain_key(Arena *arena, Key key, const char *value, const TargetQuery *query,
                           Description *description, Error *error) {
    StringList names = text_split(arena, value, ", \t");
    size_t index = 0;
    switch (key) {
    case KEY_NAME: return check_name(description->name = value, error);
    case KEY_FAMILY: return check_name(description->family = value, error);
    case KEY_STAGE: return check_name(description->stage = value, error);
    case KEY_LANGUAGE: return true;
    case KEY_OUTPUT:
        if (!choose(arena, "output", value, outputs, OUTPUT_COUNT, &index, error))
            return false;
        description->output = (Output)index;
        return true;
    case KEY_LACKS: return query->check_features(description->lacks = value, error);
    case KEY_OFFERS:
        LIST_EACH(name, &names)
            if (!capabilities_parse(*name, &description->offers))
                return FAIL(error, "'%.80s' is no capability, such as doubles, exact-floats or images",
                            *name);
        return true;
    case KEY_FIND:
        description->find = names;
        return (names.count > 1 && !strpbrk(names.items[0], "=/")) ||
               FAIL(error, "it takes a variable's name, and then patterns");
    case KEY_ARCH: description->archs = names; return true;
    case KEY_UNOPTIMISED: return mark_unoptimised(description, &names, error);
    case KEY_MAX_BLOCK:
        return read_number(value, 2, KERNEL_FILE_MAX_BLOCK_THREADS, &description->max_block, error);
    case KEY_MAX_SHARED:
        return read_number(value, LEAST_SHARED_BYTES, KERNEL_FILE_MAX_SHARED_BYTES, &description->max_shared,
                           error);
    case KEY_BATCH:
        return read_number(value, 1, MOST_BATCH, &description->batch, error) &&
               check_batch(description, error);
    default: UNREACHABLE();
    }
}

// Each word sets a variable of the runner's environment.
static bool read_variables(Arena *arena, const IniEntry *entry, const char *marks,
                           const Description *description, StringList *words, Error *error) {
    if (!description->run.count && description->output != OUTPUT_PROGRAM)
        return FAIL(error, "it is for a runner, and there is none");
    if (!read_words(arena, entry, marks, description->here, words, error))
        return false;
    LIST_EACH(word, words) {
        size_t length = strspn(*word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
        if (!length || (*word)[length] != '=' || strpbrk(*word, " \t\""))
            return FAIL(error, "'%.80s' is not NAME=VALUE, with a name in capitals and no space or quote",
                        *word);
    }
    return words->count || FAIL(error, "it sets no variable");
}

static bool read_key(Arena *arena, Key key, const IniEntry *entry, const TargetQuery *query,
                     Description *description, Error *error) {
    const char *here = description->here, *value;
    StringList variables = {0};
    if (key >= KEY_FRONTEND_OFF && key <= KEY_RUNTIME_SWITCHES && !description->runtime_off)
        return FAIL(error, "it needs the key 'runtime-off'");
    switch (key) {
    case KEY_COMPILE:
        return read_words(arena, entry, "{source} {output} {options} {arch} {here}", here,
                          &description->compile, error) &&
               (words_mention(&description->compile, "{source}") || FAIL(error, "it has no {source}"));
    case KEY_RUN:
        return read_words(arena, entry, "{source} {output} {arch} {here}", here, &description->run, error);
    case KEY_VERSION: return read_words(arena, entry, "{here}", here, &description->version, error);
    case KEY_WATCH: return read_words(arena, entry, "{here}", here, &description->watch, error);
    case KEY_UNFUSED: return read_options(arena, entry, "{here}", here, &description->unfused, error);
    case KEY_PASS_LIMIT:
        return read_options(arena, entry, "{limit} {here}", here, &description->pass_limit, error) &&
               (strstr(description->pass_limit, "{limit}") || FAIL(error, "it has no {limit}"));
    case KEY_FRONTEND_OFF:
        return read_options(arena, entry, "{here}", here, &description->frontend_off, error);
    case KEY_RUNTIME_SWITCHES:
        return read_variables(arena, entry, "{here}", description, &description->runtime_switches, error);
    case KEY_RUNTIME_OFF:
    case KEY_RUNTIME_LIMIT:
        if (!read_variables(arena, entry, key == KEY_RUNTIME_OFF ? "{here}" : "{limit} {here}", description,
                            &variables, error))
            return false;
        *(key == KEY_RUNTIME_OFF ? &description->runtime_off : &description->runtime_limit) =
            strings_join(arena, &variables, " ");
        return key == KEY_RUNTIME_OFF || words_mention(&variables, "{limit}") ||
               FAIL(error, "it has no {limit}");
    default:
        value = ini_value(arena, entry, error);
        return value && read_plain_key(arena, key, value, query, description, error);
    }
}

static bool add_level(Arena *arena, const IniEntry *entry, Description *description, Error *error) {
    Level level = {.name = strcmp(entry->name, "default") == 0 ? "default" : entry->key, .is_wanted = true};
    if (!check_name(level.name, error) ||
        !read_options(arena, entry, "{here}", "{here}", &level.options, error))
        return false;
    LIST_EACH(other, &description->levels)
        if (strcmp(other->name, level.name) == 0)
            return strcmp(other->options, level.options) == 0 ||
                   FAIL(error, "there is already a level '%s'", level.name);
    level.is_debug = strstr(arena_format(arena, " %s ", level.options), " -O0 ") != NULL;
    LIST_INSERT(arena, &description->levels,
                strcmp(level.name, "default") == 0 ? 0 : description->levels.count, level);
    return description->levels.count <= MOST_LEVELS ||
           FAIL(error, "there are more than %d levels", MOST_LEVELS);
}

// The last row has the keys that name no language.
typedef const IniEntry *Given[LANG_COUNT + 1][KEY_COUNT];

static bool note_key(Arena *arena, const IniEntry *entry, Given given, Error *error) {
    size_t key, length = strcspn(entry->name, ".");
    Language language = LANG_COUNT;
    if (!choose(arena, "key", arena_strndup(arena, entry->name, length), keys, KEY_COUNT, &key, error) ||
        (entry->name[length] && !read_language(arena, entry->name + length + 1, &language, error)))
        return false;
    if (key == KEY_LANGUAGE && language < LANG_COUNT)
        return FAIL(error, "language cannot depend on the language");
    const IniEntry **earlier = &given[language][key];
    if (*earlier && strcmp((*earlier)->text, entry->text) != 0)
        return FAIL(error, "%s is already set on line %d", entry->name, (*earlier)->line);
    *earlier = entry;
    return true;
}

static bool read_languages(Arena *arena, Given given, LanguageSet *languages, Error *error) {
    const IniEntry *entry = given[LANG_COUNT][KEY_LANGUAGE];
    const char *value = ini_value(arena, entry, error);
    StringList names = text_split(arena, value ? value : "", ", \t");
    for (size_t i = 0; i < MAX_OF(names.count, (size_t)1); i++) {
        Language language;
        if (!value || !read_language(arena, names.count ? names.items[i] : "", &language, error))
            return FAIL(error, "%s: language: %s", entry->place, error->message);
        *languages |= 1U << language;
    }
    for (Language language = 0; language < LANG_COUNT; language++)
        for (Key key = 0; key < KEY_COUNT; key++)
            if (given[language][key] && !(*languages >> language & 1))
                return FAIL(error, "%s: %s is not one of its languages", given[language][key]->place,
                            language_name(language));
    return true;
}

// What the other keys ask of the compile line.
static bool check_compile(const Description *description, Error *error) {
    const StringList *words = &description->compile;
    bool has_options = description->pass_limit || description->unfused || description->runtime_off;
    LIST_EACH(level, &description->levels)
        has_options |= *level->options != '\0';
    if (has_options && !words_mention(words, "{options}"))
        return FAIL(error, "it has no {options}, which the levels, pass-limit and unfused need");
    if (description->output != OUTPUT_OBJECT && !words_mention(words, "{output}"))
        return FAIL(error, "it has no {output}");
    return true;
}

// `start` is the place of the first entry.
static bool read_keys(Arena *arena, const IniEntry *const *given, const char *start, const TargetQuery *query,
                      Description *description, Error *error) {
    for (Key key = 0; key < KEY_COUNT; key++)
        if (given[key] && !read_key(arena, key, given[key], query, description, error))
            return FAIL(error, "%s: %s: %s", given[key]->place, keys[key], error->message);
    for (Key key = 0; key <= KEY_OUTPUT; key++)
        if (!given[key])
            return FAIL(error, "%s: [compiler] has no '%s'", start, keys[key]);
    if (description->output == OUTPUT_PROGRAM && !description->run.count)
        LIST_PUSH(arena, &description->run, "{output}");
    return check_compile(description, error) ||
           FAIL(error, "%s: compile: %s", given[KEY_COMPILE]->place, error->message);
}

bool description_read(Arena *arena, const char *path, const TargetQuery *query, DescriptionList *descriptions,
                      Error *error) {
    static const char *const sections[] = {"compiler", "levels", NULL};
    IniEntryList entries = {0};
    if (!ini_file_read(arena, path, sections, &entries, error))
        return false;
    const char *here = path_resolve(arena, dirname(arena_strdup(arena, path)));
    Description common = {.path = path, .here = here ? here : "."};
    Given given = {0};
    LIST_EACH(entry, &entries) {
        common.hash = hash_text(hash_text(common.hash, entry->name), entry->text);
        if (!(entry->section == sections[0] ? note_key(arena, entry, given, error)
                                            : add_level(arena, entry, &common, error)))
            return FAIL(error, "%s: %s", entry->place, error->message);
    }
    if (!common.levels.count)
        LIST_PUSH(arena, &common.levels, (Level){.name = "default", .options = ""});
    common.levels.items[0].is_default = true;
    const char *start = arena_format(arena, "%s:%d", path, entries.count ? entries.items->line : 1);
    LanguageSet languages = 0;
    if (!given[LANG_COUNT][KEY_LANGUAGE])
        languages = 1; // any will do to find what else is wrong
    else if (!read_languages(arena, given, &languages, error))
        return false;
    for (Language language = 0; language < LANG_COUNT; language++) {
        if (!(languages >> language & 1))
            continue;
        for (Key key = 0; key < KEY_COUNT; key++)
            given[language][key] = given[language][key] ? given[language][key] : given[LANG_COUNT][key];
        Description each = common;
        each.language = language;
        each.levels.items = arena_copy(arena, common.levels.items, common.levels.count, sizeof(Level));
        if (!read_keys(arena, given[language], start, query, &each, error))
            return false;
        each.has_siblings = languages != 1U << language;
        if (each.has_siblings) {
            each.family = each.family ? each.family : each.name;
            each.name = arena_format(arena, "%s-%s", each.name, language_name(language));
        }
        LIST_PUSH(arena, descriptions, each);
    }
    return true;
}
