// Decides who is at fault. A compiler is blamed for a result only when the checks all ran to their end and
// left no doubt, and no freedom of the language explains it. The kernel is blamed only for something that has
// a line.
#include "cli/run/variations.h"

#include "util/text.h"

const char *blame_name(Blame blame) {
    static const char *const names[] = {"none", "undecided", "kernel", "compiler"};
    return names[blame];
}

void table_add_doubt(Table *table, const char *doubt) {
    strings_append_once(table->arena, &table->doubts, doubt);
}

#define DOUBT(table, ...) table_add_doubt(table, arena_format((table)->arena, __VA_ARGS__))

// The rest of the first line of the row's log that has the mark, or NULL.
static const char *find_note(const Table *table, const Row *row, const char *mark) {
    const char *at = strstr(buffer_text(&row->result.log), mark);
    return at ? arena_strndup(table->arena, at + strlen(mark), strcspn(at + strlen(mark), "\n")) : NULL;
}

// ---- Compiling ----

static bool compiles_on(Table *table, const Target *target, const Level *level) {
    Row row = {.target = target, .level = level};
    if (target->language != table->subject->file.language)
        return false;
    if (!level->clashes)
        table_observe(table, &row, (Job){.compile_only = true});
    result_free(&row.result);
    return !level->clashes && row.observed == VERDICT_PASS;
}

static bool is_unlinked(const Table *table) {
    return table->source_check && find_note(table, table->source_check, CHECK_DOUBT CHECK_UNDEFINED_FUNCTION);
}

// The options less those that some level adds.
static const char *without_level(const Table *table, const Target *target, const char *options) {
    StringList words = text_split(table->arena, options, " ");
    const char *rest = "";
    LIST_EACH(word, &words) {
        bool is_a_level = false;
        for (size_t i = 1; i < target->level_count; i++)
            is_a_level |= **word == '-' && text_ends_with(target->levels[i].options, *word);
        rest = is_a_level ? rest : arena_format(table->arena, "%s%s%s", rest, *rest ? " " : "", *word);
    }
    return rest;
}

// The file's options, or the user's, may fix the level for every row.
static bool compiles_without_level(Table *table, const Target *target) {
    const char *own = table->test.options, *users = table->options;
    table->test.options = without_level(table, target, own);
    table->options = without_level(table, target, users);
    bool compiles = compiles_on(table, target, target->levels);
    table->test.options = own;
    table->options = users;
    return compiles;
}

static bool was_accepted(const Row *row) {
    return row_compiled(row) || row->observed == VERDICT_PASS;
}

// An option such as -mwavefrontsize64 changes which source is valid.
static bool changes_machine(const Table *table, const Target *target, const Level *level) {
    StringList words = text_split(table->arena, level->options, " ");
    LIST_EACH(word, &words)
        if (text_starts_with(*word, "-m") && !text_starts_with(*word, "-mllvm") &&
            !strstr(target->levels->options, *word))
            return true;
    return false;
}

// These go beyond the table, so that --level and --target cannot change the answer. An optimiser may remove
// bad assembly or a call to a missing function, and so accept what the other levels rightly refuse.
static bool some_level_compiles(Table *table, const Target *target) {
    if (is_unlinked(table))
        return false;
    const Row *source = table->source_check;
    bool has_assembly = source && source->result.code.length
                            ? find_note(table, source, CHECK_ASSEMBLY) != NULL
                            : strstr(table->subject->file.source, "asm") != NULL;
    // With no checker, nothing has looked for a missing function.
    bool needs_debug = has_assembly || !table->checks.count;
    for (const Level *level = target->levels; level < target->levels + target->level_count; level++) {
        const Row *tried = NULL;
        LIST_EACH(row, &table->rows)
            tried = row->target == target && row->level == level ? row : tried;
        if ((level->is_debug || !needs_debug) && !changes_machine(table, target, level) &&
            (tried ? was_accepted(tried) : compiles_on(table, target, level)))
            return true;
    }
    return !needs_debug && compiles_without_level(table, target);
}

static bool another_compiler_accepts(Table *table) {
    const RowList *lists[] = {&table->rows, &table->checks};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH(row, lists[i])
            if (was_accepted(row) && row != table->source_check)
                return true;
    Settings all = *table->settings;
    if (!all.targets.count && !all.arch.count && !all.levels.count)
        return false;
    all.arena = table->arena;
    all.targets = all.arch = all.levels = (__typeof__(all.targets)){0};
    Language language = table->subject->file.language;
    TargetSet set = {0};
    bool found = targets_for_languages(&all, 1U << language, &set) == STATUS_CLEAN;
    for (size_t i = 0; found && i < set.count; i++)
        if (set.items[i].language == language && compiles_on(table, &set.items[i], set.items[i].levels))
            return true;
    return false;
}

