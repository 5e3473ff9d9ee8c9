// report.md, in the order that a compiler engineer reads: what goes wrong, the kernel, the values, where in
// the compiler, how to see it and avoid it, and why it is not the kernel's fault. Notes are the user's own,
// and are left out.
#include "triage/export/report.h"

#include "triage/export/finding.h"
#include "triage/export/markdown.h"
#include "triage/export/reproducer.h"
#include "triage/export/results.h"
#include "util/text.h"

#include <unistd.h>

enum { MOST_WORDS_SHOWN = 16, MOST_LOG_BYTES = 6000, MOST_CODE_BYTES = 8000 };

static const char *const SYMPTOMS[VERDICT_COUNT] = {
    [VERDICT_WRONG_CODE] = "The kernel below compiles, but computes wrong values.",
    [VERDICT_COMPILER_CRASH] = "The compiler crashes on the kernel below.",
    [VERDICT_COMPILER_HANG] = "The compiler does not finish compiling the kernel below.",
    [VERDICT_COMPILE_ERROR] = "The compiler rejects the kernel below, which is valid.",
    [VERDICT_KERNEL_CRASH] = "The kernel below compiles, but faults when it runs.",
    [VERDICT_KERNEL_HANG] = "The kernel below compiles, but never ends, though its source does.",
};

// Stored text may be absent.
static bool has(const char *text) {
    return text && *text;
}

// Then the line that runs the kernel compiles it a second time.
static bool runs_spirv(const Bucket *bucket) {
    return strstr(sighting_of(bucket).run_line, SPIRV_RUNNER);
}

static void append_summary(Buffer *out, const Bucket *bucket) {
    const BucketRow *row = &bucket->row;
    buffer_puts(out, "# ");
    markdown_text(out, row->title);
    buffer_printf(out, "\n\n%s", SYMPTOMS[row->kind] ? SYMPTOMS[row->kind] : "The kernel below fails.");
    if (runs_spirv(bucket))
        buffer_puts(
            out,
            " It is compiled in two steps: a front end makes SPIR-V, and an OpenCL runtime builds that.");
    if (reproducer_hang_seconds(bucket) && bucket->example.time_limit > 0)
        buffer_printf(out, " It was stopped after %.3g s.", bucket->example.time_limit);
    if (row->interpreted && !verdict_is_of_compile(row->kind))
        buffer_puts(out, harness_of(bucket)->interpreted);
    if (row->suspect)
        buffer_puts(out, " **No other level or version passes, so the interpreter may be at fault: run the "
                         "reproducer before reporting this.**");
    // Only a campaign that has rerun the kernel gives such a key. Anyone may set the state.
    if (row->state == STATE_FLAKY)
        buffer_puts(out, text_starts_with(bucket->key, FLAKY_KEY " ")
                             ? " **The failure did not repeat on every run.**"
                             : " **It is marked as flaky.**");
    if (row->state == STATE_DUPLICATE)
        buffer_printf(out, " **It is the same bug as %s: report that one.**", row->duplicate_of.text);
    if (has(bucket->example.plain_source)) {
        buffer_putc(out, ' ');
        markdown_sentence(out, bucket->example.plain_source);
    }
    if (!row->reduced)
        buffer_puts(out, " The kernel has not been reduced.");
    buffer_puts(out, "\n\n");
}

static void append_fact(Buffer *out, const char *name, const char *value,
                        void (*append)(Buffer *, const char *)) {
    if (!has(value))
        return;
    buffer_printf(out, "| %s | ", name);
    append(out, value);
    buffer_puts(out, " |\n");
}

