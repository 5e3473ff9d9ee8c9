// A user's reduced source as a bucket. It has no IR, so its results are those of `run`'s table.
#include "cli/compilers.h"
#include "cli/output.h"
#include "cli/reduce/reduction.h"
#include "exec/command_lines.h"
#include "triage/evidence.h"
#include "triage/export/finding.h"
#include "triage/sign/sign.h"
#include "util/clock.h"
#include "util/hash.h"

#include <inttypes.h>

static WordList words_of(Arena *arena, const void *bytes, size_t size) {
    size_t count = bytes ? (size + sizeof(uint32_t) - 1) / sizeof(uint32_t) : 0;
    WordList words = {ARENA_ARRAY(arena, uint32_t, count), count, count};
    if (count)
        memcpy(words.items, bytes, size);
    return words;
}

// With an answer in the file, runs disagree only in what they print.
static Verdict kind_of(const Row *row) {
    return row->verdict != VERDICT_DISAGREE ? row->verdict
           : row->is_guilty                 ? VERDICT_WRONG_CODE
                                            : VERDICT_PASS;
}

static const char *title_of(Arena *arena, const Row *row, const char *message, const char *pass) {
    static const char *const symptoms[VERDICT_COUNT] = {[VERDICT_DISAGREE] = "prints a wrong result",
                                                        [VERDICT_WRONG_CODE] = "gives a wrong result",
                                                        [VERDICT_COMPILER_CRASH] = "crashes",
                                                        [VERDICT_COMPILER_HANG] = "hangs",
                                                        [VERDICT_COMPILE_ERROR] = "rejects a valid kernel",
                                                        [VERDICT_KERNEL_CRASH] = "makes code that crashes",
                                                        [VERDICT_KERNEL_HANG] = "makes code that hangs"};
    return arena_format(arena, "%s: %s%s%s%s%s", row->stage ? row->stage->component : row->target->title,
                        symptoms[row->verdict], *pass ? " after " : "", pass, *message ? ": " : "", message);
}

static BucketCase case_of(const Reduction *reduction, const TrialSetup *setup, const Trial *trial,
                          const Row *reference) {
    Arena *arena = reduction->settings->arena;
    const KernelFile *file = &reduction->table->subject->file;
    const Launch *launch = &file->launch;
    size_t size = launch_output_size(launch);
    CommandLines lines = job_command_lines(arena, (Job[]){case_job(arena, &trial->of, setup->job)});
    BucketCase example = {
        .language = file->language,
        .kernel = file->source,
        .setup = evidence_setup(arena, setup, trial),
        .texture = file->is_standard && launch->arg_count > 2,
        .input = words_of(arena, file->is_standard ? launch->args->data : NULL, launch->args->size),
        .expected = words_of(arena, file->expected ? file->expected : arena_alloc(arena, size, 1), size),
        .actual = words_of(arena, reduction->failing->output, size),
        .log = *trial->detail ? arena_format(arena, "%s\n%s", trial->detail, trial->log) : trial->log,
        .ptx = trial->code,
        .compile_line = lines.compile,
        .run_line = lines.run,
        .library = setup->job.target->library,
        .icd = setup->job.target->runtime ? setup->job.target->runtime->library : "",
        .time_limit = trial->verdict == VERDICT_COMPILER_HANG ? trial->compile_seconds
                      : trial->verdict == VERDICT_KERNEL_HANG ? trial->run_seconds
                                                              : 0};
    memcpy(example.block, launch->block, sizeof example.block);
    memcpy(example.grid, launch->grid, sizeof example.grid);
    if (reduction->failing->verdict == VERDICT_DISAGREE)
        example.log = arena_format(arena, "The kernel prints:\n%s\nIt should print:\n%s", trial->printed,
                                   buffer_text(&table_printer(reduction->table)->result.printed));
    if (reference)
        LIST_PUSH(arena, &example.well_defined,
                  arena_format(arena, "The expected values are those of %s at the level %s.",
                               reference->target->name, reference->level->name));
    if (reduction->table->source_check->output)
        LIST_PUSH(
            arena, &example.well_defined,
            "With these inputs, a checked build by clang shows no race, bad access, uninitialised value, "
            "divergent barrier, overflow, bad shift or conversion, or broken rule of aliasing or restrict.");
    return example;
}

static void add_results(Arena *arena, const Table *table, const Trial *trial, Bucket *bucket) {
    LIST_EACH(row, &table->rows) {
        TrialSetup setup = {.job = {.target = row->target, .level = row->level}};
        if (!row->result.trouble)
            LIST_PUSH(arena, &bucket->results,
                      (SetupResult){evidence_setup(arena, &setup, trial), kind_of(row), .tested = true});
    }
}

static const char *behaviour_of(Arena *arena, const Guilt *guilt) {
    const char *text = *guilt->pass          ? arena_format(arena, "pass %s\n", guilt->pass)
                       : *guilt->first_level ? arena_format(arena, "level %s\n", guilt->first_level)
                                             : "";
    LIST_EACH(each, &guilt->switches)
        text = arena_format(arena, "%sswitch %s\n", text, *each);
    return text;
}

ExitStatus report_source(Reduction *reduction, const Subject *reduced, const Row *reference, Bucket *bucket) {
    Arena *arena = reduction->settings->arena;
    const Row *before = reduction->failing, *row = NULL;
    Table *table = reduction_tabulate(reduction, reduced);
    LIST_EACH(each, &table->rows)
        if (strcmp(each->target->name, before->target->name) == 0 &&
            strcmp(each->level->name, before->level->name) == 0)
            row = each;
    if (compilers_was_interrupted())
        return STATUS_CANNOT_TEST;
    if (!row || row->verdict != before->verdict)
        return output_fail(STATUS_CANNOT_TEST, "the reduced kernel's failure did not repeat");
    reduction->table = table;
    reduction->failing = row;

    Runner runner = {
        .setup = {table->pool, {.target = row->target, .level = row->level, .options = table->options}}};
    Trial trial = runner_run_case(&runner, arena, runner.setup.job, &table->test);
    const Guilt *guilt = &reduction->guilt;
    reduction->guilt = guilt_find(&runner, arena, &trial, row->stage);
    const char *message = failure_message(arena, &trial);
    *bucket = (Bucket){.row = {.kind = kind_of(row),
                               .title = title_of(arena, row, message, guilt->pass),
                               .compiler = row->target->compiler,
                               .stage = stage_name(row->stage),
                               .pass = guilt->pass,
                               .reduced = true,
                               .interpreted = row->result.interpreted,
                               .lines = (uint32_t)lines_of_code(reduced->file.source)},
                       .key = arena_format(arena, "%s/%s/%s" SOURCE_KEY_MARK "%016" PRIx64,
                                           row->target->compiler, stage_name(row->stage),
                                           verdict_name(row->verdict), hash_text(0, reduced->file.source)),
                       .behaviour = behaviour_of(arena, guilt),
                       .pass_change = guilt->change,
                       .reduce_seconds = clock_monotonic() - reduction->began,
                       .example = case_of(reduction, &runner.setup, &trial, reference)};
    add_results(arena, table, &trial, bucket);
    return STATUS_CLEAN;
}
