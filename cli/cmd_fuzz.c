// lanesmith fuzz: runs a campaign, and reports on it.
#include "cli/command.h"
#include "cli/compilers.h"
#include "cli/database.h"
#include "cli/fuzz/inputs.h"
#include "cli/fuzz/progress.h"
#include "cli/fuzz/upgrade.h"
#include "cli/output.h"
#include "util/clock.h"
#include "util/text.h"
#include "web/public.h"

#include <stdio.h>

// As in a published dashboard, but a text that starts with a path keeps the name of the file that it is
// about.
static const char *hide_paths(Arena *arena, const char *text) {
    if (*text == '/')
        text = (const char *)memrchr(text, '/', strcspn(text, ":\n")) + 1;
    json_t *json = json_pack("{ss}", "log", text_as_utf8(arena, text));
    REQUIRE(json);
    text =
        arena_strdup(arena, json_string_value(json_object_get(public_json(json, &(StringList){0}), "log")));
    json_decref(json);
    return text;
}

static bool write_junit(const Settings *settings, Junit junit, double seconds) {
    Error error;
    bool ok = junit_write(&junit, settings->junit, seconds, &error);
    if (!ok) {
        settings_refuse(settings, "junit", settings->junit, &error);
        output_note("%s", error.message);
    }
    return ok;
}

// Written first, so that a bad path shows at once, and so that a run that dies leaves no older run's pass.
static bool start_junit(const Settings *settings) {
    Junit junit = {0};
    junit_add(&junit,
              report_run_case(JUNIT_ERROR, "lanesmith fuzz did not finish; its standard error says why", 0));
    return write_junit(settings, junit, 0);
}

static ExitStatus print_report(const Settings *settings, const CampaignReport *report) {
    RepeatFlags flags = fuzz_repeat_flags(settings);
    Buffer text = {0};
    report_print_summary(&text, report, &flags);
    if (!settings->json || !settings->quiet)
        fputs(buffer_text(&text), settings->json ? stderr : stdout);
    buffer_free(&text);
    if (settings->json)
        output_json(report_to_json(report, &flags));
    fflush(stdout);
    const char *shortfall = report_shortfall(settings->arena, report);
    if (shortfall)
        output_note("%s", shortfall);
    ExitStatus status = report_status(report);
    if (settings->junit &&
        !write_junit(settings, report_to_junit(report, &flags, hide_paths), report->seconds) &&
        status == STATUS_CLEAN)
        return STATUS_CANNOT_TEST;
    return status;
}

static void announce(const Settings *settings, const Compilers *compilers) {
    Buffer names = {0};
    for (size_t i = 0; i < compilers->targets->count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", compilers->targets->items[i].name);
    unsigned jobs = pool_jobs(compilers->pool);
    output_note("fuzzing %s with %u job%s, into %s%s", buffer_text(&names), jobs, jobs == 1 ? "" : "s",
                settings->db, settings->time > 0 || settings->kernels > 0 ? "" : "; Ctrl-C stops it");
    buffer_free(&names);
}

static ExitStatus run_campaign(const Settings *settings, CampaignSettings *plan, OnNew *on_new) {
    CampaignReport report;
    do {
        if (!settings->quiet)
            announce(settings, &plan->compilers);
        report = fuzz_follow(settings->arena, plan, on_new, settings->quiet);
        // A gate or a fixed range gives its verdict on one set of compilers.
    } while (report.end == END_REPLACED && !report.is_fixed && !report.is_gate &&
             fuzz_follow_upgrade(settings, plan, &report));
    ExitStatus status = print_report(settings, &report);
    on_new_finish(on_new);
    return status;
}

// Says which targets cannot test what was asked for. Returns false if none can.
static bool check_reach(const CampaignSettings *plan) {
    bool is_reached = false;
    for (size_t i = 0; i < plan->compilers.targets->count; i++) {
        Job job = compilers_setup(&plan->compilers, &plan->compilers.targets->items[i], NULL).job;
        Error error;
        if (job_reaches(&job, &(FeatureSet){0}, &error)) {
            // A list of features may be meant for several targets, so one of them is enough.
            bool is_useful = features_empty(&plan->focus);
            Recipe recipe = job_recipe(&job, 0);
            for (int each = 0; each < FEATURE_COUNT; each++)
                is_useful |=
                    features_has(&plan->focus, (Feature)each) && recipe_reaches(&recipe, (Feature)each);
            is_reached |= is_useful;
        }
        if (!job_reaches(&job, &plan->focus, &error))
            output_note("%s", error.message);
    }
    return is_reached;
}

static ExitStatus run(const Settings *settings) {
    double started = clock_monotonic();
    CampaignSettings plan;
    Error error;
    if (settings->junit && !start_junit(settings))
        return STATUS_USAGE;
    OnNew on_new = {.arena = settings->arena, .flags = fuzz_repeat_flags(settings)};
    if (settings->on_new && !on_new_parse(&on_new, settings->on_new, &error)) {
        error_set(&error, "--on-new: %s", error.message);
        settings_blame(settings, settings->on_new, &error);
        return output_fail(STATUS_USAGE, "%s", error.message);
    }
    if (!fuzz_read_inputs(settings, &plan, &error))
        return output_fail(STATUS_USAGE, "%s", error.message);
    ExitStatus status = compilers_open(settings, true, &plan.compilers);
    if (status != STATUS_CLEAN)
        return status;
    plan.started = started;
    status = check_reach(&plan) ? database_create(settings->db, &plan.store) : STATUS_CANNOT_TEST;
    if (status == STATUS_CLEAN)
        status = run_campaign(settings, &plan, &on_new);
    store_close(plan.store);
    compilers_close(&plan.compilers);
    return status;
}

const Command command_fuzz = {
    .name = "fuzz",
    .summary = "find, reduce and file compiler bugs",
    .usage = "[flags]",
    .description =
        "Generates kernels, runs them on every target, and compares the results with Lanesmith's evaluator. "
        "Each failure is confirmed, reduced and filed under its root cause. With no limit it runs until "
        "Ctrl-C; "
        "on an existing database it goes on with fresh seeds and the reductions that were pending.\n"
        "With both --seed and --kernels it runs that range of seeds on every target, and the same compilers "
        "always give the same verdict.",
    .example = "lanesmith fuzz --time 10m\n"
               "lanesmith fuzz --target ptx --focus pun --time 5m\n"
               "lanesmith fuzz --config smoke --known findings --junit out.xml",
    .flags = FLAG(DB) | FLAG(CONFIG) | FLAG(TIME) | FLAG(KERNELS) | FLAG(SEED) | FLAG(JOBS) | FLAG(FOCUS) |
             FLAG(AVOID) | FLAG(SIZE) | FLAG(KNOWN) | FLAG(JUNIT) | FLAG(SHARD) | FLAG(REPLAY) |
             FLAG(MUTATE) | FLAG(ON_NEW) | FLAGS_FOR_TARGETS | FLAG(JSON) | FLAG(QUIET),
    .run = run,
};
