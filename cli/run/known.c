#include "cli/run/known.h"

#include "cli/data_folder.h"
#include "triage/export/finding.h"

bool known_bugs_read(const Settings *settings, BucketList *known, Error *error) {
    const char *shipped;
    if (!settings->known.count && data_folder_find(settings->arena, "findings", &shipped, NULL))
        return export_read(settings->arena, shipped, known, error);
    LIST_EACH(folder, &settings->known)
        if (!export_read(settings->arena, *folder, known, error))
            return false;
    return true;
}

// A failure that shows at once, then one that users get with no options, then a compiler that starts quickly.
static double rank(const Row *row) {
    bool hangs = verdict_is_hang(row->verdict);
    return 4 * !hangs + 2 * row->level->is_default + 1 / (1 + row->target->quick_seconds);
}

const Row *table_proved_failure(const Table *table) {
    const Row *best = NULL;
    LIST_EACH(row, &table->rows)
        if (row->is_guilty && (!best || rank(row) > rank(best)))
            best = row;
    return best;
}

StringList table_known_bugs(const Table *table, const Row *failing, Guilt *guilt, const BucketList *known) {
    Arena *arena = table->arena;
    Passes passes = {0};
    LIST_EACH(row, &table->rows)
        if (row->verdict == VERDICT_PASS && strcmp(row->target->compiler, failing->target->compiler) == 0)
            LIST_PUSH(arena, &passes, (Job){.target = row->target, .level = row->level});
    Runner runner = {
        .setup = {table->pool,
                  {.target = failing->target, .level = failing->level, .options = table->options}}};
    Job job = case_job(arena, &table->test, runner.setup.job);
    Case test = table->test;
    // With no answer in the file, the checker's is the one that the row is proved to miss.
    if (failing->verdict == VERDICT_DISAGREE)
        test = subject_case(subject_with_answer(arena, table->subject, table->source_check->output));
    JobResult whole = failing->result;
    whole.output =
        (Buffer){(char *)failing->output, failing->output ? launch_output_size(&test.launch) : 0, 0};
    Trial failure = trial_of_result(arena, &test, &job, &whole);
    return recognise(arena, &runner, &failure, failing->stage, guilt, &passes, known);
}