static void append_facts(Arena *arena, Buffer *out, const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    const Setup *setup = leading_setup(bucket);
    buffer_puts(out, "| Compiler | ");
    markdown_text(out, harness_compiler_label(arena, setup->target, setup->version));
    buffer_printf(out, " (%s) |\n|---|---|\n", language_words(example->language)->title);
    append_fact(out, "Built on LLVM", example->llvm, markdown_text);
    append_fact(out, "Component", harness_component(bucket->row.stage), markdown_text);
    append_fact(out, "First failing pass", bucket->row.pass, markdown_text);
    append_fact(out, "Device", setup->device, markdown_text);
    append_fact(out, "Driver", setup->driver, markdown_text);
    append_fact(out, "Options", *setup->options ? setup->options : "none",
                *setup->options ? markdown_code : markdown_text);
    if (has(example->offline))
        append_fact(out, example->offline_fails ? "Also fails with" : "Does not fail with", example->offline,
                    markdown_text);
    append_fact(out, "Oldest version seen to fail", bucket->first_bad, markdown_text);
    append_fact(out, "First version seen fixed", bucket->first_fixed, markdown_text);
    append_fact(out, "Reported at", bucket->row.link, markdown_code);
    buffer_putc(out, '\n');
}

static void append_extent(Buffer *out, const uint32_t extent[3], const char *unit) {
    int count = extent[2] > 1 ? 3 : extent[1] > 1 ? 2 : 1;
    for (int i = 0; i < count; i++)
        buffer_printf(out, "%s%u", i ? " x " : "", extent[i]);
    buffer_printf(out, " %s%s", unit, count > 1 || extent[0] > 1 ? "s" : "");
}

static void append_kernel(Arena *arena, Buffer *out, const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    const LanguageWords *words = language_words(example->language);
    buffer_puts(out, "## Kernel\n\n");
    markdown_block(out, words->fence, kernel_to_send(arena, bucket));
    buffer_puts(out, "It is launched as ");
    append_extent(out, example->grid, words->group);
    buffer_puts(out, " of ");
    append_extent(out, example->block, words->thread);
    const KernelFile *users = users_kernel_of(arena, example);
    buffer_puts(out, users && !users->is_standard
                         ? ". The `// arg:` comments give its parameters, and a buffer with no values starts "
                           "as zeros. Below, `out` is the 32-bit words of all of its outputs, in order."
                         : ". `in` holds the hex words of the `// in:` comment, and `out` starts as zeros.");
    if (example->texture)
        buffer_printf(out, " The third parameter is %s over the same input words.", words->texture);
    size_t count = example->fault_lines.count;
    if (count)
        buffer_printf(out, " The operations at fault are on line%s ", count > 1 ? "s" : "");
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%u%s", example->fault_lines.items[i],
                      i + 1 == count   ? "."
                      : i + 2 == count ? " and "
                                       : ", ");
    buffer_puts(out, "\n\n");
    if (has(example->plain_change)) {
        buffer_puts(out, "In plain source, it fails too:\n\n");
        markdown_block(out, "diff", example->plain_change);
    }
}

static void append_word(Buffer *out, const BucketCase *example, size_t index, uint32_t word) {
    union {
        uint32_t bits;
        float value;
    } single = {word};
    buffer_printf(out, " | `0x%08x`", word);
    LIST_EACH(each, &example->float_words)
        if (*each == index)
            buffer_printf(out, " = %.9g", single.value);
}

static void append_values(Arena *arena, Buffer *out, const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    size_t count = MIN_OF(example->expected.count, example->actual.count), wrong = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t expected = example->expected.items[i], actual = example->actual.items[i];
        if (expected == actual || ++wrong > MOST_WORDS_SHOWN)
            continue;
        if (wrong == 1)
            buffer_puts(out,
                        "## Expected and actual values\n\n| Word | Expected | Actual | Differing bits |\n"
                        "|---|---|---|---|\n");
        buffer_printf(out, "| `out[%zu]` ", i);
        if (i < example->names.count && strstr(example->names.items[i], ", column "))
            markdown_text(
                out, arena_strndup(arena, example->names.items[i], strcspn(example->names.items[i], ",")));
        else if (i < example->names.count)
            markdown_text(out, example->names.items[i]);
        append_word(out, example, i, expected);
        append_word(out, example, i, actual);
        buffer_printf(out, " | `0x%08x` |\n", expected ^ actual);
    }
    if (!wrong)
        return;
    buffer_printf(out, "\nWrong words: %zu of %zu%s.", wrong, count,
                  wrong > MOST_WORDS_SHOWN ? "; the table has the first few" : "");
    if (strcmp(leading_setup(bucket)->options, example->setup.options) != 0) {
        buffer_puts(out, " These were recorded with ");
        markdown_code(out, example->setup.options);
        buffer_putc(out, '.');
    }
    buffer_puts(out, "\n\n");
}

