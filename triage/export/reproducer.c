// A reproducer is the case as constants, and then its harness's fixed code.
#include "triage/export/reproducer.h"

#include "util/text.h"

#include <math.h>

enum { LEAST_HANG_SECONDS = 3, DEFAULT_HANG_SECONDS = 20, MOST_HANG_SECONDS = 86400, WORDS_A_LINE = 8 };
enum { SCRIPT_PATIENCE_SECONDS = 300 };

Sighting sighting_of(const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    return (Sighting){example->language,
                      bucket->row.kind,
                      bucket->row.interpreted,
                      example->setup.target,
                      bucket->row.compiler,
                      bucket->row.stage,
                      example->setup.device,
                      example->setup.platform,
                      example->compile_line,
                      example->run_line,
                      example->library ? example->library : ""};
}

const Harness *harness_of(const Bucket *bucket) {
    Sighting sighting = sighting_of(bucket);
    return harness_for(&sighting);
}

const char *kernel_file_of(const Bucket *bucket) {
    return language_words(bucket->example.language)->kernel_file;
}

bool result_only_compiled(const Bucket *bucket, const SetupResult *result) {
    return result->verdict == VERDICT_PASS && !verdict_is_of_compile(bucket->row.kind) &&
           strcmp(result->setup.device, NO_DEVICE) == 0;
}

const Setup *leading_setup(const Bucket *bucket) {
    const Setup *own = &bucket->example.setup;
    // The user's own options are in every level's.
    const Setup *leading = strcmp(own->level, "default") == 0 ? own : NULL;
    LIST_EACH(result, &bucket->results) {
        const Setup *setup = &result->setup;
        if (result->tested && result->verdict == bucket->row.kind && strcmp(setup->level, "default") == 0 &&
            strcmp(setup->target, own->target) == 0 && strcmp(setup->version, own->version) == 0 &&
            strcmp(setup->device, own->device) == 0 &&
            (!leading || strlen(setup->options) < strlen(leading->options)))
            leading = setup;
    }
    return leading ? leading : own;
}

// At the end, so that no line's number changes.
#define ADDED_OPTIONS "\n// The failure needs these:\n// options:"

const char *kernel_to_send(Arena *arena, const Bucket *bucket) {
    const char *kernel = bucket->example.kernel, *own = "", *added = "";
    for (const char *at = kernel; (at = strstr(at, "// options:")); at++)
        own = arena_format(arena, "%s %.*s ", own, (int)strcspn(at, "\n"), at);
    // A command's level may be words of its own that only its description explains.
    StringList options =
        harness_portable_options(arena, harness_of(bucket)->includes ? leading_setup(bucket)->options : "");
    LIST_EACH(option, &options)
        if (!strstr(own, arena_format(arena, " %s ", *option)))
            added = arena_format(arena, "%s %s", added, *option);
    return *added ? arena_format(arena, "%s" ADDED_OPTIONS "%s\n", kernel, added) : kernel;
}

const char *kernel_as_stored(Arena *arena, const char *sent) {
    const char *added = strstr(sent, ADDED_OPTIONS),
               *end = added ? strchr(added + strlen(ADDED_OPTIONS), '\n') : NULL;
    return end && !end[1] ? arena_strndup(arena, sent, (size_t)(added - sent)) : sent;
}

static void append_array(Buffer *out, const char *name, const WordList *words) {
    buffer_printf(out, "    static const unsigned %s[] = {", name);
    for (size_t i = 0; i < words->count; i++)
        buffer_printf(out, "%s%#x", !i ? "" : i % WORDS_A_LINE ? ", " : ",\n        ", words->items[i]);
    buffer_puts(out, "};\n");
}

static const char *without_header(const char *source) {
    while (text_starts_with(source, "// ") && strchr(source, '\n'))
        source = strchr(source, '\n') + 1;
    return source;
}

// In bytes. Only the kernel's header says.
static size_t dynamic_shared_of(const BucketCase *example) {
    Arena arena = {0};
    KernelFile file;
    bool is_read = kernel_file_parse(&arena, "", example->language, example->kernel, strlen(example->kernel),
                                     &file, &(Error){0});
    arena_free(&arena);
    return is_read ? file.launch.dynamic_shared : 0;
}

