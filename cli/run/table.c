// Fills a table. Undefined behaviour is looked for first, since it excuses any result. Then each row is
// run; one that fails is repeated in a fresh worker, and blamed on a stage.
#include "cli/run/table.h"

#include "exec/parallel.h"
#include "util/text.h"

bool row_tested(const Row *row) {
    return row->verdict != VERDICT_UNSUPPORTED;
}

bool row_failed(const Row *row) {
    return row_tested(row) && row->verdict != VERDICT_PASS;
}

bool row_compiled(const Row *row) {
    return row->output || verdict_is_of_run(row->observed) || row->observed == VERDICT_UNDEFINED ||
           row->result.interpreted;
}

bool row_is_our_fault(const Row *row) {
    return row_failed(row) && row->stage && row->stage->is_ours && verdict_is_of_run(row->observed);
}

size_t table_lost_runs(const Table *table) {
    size_t count = 0;
    LIST_EACH(row, &table->rows)
        count += row->result.trouble != TROUBLE_NONE;
    LIST_EACH(check, &table->checks)
        count += check->result.trouble != TROUBLE_NONE;
    return count;
}

// Outputs may be large, and most rows have the same.
static const void *share_output(Table *table, const Buffer *output) {
    const void *shared = NULL;
    pthread_mutex_lock(&table->lock);
    LIST_EACH(known, &table->outputs)
        if (!shared && memcmp(*known, buffer_text(output), output->length) == 0)
            shared = *known;
    if (!shared) {
        shared = arena_copy(table->arena, buffer_text(output), output->length + 1, 1);
        LIST_PUSH(table->arena, &table->outputs, shared);
    }
    pthread_mutex_unlock(&table->lock);
    return shared;
}

static Trial observe(Table *table, Arena *arena, Row *row, Job job) {
    const char *own_source = job.source;
    job = case_job(arena, &table->test, job);
    job.source = own_source ? own_source : job.source;
    pool_run(table->pool, &job, &row->result);
    if (row->result.trouble)
        pool_run(table->pool, &job, &row->result);
    Trial trial = trial_of_result(arena, &table->test, &job, &row->result);
    row->verdict = row->observed = trial.verdict;
    if (trial.actual)
        row->output = share_output(table, &row->result.output);
    buffer_free(&row->result.output);
    return trial;
}

void table_observe(Table *table, Row *row, Job job) {
    Arena arena = {0};
    job.target = row->target;
    job.level = row->level;
    job.options = table->options;
    observe(table, &arena, row, job);
    arena_free(&arena);
}

static void run_check(void *context, size_t index) {
    Table *table = context;
    table_observe(table, &table->checks.items[index], (Job){.check = true});
}

static void run_row(void *context, size_t index) {
    Table *table = context;
    Row *row = &table->rows.items[index];
    Job job = {.target = row->target,
               .level = row->level,
               .options = table->options,
               .wants_warnings = !table->subject->kernel};
    if (table->test.kernel && !job_takes(&job, table->test.kernel)) {
        row->result =
            (JobResult){.detail = "the target, with these options, lacks a feature that the kernel uses"};
        row->verdict = row->observed = VERDICT_UNSUPPORTED;
        return;
    }
    Arena arena = {0};
    Trial trial = observe(table, &arena, row, job);
    if (row_failed(row) && (!table->undefined || verdict_is_of_compile(row->observed))) {
        job.wants_warnings = false;
        Runner runner = {.setup = {table->pool, job}};
        job.fresh = true;
        // A hang has had its long chance, and an error message does not come by accident.
        if (!table->is_hasty && row->observed != VERDICT_COMPILER_HANG &&
            row->observed != VERDICT_KERNEL_HANG && row->observed != VERDICT_COMPILE_ERROR)
            row->flaky = runner_run_case(&runner, &arena, job, &table->test).verdict == VERDICT_PASS;
        row->stage = row->flaky ? NULL : blame(&runner, &trial);
        if (table->test.is_code && row->stage == row->target->stages)
            row->stage = NULL; // it never ran
    }
    arena_free(&arena);
}