static const char *first_error(const Table *table, const Row *row) {
    StringList lines = text_split(table->arena, buffer_text(&row->result.log), "\n");
    LIST_EACH(line, &lines)
        if (strstr(*line, "error") || strstr(*line, "fatal"))
            return *line;
    return row->result.detail;
}

static void judge_refusals(Table *table) {
    const Row *unproved = NULL, *before = NULL;
    LIST_EACH(row, &table->rows) {
        if (row->observed != VERDICT_COMPILE_ERROR || row->is_guilty)
            continue;
        // Inlining and unrolling copy an asm statement, with the names that it declares.
        if (find_note(table, row, "Duplicate definition of") && strstr(table->subject->file.source, "asm")) {
            DOUBT(table, "asm that declares a name outside braces; put { } round its text: %s",
                  first_error(table, row));
            continue;
        }
        if (changes_machine(table, row->target, row->level)) {
            unproved = unproved ? unproved : row;
            continue;
        }
        row->is_guilty = before && before->target == row->target ? before->is_guilty
                                                                 : some_level_compiles(table, row->target);
        unproved = unproved || row->is_guilty ? unproved : row;
        before = row;
    }
    if (!unproved)
        return;
    if (is_unlinked(table))
        table->mistake = first_error(table, unproved);
    else if (unproved->target->lacks_headers)
        DOUBT(table,
              "missing headers: %s compiles without those of its language, so try one that has them: %s",
              unproved->target->name, first_error(table, unproved));
    else if (another_compiler_accepts(table))
        DOUBT(table,
              "unportable source: %s refuses what another build accepts, so see whether its manual allows "
              "this: %s",
              unproved->target->name, first_error(table, unproved));
    else
        table->mistake = table->refusal = first_error(table, unproved);
}

// ---- Running ----

// A mistake in the source that need not change any result, and so counts only once something has gone wrong.
static const char *find_flaw(const Table *table) {
    const Row *check = table->source_check;
    StringList lines = text_split(table->arena, check ? buffer_text(&check->result.log) : "", "\n");
    LIST_EACH(line, &lines) {
        const char *place = strchr(*line, ':'), *warning = strstr(*line, "warning: ");
        if (text_starts_with(*line, CHECK_FLAW))
            return *line + strlen(CHECK_FLAW);
        if (warning &&
            (strstr(warning, "[-Wunsequenced") || (strstr(warning, "[-Wformat") && table->printed_differs)))
            return arena_format(table->arena, "%s (line %.*s)", warning + strlen("warning: "),
                                (int)strcspn(place + 1, ":"), place + 1);
    }
    return NULL;
}

// Each compiler has its own extensions and version, so it may build lines that the checker never saw.
static void doubt_conditionals(Table *table) {
    static const char *const macros[] = {"cl_",         "__opencl_c_", "__OPENCL_",
                                         "CL_VERSION_", "__clang_",    "__NVCC__"};
    StringList lines = text_split(table->arena, table->subject->file.source, "\n");
    LIST_EACH(line, &lines) {
        if ((*line)[strspn(*line, " \t")] != '#')
            continue;
        StringList words = text_split(table->arena, *line, "# \t\r()!&|<>=");
        if (!words.count || !(text_starts_with(*words.items, "if") || text_starts_with(*words.items, "elif")))
            continue;
        LIST_EACH(word, &words)
            for (size_t i = 0; i < COUNT_OF(macros); i++)
                if (text_starts_with(*word, macros[i]))
                    DOUBT(table,
                          "the code that %s chooses, as compilers define it differently; keep one branch",
                          *word);
    }
}

static void gather_doubts(Table *table) {
    const Row *source = table->source_check;
    if (!source)
        DOUBT(table,
              "undefined behaviour in the source, for whose language there is no checker; read it for signed "
              "overflow, shifts and aliasing");
    else if (!source->output)
        DOUBT(table,
              "signed overflow, shifts, bounds, aliasing and the like, whose check did not finish; mend "
              "this, or "
              "cut it from the kernel: %s",
              source->result.detail);
    doubt_conditionals(table);
    bool is_checked = false;
    LIST_EACH(check, &table->checks) {
        const char *doubt = find_note(table, check, CHECK_DOUBT);
        if (doubt)
            table_add_doubt(table, doubt);
        is_checked |= check != source && check->output;
    }
    LIST_EACH(check, &table->checks)
        if (check->observed == VERDICT_UNDEFINED && !is_checked)
            DOUBT(table, "what %s reports, and clang's build does not show; see whether it is so: %s",
                  table->checker.title, check->result.detail);
    // The interpreter takes every barrier to order all of memory.
    if (!is_checked && strstr(table->subject->file.source, "_MEM_FENCE"))
        DOUBT(table, "a race across a barrier that lacks a fence flag; %s must run the kernel to see that",
              table->checker.title ? table->checker.title : "Oclgrind");
}