const char *reproducer_program(Arena *arena, const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    Buffer out = {0};
    buffer_printf(&out, "#include <stdio.h>\n#include <string.h>\n\n%s\nint main() {\n",
                  without_header(example->kernel));
    append_array(&out, "input", &example->input);
    append_array(&out, "expected", &example->expected);
    harness_append_main(&out, example->grid, example->block, dynamic_shared_of(example), example->texture);
    return buffer_take(&out, arena);
}

unsigned reproducer_hang_seconds(const Bucket *bucket) {
    if (bucket->row.kind != VERDICT_COMPILER_HANG && bucket->row.kind != VERDICT_KERNEL_HANG)
        return 0;
    double limit = bucket->example.time_limit > 0 ? bucket->example.time_limit : DEFAULT_HANG_SECONDS;
    return (unsigned)ceil(fmin(fmax(limit, LEAST_HANG_SECONDS), MOST_HANG_SECONDS));
}

static void define_words(Buffer *out, const char *name, const char *size, const WordList *words) {
    buffer_printf(out, "static const unsigned %s[%s] = {", name, size);
    for (size_t i = 0; i < MAX_OF(words->count, 1); i++)
        buffer_printf(out, "%s0x%08x,", i % WORDS_A_LINE ? " " : "\n    ",
                      words->count ? words->items[i] : 0);
    buffer_puts(out, "\n};\n");
}

const KernelFile *users_kernel_of(Arena *arena, const BucketCase *example) {
    KernelFile *file = ARENA_NEW(arena, KernelFile);
    return (!example->ir || !*example->ir) && example->recipe && !*example->recipe &&
                   kernel_file_parse(arena, "", example->language, example->kernel, strlen(example->kernel),
                                     file, &(Error){0})
               ? file
               : NULL;
}

static void define_launch(Arena *arena, Buffer *out, const Launch *launch) {
    static const char KINDS[] = {
        [ARG_BUFFER] = 'b', [ARG_SCALAR] = 's', [ARG_TEXTURE] = 't', [ARG_LOCAL] = 'l'};
    harness_define_text(out, "ENTRY", launch->entry);
    const char *rows = "";
    for (size_t i = 0; i < launch->arg_count; i++) {
        const LaunchArg *arg = &launch->args[i];
        size_t count = (arg->size + sizeof(uint32_t) - 1) / sizeof(uint32_t);
        WordList words = {ARENA_ARRAY(arena, uint32_t, count), arg->data ? count : 0, count};
        if (arg->data)
            memcpy(words.items, arg->data, arg->size);
        define_words(out, arena_format(arena, "ARGUMENT_%zu", i), arena_format(arena, "%zu", count), &words);
        rows = arena_format(arena, "%s    {'%c', ARGUMENT_%zu, %zu},\n", rows,
                            arg->is_output ? 'o' : KINDS[arg->kind], i, arg->size);
    }
    buffer_printf(out,
                  "// A buffer, an output buffer, a scalar, a texture or local memory.\n"
                  "static const struct { char kind; const void *bytes; size_t size; } ARGUMENTS[] = {\n%s};\n"
                  "#define ARGUMENT_COUNT %zu\n",
                  rows, launch->arg_count);
}

static void append_opening(Buffer *out, const Bucket *bucket) {
    const Harness *harness = harness_of(bucket);
    // The full stop keeps a title that ends in a backslash from swallowing the next line.
    buffer_puts(out, "// ");
    text_append_printable(out, bucket->row.title, false);
    buffer_printf(out,
                  ".\n//\n//     %s\n//\n"
                  "// Exit status: 1 if the bug shows, 0 if it does not, 3 if the test cannot run here.\n"
                  "// `./repro 'OPTIONS'` compiles the kernel with other options. In the environment:\n"
                  "%s//     REPRO_TIME_LIMIT  the seconds after which it counts as a hang\n"
                  "//     REPRO_NO_FORK     if set, all runs in one process, as a debugger likes\n%s\n%s\n",
                  harness->command, harness->environment, harness->includes, (const char *)TEMPLATE_INCLUDES);
}

