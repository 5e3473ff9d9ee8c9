#include "exec/backend/command/compiler.h"

#include "exec/backend/command/runtime.h"
#include "exec/backend/command/spirv.h"
#include "exec/backend/harness/harness.h"
#include "exec/backend/options.h"
#include "exec/discover/installed.h"
#include "exec/discover/paths.h"
#include "util/hash.h"
#include "util/kernel_file.h"
#include "util/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Commands start in a folder of their own. Links stay, since a driver may go by the name that it is called
// by.
static const char *from_here(Arena *arena, const char *path) {
    const char *current = path_resolve(arena, ".");
    return *path == '/' || !current ? path : arena_format(arena, "%s/%s", current, path);
}

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

// NULL if there is none.
static const char *program_path(Arena *arena, const char *prefix, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? from_here(arena, name) : NULL;
    StringList folders = {0};
    if (prefix)
        LIST_PUSH(arena, &folders, arena_format(arena, "%s/bin", prefix));
    paths_of_variable(arena, "PATH", &folders);
    LIST_EACH(folder, &folders)
        if (is_program(arena_format(arena, "%s/%s", *folder, name)))
            return from_here(arena, arena_format(arena, "%s/%s", *folder, name));
    return NULL;
}

StringList command_located(Arena *arena, StringList words) {
    const char *path = words.count ? program_path(arena, NULL, words.items[0]) : NULL;
    words.items = arena_copy(arena, (const void *)words.items, words.count, sizeof *words.items);
    words.capacity = words.count;
    if (path)
        words.items[0] = path;
    return words;
}

StringList compiler_command(Arena *arena, const Compiler *compiler, StringList words) {
    words = compiler->prefix ? words : command_located(arena, words);
    if (!words.count || (!compiler->prefix && !compiler->variables.count))
        return words;
    StringList all = {0};
    LIST_PUSH(arena, &all, "env");
    LIST_EACH(setting, &compiler->variables)
        LIST_PUSH(arena, &all, *setting);
    LIST_EACH(word, &words)
        LIST_PUSH(arena, &all, *word);
    return all;
}

const char *command_program(const StringList *words) {
    bool is_wrapped = words->count > 2 && strcmp(words->items[0], "stdbuf") == 0;
    return words->items[is_wrapped ? 2 : 0];
}

static bool locate_command(Arena *arena, Compiler *compiler, const StringList *words, Error *error) {
    if (!words->count || strcmp(words->items[0], "{output}") == 0)
        return true;
    const char *name = command_program(words), *path = program_path(arena, compiler->prefix, name);
    if (!path)
        return FAIL(error, "the program %s %s", name,
                    !strchr(name, '/')        ? "is not found on PATH"
                    : access(name, F_OK) == 0 ? "is not executable"
                                              : "is not found");
    LIST_PUSH(arena, &compiler->files, path);
    LIST_EACH(word, words)
        if (**word == '/' && is_program(*word))
            LIST_PUSH(arena, &compiler->files, *word);
    return true;
}

// The patterns start from the folder that holds the compiler's bin/.
static void find_variable(Arena *arena, Compiler *compiler) {
    const StringList *find = &compiler->description.find;
    if (!find->count || getenv(find->items[0]))
        return;
    const char *prefix = dirname(dirname(arena_strdup(arena, compiler->files.items[0])));
    StringList found = {0};
    for (size_t i = 1; i < find->count; i++)
        paths_matching(arena, prefix, find->items[i], &found);
    if (found.count)
        LIST_INSERT(arena, &compiler->variables, 0,
                    arena_format(arena, "%s=%s", find->items[0], found.items[0]));
}

bool compiler_locate(Arena *arena, Compiler *compiler, Error *error) {
    const Description *description = &compiler->description;
    if (compiler->prefix)
        compiler->variables = installed_variables(arena, compiler->prefix);
    if (!locate_command(arena, compiler, &description->compile, error) ||
        !locate_command(arena, compiler, &description->run, error) ||
        !locate_command(arena, compiler, &description->version, error))
        return false;
    find_variable(arena, compiler);
    LIST_EACH(path, &description->watch) {
        if (access(*path, F_OK) != 0)
            return FAIL(error, "%s, which it watches, is not found", *path);
        if (path_is_folder(*path))
            return FAIL(error, "%s, which it watches, is a folder; name the files in it", *path);
        LIST_PUSH(arena, &compiler->files, from_here(arena, *path));
    }
    return true;
}

