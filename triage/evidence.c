#include "triage/evidence.h"

#include "exec/backend/options.h"
#include "exec/command_lines.h"
#include "gen/print/print.h"
#include "gen/text/text.h"
#include "triage/definedness.h"

// Naming the words of a kernel that is not yet reduced would only fill the database.
enum { MOST_NAMED_WORDS = 512 };

static const char *join(Arena *arena, const char *first, const char *second) {
    return arena_format(arena, "%s%s%s", first, *first && *second ? " " : "", second);
}

Setup evidence_setup(Arena *arena, const TrialSetup *setup, const Trial *trial) {
    const Target *target = setup->job.target;
    return (Setup){.target = target->name,
                   .version = target->version,
                   .device = target->device,
                   .driver = target->driver,
                   .platform = target->platform,
                   .level = setup->job.level->name,
                   .options = join(arena, setup->job.level->options, trial->options ? trial->options : "")};
}

static WordList copy_words(Arena *arena, const uint32_t *words, size_t count) {
    if (!words)
        return (WordList){0};
    return (WordList){arena_copy(arena, words, count, sizeof *words), count, count};
}

static BucketCase evidence_case(Arena *arena, const TrialSetup *setup, const Trial *trial,
                                const char *recipe) {
    const Kernel *kernel = trial->of.kernel;
    Language language = setup->job.target->language;
    Evaluation evaluation = evaluate(arena, kernel, NULL);
    Buffer ir = {0};
    ir_write(&ir, kernel);
    BucketCase example = {
        .recipe = recipe,
        .ir = arena_strdup(arena, buffer_text(&ir)),
        .language = language,
        .kernel = trial->of.source,
        .setup = evidence_setup(arena, setup, trial),
        .input = copy_words(arena, kernel->input, (size_t)var_rows(kernel->in) * var_columns(kernel->in)),
        .expected = copy_words(arena, trial->of.expected, trial->of.word_count),
        .actual = copy_words(arena, trial->actual, trial->of.word_count),
        .log = *trial->detail ? arena_format(arena, "%s\n%s", trial->detail, trial->log) : trial->log,
        .ptx = trial->code,
        .punning = evaluation_tier(&evaluation, language),
        .well_defined = definedness_of_kernel(arena, kernel, &evaluation, language),
        .library = setup->job.target->library,
        .icd = setup->job.target->runtime ? setup->job.target->runtime->library : "",
    };
    buffer_free(&ir);
    Job job = setup->job;
    job.options = trial->options ? trial->options : "";
    job.launch = &trial->of.launch;
    CommandLines lines = job_command_lines(arena, &job);
    example.compile_line = lines.compile;
    example.run_line = lines.run;
    memcpy(example.block, kernel->block, sizeof example.block);
    memcpy(example.grid, kernel->grid, sizeof example.grid);
    for (size_t i = 0; i < trial->of.launch.arg_count; i++)
        example.texture |= trial->of.launch.args[i].kind == ARG_TEXTURE;
    for (size_t i = 0; trial->of.word_count <= MOST_NAMED_WORDS && i < trial->of.word_count; i++)
        LIST_PUSH(arena, &example.names, print_output_name(arena, kernel, i));
    return example;
}

Bucket evidence_bucket(Arena *arena, const TrialSetup *setup, const Trial *trial, const char *recipe) {
    const Target *target = setup->job.target;
    return (Bucket){.row = {.kind = trial->verdict,
                            .compiler = target->compiler,
                            .stage = "unknown",
                            .state = STATE_NEW,
                            .interpreted = trial->interpreted,
                            .lines = print_kernel(arena, trial->of.kernel, target->language).body_lines},
                    .example = evidence_case(arena, setup, trial, recipe)};
}

Kernel *evidence_read_kernel(Arena *arena, const char *name, const char *ir, Evaluation *evaluation,
                             Error *error) {
    Kernel *kernel = ir_parse(arena, name, ir, strlen(ir), error);
    if (!kernel)
        return NULL;
    *evaluation = evaluate(arena, kernel, NULL);
    if (evaluation->fault == FAULT_NONE)
        return kernel;
    error_set(error, "%s: the kernel is not well defined: %s", name, fault_description(evaluation->fault));
    return NULL;
}

static bool has_word(Arena *arena, const char *words, const char *word) {
    return strstr(arena_format(arena, " %s ", words), arena_format(arena, " %s ", word));
}

const char *evidence_user_options(Arena *arena, const Compilers *compilers, const Setup *setup,
                                  const Kernel *kernel, Language language) {
    const char *own = compilers->options ? compilers->options : "";
    const char *implied = join(arena, own, print_kernel(arena, kernel, language).options);
    for (size_t i = 0; i < compilers->targets->count; i++) {
        const Level *level = target_find_level(&compilers->targets->items[i], setup->level);
        if (level)
            implied = join(arena, implied, level->options);
    }
    const char *options = "";
    char *rest = NULL;
    for (char *word = strtok_r(arena_strdup(arena, setup->options), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        if (!has_word(arena, implied, word) && !option_is_arch(word))
            options = join(arena, options, word);
    }
    return join(arena, options, own);
}