static void append_case(Buffer *out, const Bucket *bucket, const Sighting *sighting) {
    const BucketCase *example = &bucket->example;
    harness_define_text(out, "SOURCE", example->kernel);
    buffer_putc(out, '\n');
    harness_define_text(out, "OPTIONS", leading_setup(bucket)->options);
    buffer_puts(out, "// Unless another is chosen, this copy of the compiler is tested where it exists.\n");
    harness_define_text(out, "LIBRARY", *sighting->library == '/' ? sighting->library : "");
    harness_define_text(out, "VERSION", example->setup.version);
    harness_of(bucket)->define_setup(out, sighting);
    buffer_printf(out, "enum { FAILS_TO_COMPILE = %d, HANG_SECONDS = %u, USES_TEXTURE = %d };\n",
                  verdict_is_of_compile(bucket->row.kind), reproducer_hang_seconds(bucket), example->texture);
    buffer_printf(out, "enum { IN_WORDS = %zu, OUT_WORDS = %zu, DYNAMIC_SHARED = %zu };\n",
                  MAX_OF(example->input.count, 1), MAX_OF(example->expected.count, 1),
                  dynamic_shared_of(example));
    const uint32_t *block = example->block, *grid = example->grid;
    buffer_printf(out, "static const unsigned BLOCK[3] = {%u, %u, %u}, GRID[3] = {%u, %u, %u};\n", block[0],
                  block[1], block[2], grid[0], grid[1], grid[2]);
    define_words(out, "INPUT", "IN_WORDS", &example->input);
    define_words(out, "EXPECTED", "OUT_WORDS", &example->expected);
    Arena arena = {0};
    const KernelFile *users = users_kernel_of(&arena, example);
    if (users)
        define_launch(&arena, out, &users->launch);
    arena_free(&arena);
    if (users && bucket->row.kind == VERDICT_WRONG_CODE && example->actual.count &&
        example->actual.count == example->expected.count &&
        memcmp(example->actual.items, example->expected.items, example->actual.count * sizeof(uint32_t)) == 0)
        buffer_puts(out, "#define PRINTS_WRONGLY\n");
}

static void append_script_opening(Buffer *out, const Bucket *bucket, const Sighting *sighting) {
    unsigned limit = reproducer_hang_seconds(bucket);
    buffer_puts(out, "#!/bin/sh\n# ");
    text_append_printable(out, bucket->row.title, false);
    buffer_printf(out,
                  ".\n# Exit status: 1 if the bug shows, 0 if it does not, 3 if the test cannot run here.\n\n"
                  "fails_to_compile=%d limit=%u ",
                  verdict_is_of_compile(bucket->row.kind), limit ? limit : SCRIPT_PATIENCE_SECONDS);
    harness_of(bucket)->define_setup(out, sighting);
}

static void append_extended_kernel(Buffer *out, const Bucket *bucket, const Sighting *sighting) {
    Arena arena = {0};
    const BucketCase *example = &bucket->example;
    buffer_puts(out, "// ");
    text_append_printable(out, bucket->row.title, false);
    buffer_puts(out, ".\n//\n//     ");
    text_append_printable(out, harness_command(&arena, sighting), false);
    buffer_printf(out, "\n\n#include <cstdio>\n%s\nint main() {\n", without_header(example->kernel));
    append_array(out, "input", &example->input);
    append_array(out, "expected", &example->expected);
    const uint32_t *block = example->block, *grid = example->grid;
    if (harness_for(sighting)->takes_launch)
        buffer_printf(
            out, "    const dim3 block(%u, %u, %u), grid(%u, %u, %u);\n    const bool has_texture = %s;\n",
            block[0], block[1], block[2], grid[0], grid[1], grid[2], example->texture ? "true" : "false");
    buffer_puts(out, (const char *)harness_for(sighting)->code);
    arena_free(&arena);
}

void reproducer_render(const Bucket *bucket, Buffer *out) {
    Sighting sighting = sighting_of(bucket);
    const Harness *harness = harness_for(&sighting);
    if (harness->extends_kernel) {
        append_extended_kernel(out, bucket, &sighting);
        return;
    }
    if (harness->includes) {
        append_opening(out, bucket);
        append_case(out, bucket, &sighting);
        buffer_printf(out, "\n// ---- The rest is the same for any kernel. ----\n\n%s",
                      (const char *)TEMPLATE_COMMON);
    } else {
        append_script_opening(out, bucket, &sighting);
    }
    buffer_printf(out, "\n%s", (const char *)harness->code);
}
