#include "triage/briefing.h"

#include "exec/backend/toolkit.h"
#include "exec/command_lines.h"
#include "triage/comparison.h"
#include "triage/definedness.h"
#include "triage/difference.h"
#include "triage/export/finding.h"
#include "triage/export/reproducer.h"
#include "triage/sign/sign.h"
#include "util/text.h"

enum { MOST_REWRITES = 6, MOST_LEVELS = 2, MOST_FLOAT_WORDS = 64 };

typedef struct {
    Arena *arena;
    Runner runner; // at the level that the report leads with
    const Kernel *kernel;
    Bucket *bucket;
    Trial failure;
    Trial rewritten; // the workaround's; zeroed if there is none
} Briefing;

// A bypass changes what the kernel computes, so it is no workaround.
static const char *const WORKAROUNDS[REWRITE_COUNT] = {
    [REWRITE_OPAQUE] =
        "The kernel passes once a value is hidden from the optimiser, by a step that leaves it as it is.",
    [REWRITE_RESPELL] = "The kernel passes once the operation is written another way.",
    [REWRITE_RESTYLE] = "The kernel passes once some of its instructions are laid out another way.",
    [REWRITE_PRUNE] = "The kernel passes without a jump or a barrier that these inputs never reach.",
    [REWRITE_FLATTEN] =
        "The kernel passes once a branch is replaced by the arm that these inputs always take.",
    [REWRITE_BLIND] =
        "The kernel passes once a condition is hidden from the optimiser, by a step that leaves it as it is.",
    [REWRITE_UNROLL] =
        "The kernel passes once the loop is written out, for as many rounds as these inputs take.",
    [REWRITE_FENCE] = "The kernel passes with a barrier on each side of a statement.",
    [REWRITE_INLINE] = "The kernel passes once the call is inlined by hand.",
    [REWRITE_SPLIT] = "The kernel passes once a struct or a vector is assigned part by part.",
    [REWRITE_VOLATILE] = "The kernel passes once a variable is made volatile.",
};

static const char *change_to(const Briefing *briefing, const Trial *trial) {
    return code_difference(briefing->arena, briefing->failure.of.source, trial->of.source);
}

static bool fails_alike(const Briefing *briefing, const Trial *trial) {
    return trial_failed(trial) && verdicts_alike(trial->verdict, briefing->failure.verdict);
}

// The rules that recognise the bug are tried, and then other spellings.
static void find_workaround(Briefing *briefing) {
    Arena *arena = briefing->arena;
    BucketCase *example = &briefing->bucket->example;
    SiteMap map = site_map_of(arena, briefing->kernel, example->language);
    Cure cure = cure_parse(arena, briefing->bucket->cure);
    LIST_OF(Rule) rules = {0};
    LIST_EACH(each, &cure.rules)
        LIST_PUSH(arena, &rules, each->rule);
    LIST_EACH(site, site_map_sites(&map, REWRITE_RESPELL))
        LIST_PUSH(arena, &rules, site->rule);
    size_t tries = reproducer_hang_seconds(briefing->bucket) ? 1 : MOST_REWRITES;
    StringList tried = {0};
    LIST_EACH(rule, &rules) {
        SiteList sites = {0};
        const char *name = arena_format(arena, "%s %s", rewrite_name(rule->rewrite), rule->shape);
        if (WORKAROUNDS[rule->rewrite] && tried.count < tries && !strings_hold(&tried, name))
            site_map_find(&map, *rule, &sites);
        const Kernel *kernel = sites_rewrite(&map, &sites);
        if (!kernel)
            continue;
        strings_add(arena, &tried, name);
        Trial trial = runner_run(&briefing->runner, arena, kernel);
        if (trial_passed(&trial)) {
            briefing->rewritten = trial;
            example->workaround = WORKAROUNDS[rule->rewrite];
            example->workaround_change = change_to(briefing, &trial);
            return;
        }
    }
}

static bool is_assembly(const Expr *expr, Language language) {
    return expr && expr->kind == EXPR_OP && expr_spelling(expr, language)->form == FORM_ASM;
}

// A copy in which each operation that has a plain spelling in the language takes it.
static Kernel *plain_copy(const Briefing *briefing, Language language, bool *had_assembly,
                          bool *has_assembly) {
    Kernel *plain = kernel_clone(briefing->arena, briefing->kernel);
    Survey survey = survey_kernel(briefing->arena, plain);
    *had_assembly = *has_assembly = false;
    LIST_EACH(node, &survey.nodes) {
        if (node->stmt->kind == STMT_INSTRUCTION) // which has no plain spelling
            *had_assembly = *has_assembly = true;
        if (!is_assembly(node->expr, language))
            continue;
        *had_assembly = true;
        node->expr->spelling = 0;
        *has_assembly |= is_assembly(node->expr, language);
    }
    return plain;
}

