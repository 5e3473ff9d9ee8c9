#include "triage/export/results.h"

#include "triage/export/markdown.h"
#include "triage/export/reproducer.h"
#include "util/text.h"

static const char *verdict_phrase(Verdict verdict) {
    static const char *const PHRASES[VERDICT_COUNT] = {
        [VERDICT_PASS] = "passes",
        [VERDICT_WRONG_CODE] = "wrong values",
        [VERDICT_COMPILER_CRASH] = "compiler crashes",
        [VERDICT_COMPILER_HANG] = "compiler hangs",
        [VERDICT_COMPILE_ERROR] = "compile error",
        [VERDICT_KERNEL_CRASH] = "kernel faults",
        [VERDICT_KERNEL_HANG] = "kernel hangs",
    };
    return PHRASES[verdict] ? PHRASES[verdict] : verdict_name(verdict);
}

const char *results_options_of(const Bucket *bucket, const char *level) {
    LIST_EACH(result, &bucket->results)
        if (result->tested && strcmp(result->setup.target, bucket->example.setup.target) == 0 &&
            strcmp(result->setup.level, level) == 0)
            return result->setup.options;
    return NULL;
}

// The cells before the options.
static const char *row_of(Arena *arena, const Bucket *bucket, const SetupResult *result) {
    Sighting sighting = sighting_of(bucket);
    const Setup *setup = &result->setup;
    Buffer row = {0};
    buffer_puts(&row, "| ");
    markdown_text(&row, harness_compiler_label(arena, setup->target, setup->version));
    // A command's options do not name its architecture.
    const char *arch =
        text_starts_with(setup->target, "cmd:") ? harness_command_arch(arena, setup->target) : "";
    buffer_puts(&row, *arch ? ", for " : "");
    markdown_text(&row, arch);
    buffer_puts(&row, " | ");
    markdown_text(&row, setup->device);
    if (result_only_compiled(bucket, result))
        buffer_puts(&row, " | compiles; not run | ");
    else if (result->verdict == VERDICT_PASS && harness_stops_short(&sighting, setup->target))
        buffer_puts(&row, " | the " STAGE_CODE_TITLE " is right; machine code not run | ");
    else
        buffer_printf(&row, result->verdict == VERDICT_PASS ? " | %s | " : " | **%s** | ",
                      verdict_phrase(result->verdict));
    return buffer_take(&row, arena);
}

void results_render(Arena *arena, const Bucket *bucket, Buffer *out) {
    const SetupResultList *results = &bucket->results;
    const char **rows = ARENA_ARRAY(arena, const char *, results->count);
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].tested && results->items[i].verdict != VERDICT_UNSUPPORTED)
            rows[i] = row_of(arena, bucket, &results->items[i]);
    buffer_puts(out, "## What passes and what fails\n\n| Compiler | Device | Result | With each of these "
                     "options |\n|---|---|---|---|\n");
    for (size_t i = 0; i < results->count; i++) {
        const char *row = rows[i];
        for (size_t j = i; row && j < results->count; j++) {
            if (!rows[j] || strcmp(rows[j], row) != 0)
                continue;
            const char *options = results->items[j].setup.options;
            buffer_puts(out, j == i ? row : ", ");
            (*options ? markdown_code : markdown_text)(out, *options ? options : "none");
            rows[j] = NULL;
        }
        buffer_puts(out, row ? " |\n" : "");
    }
    buffer_putc(out, '\n');
}