static bool seconds(const Table *table, const Variations *variations, const Row *row) {
    bool is_own = row == table->source_check || (row == table_printer(table) && row->result.printed.length);
    return row->output && !is_own && variations_weigh(variations, row).standing < RESULT_WRONG;
}

// Whether some compiler under test gives what the checker's build does, if only at a level that was not
// chosen.
static bool is_seconded(Table *table, const Variations *variations) {
    const RowList *lists[] = {&table->rows, &table->checks};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        LIST_EACH(row, lists[i])
            if (seconds(table, variations, row))
                return true;
    bool found = false;
    for (size_t i = 0; i < table->rows.count && table->settings->levels.count && !found; i++) {
        const Target *target = table->rows.items[i].target;
        size_t count = i && table->rows.items[i - 1].target == target ? 0 : target->level_count;
        for (const Level *level = target->levels; level < target->levels + count && !found; level++) {
            Row other = {.target = target, .level = level};
            if (level->is_debug && !level->clashes && !targets_level_is_chosen(table->settings, level))
                table_observe(table, &other, (Job){0});
            found = seconds(table, variations, &other);
            result_free(&other.result);
        }
    }
    return found;
}

static bool failed_to_run(const Row *row) {
    return row_failed(row) && !verdict_is_of_compile(row->observed) && !row->flaky;
}

// No language says which NaN arithmetic makes, or which zero is the least. Only a comparison of bits can
// tell.
static void doubt_float_bits(Table *table, const Row *row, Weighing at) {
    enum { SIGN = 31, MADE_NAN = 0x7fffffff, INFINITE = 0x7f800000 };
    uint32_t own, other;
    if (!at.output || at.output->type.size != sizeof own || at.output->type.kind == ELEMENT_FLOAT)
        return;
    size_t offset = at.output->offset + at.index * sizeof own;
    memcpy(&own, (const char *)table->source_check->output + offset, sizeof own);
    memcpy(&other, (const char *)row->output + offset, sizeof other);
    const char *code = buffer_text(&table->source_check->result.code);
    if ((own == MADE_NAN && (other & MADE_NAN) > INFINITE && strstr(code, ".rn.f")) ||
        ((own | other) == 1U << SIGN && strstr(code, "check.math.fm")))
        DOUBT(table,
              "the bits of a NaN or a zero in %s, which are a compiler's choice; declare it as a float",
              subject_element_name(table->arena, table->subject, at.output, at.index));
}

static void judge_row(Table *table, const Variations *variations, Row *row) {
    Weighing weighing =
        row->output ? variations_weigh(variations, row) : (Weighing){.standing = RESULT_WRONG};
    if (weighing.standing == RESULT_WRONG) {
        doubt_float_bits(table, row, weighing);
        if (strstr(table->subject->file.source, "__CUDA_ARCH__") &&
            strcmp(row->target->arch, table->source_check->target->arch) != 0)
            DOUBT(table,
                  "the code that __CUDA_ARCH__ chooses for %s, which was not checked; run with that --arch "
                  "alone",
                  row->target->arch);
        row->is_guilty = !table->doubts.count;
        if (!row->stage && row->result.interpreted && row->target->stages->output)
            row->stage = row->target->stages;
    } else if (weighing.standing && !table->freedom) {
        table->freedom = variations_explain(variations, weighing);
        table->freedom_suffices = weighing.standing == RESULT_ALLOWED;
    } else if (weighing.standing == RESULT_UNSURE) {
        table->freedom_suffices = false;
    }
}

// Rows that agree may all be wrong, as in a table that was narrowed to the failing level.
static void set_against_checker(Table *table, const Variations *variations) {
    bool is_wrong = false;
    LIST_EACH(row, &table->rows)
        is_wrong |= row->verdict == VERDICT_PASS && row->output &&
                    variations_weigh(variations, row).standing == RESULT_WRONG;
    if (!is_wrong || table->doubts.count || !is_seconded(table, variations))
        return;
    table->answer_count = 2;
    LIST_EACH(row, &table->rows) {
        row->answer = row->output ? 2 : 0;
        row->verdict = row->verdict == VERDICT_PASS && row->output ? VERDICT_DISAGREE : row->verdict;
    }
}