// A vendor ranks a bug in its assembler higher if its own front end leads there.
static void try_front_end(Briefing *briefing) {
    Arena *arena = briefing->arena;
    BucketCase *example = &briefing->bucket->example;
    Job job = briefing->runner.setup.job;
    job.target = job.target->twin;
    job.level = target_find_level(job.target, job.level->name);
    if (!job.level || !job_takes(&job, briefing->kernel))
        return;
    bool had_any, has_any;
    Case test =
        case_of_kernel(arena, &job, plain_copy(briefing, job.target->language, &had_any, &has_any), NULL);
    if (has_any)
        return;
    Trial trial = runner_run_case(&briefing->runner, arena, job, &test);
    const char *title = language_facts(job.target->language)->title;
    if (fails_alike(briefing, &trial) &&
        blame_by_code(&(Runner){.setup = {briefing->runner.setup.pool, job}}, &trial) != job.target->stages) {
        example->plain_source =
            arena_format(arena, "Plain source reaches the bug: the same kernel fails in %s too.", title);
        example->plain_change = code_difference(arena, "", test.source);
    } else if (trial_passed(&trial)) {
        example->plain_source = arena_format(arena, "The same kernel passes in plain %s.", title);
    }
}

static void try_plain_source(Briefing *briefing) {
    BucketCase *example = &briefing->bucket->example;
    bool had_any, has_any;
    Kernel *plain = plain_copy(briefing, example->language, &had_any, &has_any);
    if (!had_any || has_any) {
        example->plain_source = has_any
                                    ? "The kernel holds inline assembly, and no plain form of it was tried."
                                : language_has(example->language, HAS_ASM)
                                    ? "Plain source reaches the bug: the kernel needs no inline assembly."
                                    : "";
        return;
    }
    Trial trial = runner_run(&briefing->runner, briefing->arena, plain);
    if (fails_alike(briefing, &trial)) {
        example->plain_source = "Plain source reaches the bug: it fails without the inline assembly too.";
        example->plain_change = change_to(briefing, &trial);
    } else if (trial_passed(&trial)) {
        example->plain_source =
            "It was seen only with inline assembly: the same kernel in plain source passes.";
    }
}

// What the stage at fault makes of a case.
static const char *code_of(Briefing *briefing, const Target *target, const Level *level, const Case *test) {
    Job job = briefing->runner.setup.job;
    job.target = target;
    job.level = level;
    job.compile_only = true;
    return runner_run_case(&briefing->runner, briefing->arena, job, test).code;
}

static bool level_passes(const Briefing *briefing, const Level *level) {
    const Setup *own = &briefing->bucket->example.setup;
    LIST_EACH(result, &briefing->bucket->results)
        if (result->tested && result->verdict == VERDICT_PASS &&
            strcmp(result->setup.target, own->target) == 0 && strcmp(result->setup.level, level->name) == 0)
            return true;
    return false;
}

// Levels differ much in how they only reach `in` and `out`.
static const char *usual_code(Briefing *briefing, const Target *target, const Level *level) {
    Case copy = {.source = language_facts(target->language)->probe, .options = ""};
    return code_of(briefing, target, level, &copy);
}

// With the workaround's code, which differs least; or else with that of the nearer of two levels that pass.
static void compare_code(Briefing *briefing) {
    Arena *arena = briefing->arena;
    const Job *job = &briefing->runner.setup.job;
    bool is_machine_code =
        stage_takes_code(job->target, target_find_stage(job->target, briefing->bucket->row.stage));
    const Target *target = is_machine_code ? toolkit_disassembler(arena, job->target) : job->target;
    if (!target || !*briefing->failure.code || verdict_is_of_compile(briefing->failure.verdict))
        return;
    const char *wrong = code_of(briefing, target, job->level, &briefing->failure.of), *right = "",
               *title = "";
    const Level *passing = job->level;
    if (briefing->rewritten.of.source) {
        right = code_of(briefing, target, job->level, &briefing->rewritten.of);
        title = "Passes, with the workaround";
    }
    size_t tries = code_distance(arena, wrong, right) ? 0 : MOST_LEVELS;
    for (size_t i = 0; i < target->level_count && tries; i++) {
        const Level *level = &target->levels[i];
        if (!level_passes(briefing, level))
            continue;
        tries--;
        const char *code = code_of(briefing, target, level, &briefing->failure.of);
        size_t distance = code_distance(arena, wrong, code), best = code_distance(arena, wrong, right);
        if (distance && (!best || distance < best)) {
            right = code;
            passing = level;
            title = arena_format(arena, "Passes, with %s", level->options);
        }
    }
    Side left = {"Fails", wrong, NULL}, other = {title, right, NULL};
    if (passing != job->level) {
        left.usual = usual_code(briefing, target, job->level);
        other.usual = usual_code(briefing, target, passing);
    }
    briefing->bucket->example.comparison = code_comparison(arena, left, other);
}

