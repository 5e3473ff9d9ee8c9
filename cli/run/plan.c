// Which targets and levels a subject is tried on, and with what options.
#include "cli/run/table.h"

#include "exec/backend/clang/check.h"
#include "exec/backend/posted.h"

#include <libgen.h>

static bool has_target(const RowList *rows, const Target *target) {
    LIST_EACH(row, rows)
        if (strcmp(row->target->name, target->name) == 0)
            return true;
    return false;
}

// A checker runs once for each library and architecture.
static void plan_check(Table *table, const Target *checked) {
    const Checker *checker = &checked->checker;
    const Target *target = checker->target ? checker->target : checked;
    if (!table->checks.count)
        table->checker = *checker;
    LIST_EACH(check, &table->checks)
        if (strcmp(check->target->library, target->library) == 0 &&
            strcmp(check->target->arch, target->arch) == 0)
            return;
    if (checker->level)
        LIST_PUSH(table->arena, &table->checks,
                  (Row){.target = target, .level = target_find_level(target, checker->level)});
}

void table_plan(Table *table, const Settings *settings, const TargetSet *set) {
    Arena *arena = table->arena;
    const Subject *subject = table->subject;
    const KernelFile *file = &subject->file;
    table->test = subject_case(subject);
    table->options = targets_compiler_options(arena, settings);
    // A compiler gets the text, and does not know the folder that it came from.
    if (strstr(file->source, "include") && !strchr(subject->path, '"'))
        table->options =
            arena_format(arena, "%s \"-I%s\"", table->options, dirname(arena_strdup(arena, subject->path)));
    table->settings = settings;
    table->left_out = set->left_out;
    const char *all_options = case_job(arena, &table->test, (Job){.options = table->options}).options;
    for (size_t i = 0; i < set->count; i++) {
        const Target *target = target_with_options(arena, &set->items[i], all_options);
        if (subject->form == FORM_PROGRAM)
            target = posted_target(arena, target, NULL);
        if (!target || target->language != subject->file.language || has_target(&table->rows, target))
            continue;
        for (const Level *level = target->levels; level < target->levels + target->level_count; level++)
            if (targets_level_is_chosen(settings, level) && !level->clashes)
                LIST_PUSH(arena, &table->rows, (Row){.target = target, .level = level});
        // The evaluator has already seen all there is to see in IR.
        if (!subject->kernel && subject->form != FORM_CODE)
            plan_check(table, target);
    }
    const Target *clang =
        table->rows.count && !subject->kernel ? clang_checker(arena, table->rows.items->target) : NULL;
    // PTX is its own source.
    if (table->rows.count && subject->form == FORM_CODE)
        clang = table->rows.items->target;
    if (clang) {
        LIST_PUSH(arena, &table->checks, (Row){.target = clang, .level = clang->levels});
        table->source_check = &table->checks.items[table->checks.count - 1];
    }
}