static void judge_results(Table *table, bool is_flawed) {
    Variations variations;
    variations_run(table, &variations);
    if (variations.obstacle)
        DOUBT(table, "a dependence on rounding or on the order of threads, as varying those gives this: %s",
              variations.obstacle);
    set_against_checker(table, &variations);
    // The checker's own build must get the answer, or one that the language allows as well.
    Weighing own = variations_weigh(&variations, table->source_check);
    const char *order = find_note(table, table->source_check, CHECK_ORDER);
    if (own.standing == RESULT_WRONG)
        DOUBT(table,
              "a mistake in the `expect` line or the kernel's logic; work out %s by hand. %s the expected "
              "values",
              subject_element_name(table->arena, table->subject, own.output, own.index),
              is_seconded(table, &variations) ? "The checker's build does not give" : "No run gives");
    else if (order && !is_seconded(table, &variations))
        table_add_doubt(table, order);
    else if (!table->subject->file.expected && table->answer_count > 1 && !is_seconded(table, &variations))
        DOUBT(table, "that the checker is wrong too, as no run agrees with it; add an `expect` line");
    LIST_EACH(row, &table->rows)
        if (failed_to_run(row) && !is_flawed)
            judge_row(table, &variations, row);
    variations_free(&variations);
}

static bool any_failed_to_run(const Table *table) {
    LIST_EACH(row, &table->rows)
        if (failed_to_run(row))
            return true;
    return false;
}

static void judge_runs(Table *table) {
    const Row *source = table->source_check, *printer = table_printer(table);
    bool is_program = table->subject->form == FORM_PROGRAM;
    bool is_checked = source && source->output, any_differs = false, any_tested = false, any_ran = false;
    LIST_EACH(row, &table->rows) {
        any_tested |= row_tested(row);
        any_ran |= row_tested(row) && row_compiled(row);
        any_differs |= is_checked && !is_program && row->output &&
                       outputs_compare(table, OUTPUTS_UNKNOWN, row->output, source->output, 0, NULL);
        table->printed_differs |= printer && !is_program && row->output && !printed_same(table, row, printer);
    }
    const char *flaw = find_flaw(table);
    if (!flaw && source && source->observed == VERDICT_KERNEL_CRASH && any_failed_to_run(table))
        flaw = source->result.detail;
    if (any_ran)
        gather_doubts(table);
    if (is_checked && is_program && any_failed_to_run(table) && !flaw)
        program_judge(table);
    else if (is_checked && any_ran && !is_program &&
             (any_failed_to_run(table) || any_differs || table->printed_differs ||
              source->observed != VERDICT_PASS))
        judge_results(table, flaw != NULL);
    if (flaw && (any_failed_to_run(table) || !any_tested))
        table->mistake = flaw;
    else if (flaw)
        table_add_doubt(table, flaw);
}

void table_judge(Table *table) {
    // The evaluator has seen all that there is to see in IR, and no source excuses a crash of the compiler.
    LIST_EACH(row, &table->rows)
        row->is_guilty = row_failed(row) && !row->flaky && row->verdict == row->observed &&
                         !row_is_our_fault(row) &&
                         (table->subject->kernel || row->observed == VERDICT_COMPILER_CRASH ||
                          row->observed == VERDICT_COMPILER_HANG);
    judge_refusals(table);
    if (!table->undefined && !table->subject->kernel)
        judge_runs(table);
    bool any_failed = false, any_guilty = false;
    LIST_EACH(row, &table->rows) {
        if (row->flaky)
            DOUBT(table,
                  "a race, an uninitialised value or the hardware, as a failure on %s did not repeat in a "
                  "fresh "
                  "process; run it again",
                  row->target->name);
        if (row_is_our_fault(row) && !table->undefined)
            DOUBT(table, "%s, as the %s fails before any compiler has seen it; please report this file",
                  row->observed == VERDICT_KERNEL_HANG ? "too short a --run-timeout, or a fault in Lanesmith"
                                                       : "a fault in Lanesmith",
                  row->stage->output);
        any_failed |= row_failed(row);
        any_guilty |= row->is_guilty;
    }
    if (table->freedom && !any_guilty && table->freedom_suffices && !table->doubts.count && !table->mistake)
        table->mistake = table->freedom;
    else if (table->freedom)
        table_add_doubt(table, table->freedom);
    table->blame = table->undefined ? BLAME_KERNEL
                   : any_guilty     ? BLAME_COMPILER
                   : table->mistake ? BLAME_KERNEL
                   : any_failed     ? BLAME_UNDECIDED
                                    : BLAME_NONE;
}