// The end of a log says most.
static void append_log(Buffer *out, const char *log) {
    size_t length = strlen(log);
    if (strspn(log, " \n") == length)
        return;
    buffer_puts(out, "## Compiler output\n\n");
    if (length > MOST_LOG_BYTES) {
        buffer_puts(out, "This is the end of it; `finding.json` has all.\n\n");
        log += length - MOST_LOG_BYTES;
        const char *line_end = strchr(log, '\n');
        log = line_end && line_end[1] ? line_end + 1 : log;
    }
    markdown_block(out, "text", log);
}

// The rest of each line of the experiments that starts with the word.
static StringList experiments(Arena *arena, const Bucket *bucket, const char *word) {
    StringList lines = text_split(arena, has(bucket->behaviour) ? bucket->behaviour : "", "\n"), found = {0};
    LIST_EACH(line, &lines)
        if (text_starts_with(*line, word))
            LIST_PUSH(arena, &found, *line + strlen(word));
    return found;
}

static void append_section(Buffer *out, const char *title, Buffer *body) {
    if (body->length)
        buffer_printf(out, "## %s\n\n%s", title, body->data);
    buffer_free(body);
}

static void append_cause(Arena *arena, Buffer *out, const Bucket *bucket) {
    Buffer body = {0};
    if (has(bucket->row.pass) &&
        strstr(bucket->example.log, arena_format(arena, "# After %s", bucket->row.pass))) {
        buffer_puts(&body, "The machine verifier first refuses the code after ");
        markdown_code(&body, bucket->row.pass);
        buffer_puts(&body, ".\n\n");
    } else if (has(bucket->row.pass)) {
        buffer_puts(&body, "With `-opt-bisect-limit`, the kernel passes until ");
        markdown_code(&body, bucket->row.pass);
        buffer_printf(&body, " has run. That pass may only expose a later one's bug.%s\n\n",
                      has(bucket->pass_change) ? " With it, the code changes so:" : "");
    }
    if (has(bucket->pass_change))
        markdown_block(&body, "diff", bucket->pass_change);
    StringList levels = experiments(arena, bucket, "level ");
    const char *options = levels.count ? results_options_of(bucket, levels.items[0]) : NULL;
    if (options) {
        buffer_puts(&body, "The lowest optimisation level that fails is ");
        (*options ? markdown_code : markdown_text)(&body, *options ? options : "the default");
        buffer_puts(&body, ".\n\n");
    }
    if (has(bucket->example.comparison)) {
        buffer_puts(&body, "The failing code is on the left. `>` marks the instructions that only one side "
                           "has, bar those that any kernel needs, so "
                           "the fault is likely among those on the left.\n\n");
        markdown_block(&body, "text", bucket->example.comparison);
    }
    append_section(out, "Where it goes wrong", &body);
}

static void append_workaround(Arena *arena, Buffer *out, const Bucket *bucket) {
    Buffer body = {0};
    if (has(bucket->example.workaround)) {
        markdown_sentence(&body, bucket->example.workaround);
        buffer_puts(&body, "\n\n");
    }
    if (has(bucket->example.workaround_change))
        markdown_block(&body, "diff", bucket->example.workaround_change);
    StringList switches = experiments(arena, bucket, "switch ");
    LIST_EACH(each, &switches) {
        buffer_puts(&body, "It passes with ");
        markdown_code(&body, *each);
        buffer_puts(&body, **each == '-' ? ".\n\n" : " in the environment.\n\n");
    }
    append_section(out, "Workaround", &body);
}

static void append_argument(Buffer *out, const char *flag, const char *value) {
    if (!has(value))
        return;
    buffer_printf(out, " %s ", flag);
    text_append_shell_word(out, value);
}