// It is the report's own program that is compiled. Another error than the bug's says nothing.
static void try_offline(Briefing *briefing) {
    Arena *arena = briefing->arena;
    BucketCase *example = &briefing->bucket->example;
    Job job = briefing->runner.setup.job;
    if (!(job.target = toolkit_offline(arena, job.target)))
        return;
    Case test = briefing->failure.of;
    job.compile_only = verdict_is_of_compile(briefing->failure.verdict);
    test.source = job.compile_only || finding_is_of_code(briefing->bucket)
                      ? test.source
                      : reproducer_program(arena, briefing->bucket);
    Trial trial = runner_run_case(&briefing->runner, arena, job, &test);
    bool fails =
        fails_alike(briefing, &trial) && (trial.verdict != VERDICT_COMPILE_ERROR ||
                                          strstr(trial.log, failure_message(arena, &briefing->failure)));
    if (fails || (!trial.trouble && trial.verdict == VERDICT_PASS)) {
        example->offline = toolkit_offline_version(arena, trial.log);
        example->offline_fails = fails && *example->offline;
    }
}

static void find_llvm_version(Briefing *briefing) {
    static const uint32_t ONE[3] = {1, 1, 1}, ZEROS[3] = {0};
    Arena *arena = briefing->arena;
    Case probe = {toolkit_llvm_probe(briefing->runner.setup.job.target), "",
                  launch_standard(arena, ONE, ONE, ZEROS, 1, 3, false), ZEROS, .word_count = 3};
    const uint32_t *version =
        probe.source ? runner_run_case(&briefing->runner, arena, briefing->runner.setup.job, &probe).actual
                     : NULL;
    if (version && version[0])
        briefing->bucket->example.llvm = arena_format(arena, "%u.%u.%u", version[0], version[1], version[2]);
}

static void find_float_words(Arena *arena, const Kernel *kernel, BucketCase *example) {
    Survey survey = survey_kernel(arena, kernel);
    uint32_t columns = var_columns(kernel->out), column;
    bool *is_float = ARENA_ARRAY(arena, bool, columns);
    LIST_EACH(node, &survey.nodes) {
        if (node->expr || node->stmt->kind != STMT_ASSIGN ||
            !expr_is_word_of(node->stmt->target, kernel->out, &column))
            continue;
        const Expr *value = node->stmt->value;
        while (value->kind == EXPR_OP && !shape_of_operation(arena, value))
            value = value->args.items[0];
        is_float[column] = value->kind == EXPR_OP && value->op == OP_BITCAST &&
                           expr_operand_type(value)->scalar == SCALAR_F32;
    }
    for (uint32_t i = 0; i < example->actual.count && example->float_words.count < MOST_FLOAT_WORDS; i++)
        if (is_float[i % columns] && example->actual.items[i] != example->expected.items[i])
            LIST_PUSH(arena, &example->float_words, i);
}

double briefing_gather(Arena *arena, const TrialSetup *setup, const Kernel *kernel, Bucket *bucket) {
    BucketCase *example = &bucket->example;
    StringList sentences = definedness_of_operations(arena, kernel, bucket);
    for (size_t i = 0; i < sentences.count; i++)
        LIST_INSERT(arena, &example->well_defined, i, sentences.items[i]);
    find_float_words(arena, kernel, example);

    Briefing briefing = {.arena = arena, .runner.setup = *setup, .kernel = kernel, .bucket = bucket};
    Job *job = &briefing.runner.setup.job;
    const Level *leading = target_find_level(job->target, leading_setup(bucket)->level);
    job->level = leading ? leading : job->level;
    Case test = case_of_kernel(arena, job, kernel, NULL);
    CommandLines lines = job_command_lines(arena, (Job[]){case_job(arena, &test, *job)});
    example->compile_line = lines.compile;
    example->run_line = lines.run;
    if (example->time_limit > 0)
        *(verdict_is_of_compile(bucket->row.kind) ? &job->compile_limit : &job->run_limit) =
            example->time_limit;
    briefing.failure =
        (Trial){.of = test, .verdict = bucket->row.kind, .log = example->log, .code = example->ptx};

    find_llvm_version(&briefing);
    try_offline(&briefing);
    if (!language_has(example->language, HAS_ONLY_ASM))
        try_plain_source(&briefing);
    else if (job->target->twin)
        try_front_end(&briefing);
    // Where the failure comes and goes, one pass shows nothing.
    Rate rate = {0};
    runner_measure_rate(&briefing.runner, &briefing.failure, 3, &rate);
    if (rate.failures == rate.runs) {
        find_workaround(&briefing);
        compare_code(&briefing);
    }
    return briefing.runner.cpu_seconds;
}
