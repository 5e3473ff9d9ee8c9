#include "cli/command.h"
#include "cli/output.h"
#include "cli/run/known.h"
#include "exec/backend/posted.h"
#include "exec/parallel.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Arena arena;
    Table table;
} Finished;

// Files are tried side by side, and reported in the order given.
typedef struct {
    const Settings *settings;
    const SubjectList *subjects;
    TargetSet targets;
    Pool *pool;
    BucketList known;
    pthread_mutex_t lock; // of all below
    Finished **finished;  // by subject, until it is reported
    size_t reported;
    json_t *json; // NULL for a table
    bool has_printed, file_was_tested;
    bool any_failed, any_misused, any_untested;
    bool any_compiler_failed; // on a kernel that is not known to be undefined
} Files;

// Takes out the rows that only compiled, of which no conclusion on results may speak. Returns whether there
// were any.
static bool report_compiled(Files *files, Table *table) {
    static const char remark[] = "It compiles. The target runs nothing, so the results were not checked.";
    bool any = false;
    for (size_t i = 0; i < table->rows.count;) {
        Row *row = &table->rows.items[i];
        if (!row->target->only_compiles || row->observed != VERDICT_PASS) {
            i++;
            continue;
        }
        row->verdict = VERDICT_PASS;
        if (files->json) {
            table_append_json(&(Table){.arena = table->arena,
                                       .subject = table->subject,
                                       .rows = {row, 1, 1},
                                       .blame = table->blame,
                                       .undefined = table->undefined,
                                       .undefined_by = table->undefined_by,
                                       .mistake = table->mistake},
                              files->json);
            json_t *json = json_array_get(files->json, json_array_size(files->json) - 1);
            REQUIRE(json_object_update_new(
                        json, json_pack("{s:s, s:[s]}", "evidence", "none", "conclusion", remark)) == 0);
        } else {
            printf("%s on %s (%s): %s\n", text_printable(table->arena, table->subject->path),
                   row->target->name, row->level->name, remark);
        }
        result_free(&row->result);
        LIST_REMOVE(&table->rows, i, 1);
        files->has_printed = any = true;
    }
    return any;
}

// Returns whether anything was tested.
static bool report_table(Files *files, Table *table) {
    bool tested = report_compiled(files, table);
    if (files->json) {
        table_append_json(table, files->json);
    } else if (table->rows.count) {
        printf("%s", files->has_printed ? "\n" : "");
        table_print(table);
        files->has_printed = true;
        (void)fflush(stdout); // main reports a failure
    }
    const char *misuse = NULL;
    LIST_EACH(row, &table->rows) {
        tested |= row_tested(row);
        files->any_failed |= row_failed(row);
        files->any_compiler_failed |=
            row_failed(row) && row->verdict != VERDICT_UNDEFINED && !row_is_our_fault(row);
        misuse = row->result.misuse ? row->result.detail : misuse;
    }
    files->any_untested |= table_lost_runs(table) || table->left_out;
    if (misuse && !tested) {
        output_note("%s: %s", table->subject->path, misuse);
        files->any_misused = true;
    }
    return tested || misuse;
}

static const char *what_is_missing(Arena *arena, const Files *files, const Subject *subject) {
    bool has_nvcc = false;
    for (size_t i = 0; i < files->targets.count; i++)
        has_nvcc |= posted_target(arena, &files->targets.items[i], NULL) != NULL;
    if (subject->form == FORM_PROGRAM && !has_nvcc)
        return ": a whole program needs nvcc on PATH, or --compiler nvcc beside --nvrtc; any --target must "
               "include cmd:nvcc";
    StringList titles = {0};
    LIST_EACH(other, files->subjects) {
        if (other->path != subject->path)
            continue;
        LIST_EACH(target, &files->targets)
            if (target->language == other->file.language)
                return "";
        LIST_PUSH(arena, &titles, language_facts(other->file.language)->title);
    }
    return arena_format(arena, ": there is no target for %s; see `lanesmith devices`",
                        strings_join(arena, &titles, " or "));
}

// An IR file has a subject for each language, and one that is tested is enough.
static void report_next(Files *files) {
    const Subject *subject = &files->subjects->items[files->reported];
    Finished *finished = files->finished[files->reported++];
    files->file_was_tested |= report_table(files, &finished->table);
    table_free(&finished->table);
    arena_free(&finished->arena);
    free(finished);
    if (files->reported < files->subjects->count && subject[1].path == subject->path)
        return;
    if (!files->file_was_tested)
        output_note("%s: no target could run it%s", subject->path,
                    what_is_missing(files->settings->arena, files, subject));
    files->any_untested |= !files->file_was_tested;
    files->file_was_tested = false;
}

