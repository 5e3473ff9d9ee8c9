// lanesmith retest: runs buckets on today's compilers, and closes or reopens them.
#include "campaign/report.h"
#include "cli/command.h"
#include "cli/compilers.h"
#include "cli/database.h"
#include "cli/output.h"
#include "triage/retest.h"
#include "triage/store/bucket_json.h"
#include "util/clock.h"
#include "util/junit.h"
#include "util/text.h"
#include "web/public.h"

#include <stdio.h>

typedef LIST_OF(BucketId) IdList;

static bool choose_buckets(const Settings *settings, Store *store, IdList *ids, Error *error) {
    LIST_EACH(prefix, &settings->operands) {
        BucketId id;
        if (!store_find(store, *prefix, &id, error))
            return false;
        LIST_PUSH(settings->arena, ids, id);
    }
    BucketRowList rows = {0};
    if (ids->count == 0 && !store_list(store, settings->arena, &rows, error))
        return false;
    LIST_EACH(row, &rows)
        LIST_PUSH(settings->arena, ids, row->id);
    return true;
}

static const struct {
    const char *name, *heading;
    JunitOutcome outcome;
} TRENDS[TREND_COUNT] = {
    [TREND_UNTESTED] = {"untested", NULL, JUNIT_SKIPPED},
    [TREND_FIXED] = {"fixed", "Fixed", JUNIT_PASSED},
    [TREND_STILL_BROKEN] = {"still-broken", "Still broken", JUNIT_PASSED},
    [TREND_NEWLY_BROKEN] = {"newly-broken", "Newly broken", JUNIT_FAILURE},
    [TREND_PASSES] = {"passes", "Broken in neither", JUNIT_PASSED},
};

static const char *verdict_on(const VersionResult *version) {
    return version->fails ? "fails" : version->passes ? "passes" : "untested";
}

// "12.6.85 fails, 13.4.92 passes"
static const char *versions_text(Arena *arena, const Retest *retest) {
    Buffer text = {0};
    LIST_EACH(version, &retest->grid.versions)
        if (version->fails || version->passes)
            buffer_printf(&text, "%s%s %s", text.length ? ", " : "", version->version, verdict_on(version));
    if (!text.length || retest->trend == TREND_UNTESTED) {
        buffer_free(&text);
        return retest->grid.reason;
    }
    return buffer_take(&text, arena);
}

static const char *change_name(const Retest *retest) {
    return retest->closed ? "closed" : retest->reopened ? "reopened" : NULL;
}

static json_t *retest_to_json(const Bucket *bucket, const Retest *retest) {
    json_t *object = bucket_row_to_json(&bucket->row), *results = json_array();
    LIST_EACH(result, &retest->grid.results) {
        const Setup *setup = &result->setup;
        REQUIRE(json_array_append_new(results,
                                      json_pack("{so so so ss}", "target", output_json_text(setup->target),
                                                "version", output_json_text(setup->version), "level",
                                                output_json_text(setup->level), "verdict",
                                                verdict_name(result->verdict))) == 0);
    }
    json_t *more =
        json_pack("{ss so so so so so}", "result", standing_name(retest->grid.standing), "reason",
                  output_json_text(retest->grid.reason), "change", output_json_text(change_name(retest)),
                  "first_bad", output_json_text(bucket->first_bad), "first_fixed",
                  output_json_text(bucket->first_fixed), "results", results);
    REQUIRE(json_object_update_new(object, more) == 0);
    json_put(object, "trend", json_string(TRENDS[retest->trend].name));
    json_t *versions = json_array_at(object, "versions"), *split = json_array_at(object, "split_into");
    LIST_EACH(version, &retest->grid.versions)
        json_push(versions, json_pack("{so ss}", "version", output_json_text(version->version), "result",
                                      verdict_on(version)));
    LIST_EACH(part, &retest->split)
        json_push(split, json_string(part->id.text));
    return object;
}

#define ROW_FORMAT "%-12s  %-8s  %-9s  %-15s  %-15s  %s\n"