// An unoptimised build can be miscompiled too, so one clean run on another compiler outweighs a report. But
// only clang's build shows what the source alone does wrong, and it does not know which memory a barrier
// orders.
static void find_undefined(Table *table) {
    const Row *source = table->source_check, *reporter = NULL;
    bool is_outweighed = false;
    LIST_EACH(check, &table->checks)
        if (check->observed == VERDICT_UNDEFINED && (!reporter || check == source))
            reporter = check;
    if (!reporter)
        return;
    // Oclgrind takes the first read of a compare-and-swap loop for a race.
    bool may_be_guess = text_starts_with(reporter->result.detail, "race: Read-write") &&
                        strstr(table->subject->file.source, "_cmpxchg");
    bool needs_fences = text_starts_with(reporter->result.detail, "race") && !may_be_guess;
    LIST_EACH(check, &table->checks)
        is_outweighed |= check->output && !(check == source && needs_fences);
    if (reporter != source && is_outweighed)
        return;
    table->undefined = reporter->result.detail;
    table->undefined_by = table->test.is_code  ? "the PTX interpreter"
                          : reporter == source ? "clang's checks, in the PTX interpreter"
                                               : arena_format(table->arena, "%s, at the level %s",
                                                              table->checker.title, reporter->level->name);
}

// Unoptimised builds take the most steps. If none of them gets through the interpreter, and yet the kernel
// ends somewhere, it is only long.
static void excuse_step_limits(Table *table) {
    bool ended = false;
    LIST_EACH(row, &table->rows) {
        if (row->output && row->result.interpreted && row->level->is_debug)
            return;
        ended |= row->output != NULL;
    }
    LIST_EACH(row, &table->rows)
        if (ended && row->result.interpreted && row->observed == VERDICT_KERNEL_HANG)
            row->verdict = VERDICT_UNSUPPORTED;
}

static void sort_answers(Table *table) {
    LIST_EACH(row, &table->rows) {
        for (const Row *earlier = table->rows.items; row->output && !row->answer && earlier < row; earlier++)
            if (earlier->output &&
                !outputs_compare(table, OUTPUTS_UNKNOWN, earlier->output, row->output, 0, NULL)) {
                row->answer = printed_same(table, earlier, row) ? earlier->answer : 0;
                table->printed_differs |= !row->answer;
            }
        if (row->output && !row->answer)
            row->answer = ++table->answer_count;
    }
    // A majority is no evidence, so no side passes.
    LIST_EACH(row, &table->rows)
        if (table->answer_count > 1 && row->verdict == VERDICT_PASS)
            row->verdict = VERDICT_DISAGREE;
}

void table_run(Table *table) {
    REQUIRE(pthread_mutex_init(&table->lock, NULL) == 0);
    if (table->subject->fault) {
        table->undefined = table->subject->fault;
        table->undefined_by = "the evaluator";
    }
    bool is_program = table->subject->form == FORM_PROGRAM;
    if (is_program)
        program_run_all(table);
    else
        parallel_for(table->checks.count, pool_jobs(table->pool), run_check, table);
    find_undefined(table);
    parallel_for(is_program ? 0 : table->rows.count, pool_jobs(table->pool), run_row, table);
    excuse_step_limits(table);
    LIST_EACH(row, &table->rows) {
        if (table->undefined && !verdict_is_of_compile(row->observed))
            row->verdict = VERDICT_UNDEFINED;
    }
    if (!table->undefined && !is_program)
        sort_answers(table);
    table_judge(table);
    pthread_mutex_destroy(&table->lock);
}

void table_free(Table *table) {
    LIST_EACH(row, &table->rows)
        result_free(&row->result);
    LIST_EACH(check, &table->checks)
        result_free(&check->result);
}