void report_run_command(const Bucket *bucket, Buffer *out) {
    Sighting sighting = sighting_of(bucket);
    const Harness *harness = harness_for(&sighting);
    const Setup *setup = leading_setup(bucket);
    buffer_printf(out, "lanesmith run %s", kernel_file_of(bucket));
    append_argument(out, harness->flag, sighting.library);
    append_argument(out, "--icd", bucket->example.icd);
    append_argument(out, "--target", setup->target);
    // But for a command, the kernel file holds the level's options.
    append_argument(out, "--level", harness->includes ? "default" : setup->level);
    if (harness->includes)
        return;
    Arena arena = {0};
    append_argument(out, "--arch", harness_command_arch(&arena, setup->target));
    append_argument(out, "--options", setup->options);
    arena_free(&arena);
}

// A library that scripts/compilers has installed may load only with the variables of its prefix.
static void append_wrapper(Arena *arena, Buffer *line, const char *library) {
    char *prefix = arena_strdup(arena, library);
    for (char *slash; (slash = strrchr(prefix, '/'));) {
        *slash = '\0';
        if (access(arena_format(arena, "%s/lanesmith.env", prefix), F_OK) == 0) {
            buffer_puts(line, "lanesmith-compilers with ");
            text_append_shell_word(line, basename(prefix));
            buffer_puts(line, " env ");
            return;
        }
    }
}

// The commands that name the very compiler that failed.
static void append_local_steps(Arena *arena, Buffer *out, const Bucket *bucket) {
    Sighting sighting = sighting_of(bucket);
    const Harness *harness = harness_for(&sighting);
    Buffer lines = {0};
    bool has_icd = has(bucket->example.icd);
    const char *library = has_icd ? bucket->example.icd : sighting.library;
    if (*library && (has_icd || harness->variable)) {
        append_wrapper(arena, &lines, library);
        buffer_printf(&lines, "%s=", has_icd ? "OCL_ICD_VENDORS" : harness->variable);
        text_append_shell_word(&lines, library);
        buffer_printf(&lines, " %s\n", has_icd ? harness->command : "./repro");
    }
    report_run_command(bucket, &lines);
    if (*sighting.library)
        buffer_puts(out, "On the machine that found it, with that copy of the compiler:\n\n");
    else
        buffer_printf(out, "With Lanesmith, where `%s PATH` selects a compiler that it does not find:\n\n",
                      harness->flag);
    markdown_block(out, "sh", buffer_take(&lines, arena));
    if (runs_spirv(bucket) && !has_icd)
        buffer_puts(out, "Add `--icd FILE` if Lanesmith does not find that OpenCL runtime by itself.\n\n");
}

static void append_offline_steps(Arena *arena, Buffer *out, const Bucket *bucket) {
    bool is_run = !verdict_is_of_compile(bucket->row.kind);
    Buffer line = {0};
    buffer_puts(&line, "nvcc");
    StringList options = text_split(arena, leading_setup(bucket)->options, " ");
    LIST_EACH(option, &options) {
        buffer_putc(&line, ' ');
        text_append_shell_word(&line, *option);
    }
    buffer_puts(&line, is_run ? " -o bug bug.cu && ./bug" : " -cubin kernel.cu");
    buffer_puts(out, "## With nvcc alone\n\n");
    markdown_text(out, bucket->example.offline);
    buffer_puts(out, is_run ? " gets the kernel wrong too, in this program, `bug.cu`:\n\n"
                            : " fails on it too:\n\n");
    if (is_run)
        markdown_block(out, "cuda", reproducer_program(arena, bucket));
    markdown_block(out, "sh", buffer_take(&line, arena));
}

static void append_assembler_steps(Arena *arena, Buffer *out, const Bucket *bucket) {
    Buffer lines = {0};
    buffer_puts(&lines, "ptxas");
    StringList options = harness_assembler_options(arena, leading_setup(bucket)->options);
    LIST_EACH(option, &options) {
        buffer_putc(&lines, ' ');
        text_append_shell_word(&lines, *option);
    }
    buffer_printf(&lines, " %s -o kernel.cubin", kernel_file_of(bucket));
    bool is_run = !verdict_is_of_compile(bucket->row.kind);
    buffer_printf(out, "## With ptxas alone\n\nThe version that failed is the one inside NVRTC.%s\n\n",
                  is_run ? " The reproducer below, once built, runs the cubin of any other:" : "");
    buffer_puts(&lines, is_run ? "\nREPRO_CUBIN=kernel.cubin ./repro" : "");
    markdown_block(out, "sh", buffer_take(&lines, arena));
}