static void print_row(Arena *arena, const Bucket *bucket, const Retest *retest) {
    printf(ROW_FORMAT, bucket->row.id.text, standing_name(retest->grid.standing),
           bucket_state_name(bucket->row.state),
           *bucket->first_bad ? text_printable(arena, bucket->first_bad) : "-",
           *bucket->first_fixed ? text_printable(arena, bucket->first_fixed) : "-",
           text_printable(arena, bucket->row.title));
    if (change_name(retest) || retest->grid.standing == STANDING_UNTESTED)
        printf("%12s  %s: %s\n", "", change_name(retest) ? change_name(retest) : "left as it is",
               text_printable(arena, retest->grid.reason));
    LIST_EACH(part, &retest->split)
        printf("%12s  split: a version has fixed only some of its cases, and %s takes part of them\n", "",
               part->id.text);
    fflush(stdout);
}

typedef struct {
    size_t buckets, tested, closed, reopened;
    size_t trends[TREND_COUNT];
    Buffer lists[TREND_COUNT];
    bool compares; // some bucket ran on two versions
    json_t *rows;  // NULL for a table
    Junit junit;
} Outcome;

// The file is often published, so its texts are as on a published page.
static void add_test_case(Arena *arena, Junit *junit, const Bucket *bucket, const Retest *retest) {
    json_t *texts = public_json(json_checked(json_pack("{so so}", "title", json_of_text(bucket->row.title),
                                                       "log", json_of_text(versions_text(arena, retest)))),
                                &(StringList){0});
    junit_add(junit, (JunitCase){.group = "retest",
                                 .name = arena_format(arena, "%s %s", bucket->row.id.text,
                                                      json_text_at(texts, "title")),
                                 .outcome = TRENDS[retest->trend].outcome,
                                 .message = arena_format(arena, "%s: %s", TRENDS[retest->trend].name,
                                                         json_text_at(texts, "log")),
                                 .seconds = retest->grid.seconds});
    json_decref(texts);
}

static bool report(Arena *arena, Store *store, const Retest *retest, Outcome *outcome, Error *error) {
    Bucket *bucket;
    if (!store_get(store, arena, retest->id.text, &bucket, error))
        return false;
    if (!bucket)
        return true;
    outcome->buckets += retest->split.count;
    outcome->tested += retest->grid.standing != STANDING_UNTESTED;
    outcome->closed += retest->closed;
    outcome->reopened += retest->reopened;
    outcome->trends[retest->trend]++;
    outcome->compares |= retest->grid.versions.count > 1;
    buffer_printf(&outcome->lists[retest->trend], "  %s  %s (%s)\n", bucket->row.id.text,
                  text_printable(arena, bucket->row.title),
                  text_printable(arena, versions_text(arena, retest)));
    add_test_case(arena, &outcome->junit, bucket, retest);
    if (outcome->rows)
        json_push(outcome->rows, retest_to_json(bucket, retest));
    else
        print_row(arena, bucket, retest);
    LIST_EACH(part, &retest->split)
        if (!report(arena, store, part, outcome, error))
            return false;
    return true;
}

static bool retest_one(const Compilers *compilers, Store *store, BucketId id, Outcome *outcome,
                       Error *error) {
    Arena arena = {0};
    Bucket *bucket = NULL;
    Retest retest;
    bool ok = store_get(store, &arena, id.text, &bucket, error) &&
              (!bucket || (retest_bucket(&arena, compilers, store, bucket, &retest, error) &&
                           report(&arena, store, &retest, outcome, error)));
    arena_free(&arena);
    return ok;
}

static void print_summary(Outcome *outcome) {
    for (Trend trend = 0; trend < TREND_COUNT; trend++) {
        if (!outcome->rows && outcome->compares && TRENDS[trend].heading && outcome->trends[trend])
            printf("\n%s\n%s", TRENDS[trend].heading, buffer_text(&outcome->lists[trend]));
        buffer_free(&outcome->lists[trend]);
    }
    if (outcome->rows)
        output_json(outcome->rows);
    fflush(stdout);
    output_note("%zu of %zu buckets retested: %zu closed, %zu reopened", outcome->tested, outcome->buckets,
                outcome->closed, outcome->reopened);
    output_note("%zu fixed, %zu still broken, %zu newly broken", outcome->trends[TREND_FIXED],
                outcome->trends[TREND_STILL_BROKEN], outcome->trends[TREND_NEWLY_BROKEN]);
}