static void try_subject(void *context, size_t index) {
    Files *files = context;
    Finished *own = checked_calloc(1, sizeof *own);
    own->table =
        (Table){.arena = &own->arena, .subject = &files->subjects->items[index], .pool = files->pool};
    table_plan(&own->table, files->settings, &files->targets);
    table_run(&own->table);
    const Row *failing = table_proved_failure(&own->table);
    if (failing && own->table.subject->form == FORM_KERNEL && !files->settings->bisect)
        own->table.known_bugs = table_known_bugs(&own->table, failing, &(Guilt){0}, &files->known);
    REQUIRE(pthread_mutex_lock(&files->lock) == 0);
    files->finished[index] = own;
    while (files->reported < files->subjects->count && files->finished[files->reported])
        report_next(files);
    REQUIRE(pthread_mutex_unlock(&files->lock) == 0);
}

static ExitStatus run_files(const Settings *settings) {
    Error error;
    SubjectList subjects = {0};
    bool all_read = true;
    LIST_EACH(path, &settings->operands) {
        if (!subjects_read(settings->arena, *path, &subjects, &error)) {
            output_note("%s", error.message);
            all_read = false;
        }
    }
    if (!all_read)
        return STATUS_USAGE;
    Files files = {.settings = settings,
                   .subjects = &subjects,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .finished = ARENA_ARRAY(settings->arena, Finished *, subjects.count)};
    if (!known_bugs_read(settings, &files.known, &error))
        return output_fail(STATUS_USAGE, "%s", error.message);
    unsigned languages = 0;
    bool only_programs = true;
    LIST_EACH(subject, &subjects) {
        languages |= 1U << subject->file.language;
        only_programs &= subject->form == FORM_PROGRAM;
    }
    Settings search = *settings;
    if (only_programs && !search.targets.count)
        LIST_PUSH(search.arena, &search.targets, "cmd");
    ExitStatus status = targets_for_languages(&search, languages, &files.targets);
    if (status != STATUS_CLEAN)
        return status;
    PoolSettings pool_settings = targets_pool_settings(settings);
    files.pool = pool_create(&pool_settings, &error);
    if (!files.pool)
        return output_fail(STATUS_CANNOT_TEST, "%s", error.message);
    files.json = settings->json ? json_array() : NULL;
    parallel_for(subjects.count, pool_jobs(files.pool), try_subject, &files);
    pool_destroy(files.pool);
    if (files.json)
        output_json(files.json);
    // An old commit may refuse an option, and its unoptimised code may look undefined.
    if (settings->bisect && !files.any_compiler_failed && (files.any_misused || files.any_failed))
        return STATUS_CANNOT_TEST;
    if (files.any_misused)
        return STATUS_USAGE;
    return files.any_failed ? STATUS_FINDING : files.any_untested ? STATUS_CANNOT_TEST : STATUS_CLEAN;
}

// git would take 2 and 3 for a bad commit.
static ExitStatus run(const Settings *settings) {
    enum { BISECT_SKIP = 125, BISECT_ABORT = 255 };
    ExitStatus status = run_files(settings);
    if (!settings->bisect || status <= STATUS_FINDING)
        return status;
    return (ExitStatus)(status == STATUS_USAGE ? BISECT_ABORT : BISECT_SKIP);
}

const Command command_run = {
    .name = "run",
    .summary = "run kernel files everywhere, and say whether a compiler or the kernel is at fault",
    .usage = "FILE... [flags]",
    .description =
        "Runs each .cl, .cu, .hip, .ptx or .ir file on every target and level, looks for undefined "
        "behaviour, "
        "and names the "
        "compiler, stage and versions that get it wrong.\n\n"
        "Comments in the file give the launch and the answer: `// block: 2`, `// in: 7fff 8000` "
        "and `// expect: 8000 "
        "8001` for a kernel k(in, out). With `// out: 2` in place of `expect`, it shows which "
        "targets disagree. For "
        "other kernels, add `// kernel: NAME`, and a line such as `// arg: inout float y[4] = "
        "1..4` for each parameter.\n\n"
        "A .cu file with main() and no such comments is built with nvcc, and what it prints is compared. "
        "That runs its host code.",
    .example = "lanesmith run my.cu\nlanesmith run my.cl -I include -D N=64 --target cl:pocl --json",
    .flags = FLAGS_FOR_TARGETS | FLAG(INCLUDE) | FLAG(DEFINE) | FLAG(JOBS) | FLAG(JSON) | FLAG(BISECT) |
             FLAG(KNOWN),
    .least_operands = 1,
    .most_operands = OPERANDS_ANY,
    .run = run,
};