static void append_steps(Arena *arena, Buffer *out, const Bucket *bucket, bool is_bare) {
    Sighting sighting = sighting_of(bucket);
    const Harness *harness = harness_for(&sighting);
    buffer_puts(out, "## To reproduce\n\n");
    if (*sighting.compile_line && !harness->extends_kernel) {
        Buffer lines = {0};
        buffer_printf(&lines, "%s\n%s", sighting.compile_line,
                      verdict_is_of_compile(sighting.kind) && !runs_spirv(bucket) ? "" : sighting.run_line);
        markdown_block(out, "sh", lines.data);
        buffer_free(&lines);
    }
    if (is_bare)
        buffer_printf(
            out,
            "`%s` is not kept here. From this folder, this writes it, and a report to send with it:\n\n"
            "    lanesmith export --from . --out ~/to-send && cd ~/to-send/%s\n\nThen:\n\n",
            harness->file, bucket->row.id.text);
    markdown_block(out, "sh", harness_command(arena, &sighting));
    if (harness->extends_kernel) {
        buffer_printf(out, "`%s` is the kernel, with a `main` that has its inputs and checks its values. ",
                      harness->file);
        harness->advise(out, &sighting);
        buffer_puts(out, "\n\n");
        return;
    }
    buffer_printf(out,
                  "`%s` %s. It exits with 1 if the bug shows, 0 if it does not, and 3 if it cannot run. %s",
                  harness->file,
                  harness->includes ? "holds the kernel, its inputs and the expected values"
                                    : "runs the command line on the kernel beside it, and checks the outcome",
                  harness->includes ? "`./repro 'OPTIONS'` tries other compiler options. " : "");
    harness->advise(out, &sighting);
    if (reproducer_hang_seconds(bucket))
        buffer_printf(out, " It waits for %u s, or for `REPRO_TIME_LIMIT` seconds.",
                      reproducer_hang_seconds(bucket));
    buffer_puts(out, "\n\n");
}

static void append_definedness(Arena *arena, Buffer *out, const BucketCase *example) {
    buffer_puts(out, "## Why the kernel is well defined\n\n");
    if (!users_kernel_of(arena, example))
        buffer_puts(
            out,
            "The expected values come from a reference evaluator that ran every thread on these inputs, not "
            "from another compiler.\n\n");
    LIST_EACH(fact, &example->well_defined) {
        // Version 0.1.0 stored this of every kernel, though a conversion may saturate or wrap.
        if (strstr(*fact, "or conversion is out of range"))
            continue;
        buffer_puts(out, "- ");
        markdown_sentence(out, *fact);
        buffer_putc(out, '\n');
    }
    buffer_putc(out, '\n');
}

static void append_code(Buffer *out, const char *code) {
    if (!*code)
        return;
    buffer_puts(out, "## " STAGE_CODE_TITLE "\n\n");
    if (strlen(code) > MOST_CODE_BYTES)
        buffer_puts(out, "It is in `" STAGE_CODE_FILE "`.\n\n");
    else
        markdown_block(out, "text", code);
}

void report_render(const Bucket *bucket, bool is_bare, Buffer *out) {
    Arena arena = {0};
    append_summary(out, bucket);
    append_facts(&arena, out, bucket);
    append_kernel(&arena, out, bucket);
    append_values(&arena, out, bucket);
    append_log(out, bucket->example.log);
    append_cause(&arena, out, bucket);
    append_workaround(&arena, out, bucket);
    if (finding_is_of_code(bucket) && harness_of(bucket)->includes)
        append_assembler_steps(&arena, out, bucket);
    else if (bucket->example.offline_fails)
        append_offline_steps(&arena, out, bucket);
    append_steps(&arena, out, bucket, is_bare);
    append_local_steps(&arena, out, bucket);
    results_render(&arena, bucket, out);
    append_definedness(&arena, out, &bucket->example);
    if (!finding_is_of_code(bucket))
        append_code(out, bucket->example.ptx);
    buffer_printf(out, "Found by Lanesmith " LANESMITH_VERSION " as %s.\n", bucket->row.id.text);
    arena_free(&arena);
}