// `shortfall` is NULL if the run did all that it should.
static bool write_junit(const Settings *settings, Junit *junit, const char *shortfall, double seconds) {
    Error error;
    junit_add(junit, (JunitCase){.group = "run",
                                 .name = "the buckets were retested",
                                 .outcome = shortfall ? JUNIT_ERROR : JUNIT_PASSED,
                                 .message = shortfall ? shortfall : ""});
    bool ok = !settings->junit || junit_write(junit, settings->junit, seconds, &error);
    if (!ok)
        output_note("--junit: %s", error.message);
    buffer_free(&junit->cases);
    return ok;
}

static const char UNFINISHED[] = "lanesmith retest did not finish; its standard error says why";

static ExitStatus retest_all(const Settings *settings, const Compilers *compilers, Store *store,
                             const IdList *ids) {
    double started = clock_monotonic();
    Outcome outcome = {.buckets = ids->count, .rows = settings->json ? json_array() : NULL};
    if (!settings->json && ids->count > 0)
        printf(ROW_FORMAT, "ID", "RESULT", "STATE", "FIRST BAD", "FIRST FIXED", "TITLE");
    Error error;
    bool ok = true;
    for (size_t i = 0; ok && i < ids->count && !pool_cancelled(compilers->pool); i++)
        ok = retest_one(compilers, store, ids->items[i], &outcome, &error);
    print_summary(&outcome);
    const char *shortfall = !ok                               ? UNFINISHED
                            : pool_cancelled(compilers->pool) ? "interrupted"
                            : ids->count > 0 && outcome.tested == 0
                                ? "none of the compilers here can show these bugs"
                                : NULL;
    if (shortfall)
        output_note("%s", ok ? shortfall : error.message);
    bool written = write_junit(settings, &outcome.junit, shortfall, clock_monotonic() - started);
    return ok && outcome.reopened > 0 ? STATUS_FINDING
           : shortfall || !written    ? STATUS_CANNOT_TEST
                                      : STATUS_CLEAN;
}

static ExitStatus run(const Settings *settings) {
    // So that a bad path shows at once, and a run that dies leaves no older run's pass.
    if (!write_junit(settings, &(Junit){0}, UNFINISHED, 0))
        return STATUS_USAGE;
    Store *store = database_open(settings->db, STORE_WRITE);
    if (!store)
        return STATUS_USAGE;
    Error error;
    IdList ids = {0};
    Compilers compilers;
    ExitStatus status = choose_buckets(settings, store, &ids, &error)
                            ? compilers_open(settings, false, &compilers)
                            : output_fail(STATUS_USAGE, "%s", error.message);
    if (status == STATUS_CLEAN) {
        status = retest_all(settings, &compilers, store, &ids);
        compilers_close(&compilers);
    }
    store_close(store);
    return status;
}

const Command command_retest = {
    .name = "retest",
    .summary = "run buckets on today's compilers; close what is fixed",
    .usage = "[ID...] [flags]",
    .description = "With no ID, it retests every case of every bucket. A bucket is closed when no compiler "
                   "here fails on it, and one "
                   "that used to, or a later version, passes with the same device and options. A bucket "
                   "splits if a version has fixed "
                   "only some of its cases. A fixed bucket that fails on a version that should have the fix "
                   "is reopened, and the "
                   "status is then 1. A bucket whose compiler is absent is left as it is. Given two versions "
                   "of a compiler, it lists "
                   "what is fixed, still broken and newly broken from the older to the newer.",
    .example =
        "lanesmith retest\nlanesmith retest 3f2a --nvrtc /usr/local/cuda-12.6 --nvrtc /usr/local/cuda-13.0",
    .flags = FLAG(DB) | FLAG(JOBS) | (FLAGS_FOR_TARGETS & ~FLAG(LEVEL)) | FLAG(JSON) | FLAG(JUNIT),
    .most_operands = OPERANDS_ANY,
    .run = run,
};