uint64_t files_stamp(const StringList *files) {
    uint64_t stamp = 0;
    LIST_EACH(path, files) {
        struct stat status;
        if (stat(*path, &status) == 0 && S_ISREG(status.st_mode))
            stamp =
                hash_bytes(stamp, (int64_t[]){status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                           3 * sizeof(int64_t));
    }
    return stamp;
}

const char *language_probe_file(Arena *arena, Language language, const Launch *launch) {
    const uint32_t *in = launch->args[0].data;
    uint32_t *expected = ARENA_ARRAY(arena, uint32_t, launch->block[0]);
    for (size_t i = 0; i < launch->block[0]; i++)
        expected[i] = in[i] + 1;
    Buffer file = {0};
    kernel_file_write_header(&file, launch, expected, NULL);
    buffer_puts(&file, language_facts(language)->probe);
    return buffer_take(&file, arena);
}

void compiler_add_main(Arena *arena, const Compiler *compiler, Request *request) {
    const char *host_main = (const char *)language_words(compiler->description.language)->host_main;
    if (!host_main || compiler->description.output != OUTPUT_PROGRAM)
        return;
    request->code = arena_format(arena, "%s\n%s", request->code, host_main);
    request->code_size = strlen(request->code);
}

// An -arch among them takes the place of {arch}.
static StringList spell_options(Arena *arena, const Description *description, const char *text,
                                const char **arch) {
    StringList given = {0}, options = {0};
    options_split(arena, text, &given);
    LIST_EACH(word, &given) {
        const char *chosen = options_arch(&(StringList){word, 1, 1});
        if (chosen && words_mention(&description->compile, "{arch}"))
            *arch = fill_in(arena, chosen, "compute_", "sm_");
        else if (description->unfused && strcmp(*word, UNFUSED_OPTION) == 0)
            options_split(arena, description->unfused, &options);
        else if (text_starts_with(*word, "-I") && !text_starts_with(*word, "-I{here}"))
            LIST_PUSH(arena, &options, arena_format(arena, "-I%s", from_here(arena, *word + 2)));
        else
            LIST_PUSH(arena, &options, fill_in(arena, *word, "{here}", description->here));
    }
    return options;
}

void compiler_request(Arena *arena, const Compiler *compiler, const char *arch, const char *options,
                      bool as_written, Request *request) {
    static const char *const outputs[OUTPUT_COUNT] = {"./output.ptx", "./output.cubin", "./output",
                                                      "./output.o", ("./" SPIRV_FILE)};
    const Description *description = &compiler->description;
    const char *output = outputs[description->output], *joined = "";
    StringList spelled = spell_options(arena, description, options, &arch);
    StringList variables = runtime_take_variables(arena, description, &spelled);
    if (description->output == OUTPUT_SPIRV)
        spirv_take_options(arena, &spelled);
    LIST_EACH(option, &spelled)
        joined = arena_format(arena, "%s%s%s", joined, *joined ? " " : "", *option);
    const char *const marks[][2] = {
        {"{arch}", arch}, {"{source}", request->file_name}, {"{output}", output}, {"{options}", joined}};
    const StringList *from[] = {&description->compile, &description->run};
    StringList *to[] = {&request->options, &request->runner};
    for (size_t i = 0; i < COUNT_OF(from); i++) {
        StringList words = *from[i];
        if (!as_written)
            words = compiler_command(arena, compiler, words);
        else if (words.count && strchr(words.items[0], '/'))
            words = command_located(arena, words);
        *to[i] = (StringList){0};
        if (to[i] == &request->runner && variables.count) {
            LIST_INSERT(arena, &variables, 0, "env");
            *to[i] = variables;
        }
        LIST_EACH(word, &words) {
            StringList filled = {(const char *[]){*word}, 1, 1};
            for (size_t mark = 0; mark < COUNT_OF(marks); mark++)
                filled.items[0] = fill_in(arena, filled.items[0], marks[mark][0], marks[mark][1]);
            LIST_EACH(each, strcmp(*word, "{options}") == 0 ? &spelled : &filled)
                LIST_PUSH(arena, to[i], *each);
        }
    }
    // What nobody reads need not be written, and a runner knows best what it needs.
    request->output_name = description->output == OUTPUT_OBJECT ? "" : output;
    request->flags.output_part = description->output == OUTPUT_PTX ? PART_CODE
                                 : description->output == OUTPUT_CUBIN || description->output == OUTPUT_SPIRV
                                     ? PART_BINARY
                                     : PART_OUTPUT;
}
