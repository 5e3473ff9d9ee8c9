// lanesmith export: a folder a bucket, or the dashboard as static pages.
#include "cli/command.h"
#include "cli/database.h"
#include "cli/output.h"
#include "triage/export/export.h"
#include "util/text.h"
#include "web/export_html.h"

#include <stdio.h>

// All IDs are checked before anything is written.
static bool choose_buckets(Store *store, const Settings *settings, BucketRowList *rows, Error *error) {
    if (!settings->operands.count)
        return store_list(store, settings->arena, rows, error);
    LIST_EACH(prefix, &settings->operands) {
        BucketRow row = {0};
        if (!store_find(store, *prefix, &row.id, error))
            return false;
        LIST_PUSH(settings->arena, rows, row);
    }
    return true;
}

static bool export_one(Store *store, const char *id, const char *folder, Error *error) {
    Arena arena = {0};
    Bucket *bucket;
    bool exported =
        store_get(store, &arena, id, &bucket, error) && (!bucket || export_bucket(bucket, folder, error));
    if (exported && bucket)
        printf("%s/%s  %s\n", text_printable(&arena, folder), bucket->row.id.text,
               text_printable(&arena, bucket->row.title));
    arena_free(&arena);
    return exported;
}

static bool export_folders(Store *store, const Settings *settings, Error *error) {
    BucketRowList rows = {0};
    if (!choose_buckets(store, settings, &rows, error))
        return false;
    LIST_EACH(row, &rows)
        if (!export_one(store, row->id.text, settings->out, error))
            return false;
    if (!rows.count)
        output_note("%s has no findings yet", settings->db);
    return export_index(settings->out, error);
}

static bool export_pages(Store *store, const Settings *settings, Error *error) {
    if (!web_export_html(store, settings->html, error))
        return false;
    printf("%s/index.html\n", text_printable(settings->arena, settings->html));
    return true;
}

static ExitStatus run(const Settings *settings) {
    if (!settings->out && !settings->html)
        return output_fail(STATUS_USAGE, "export needs --out DIR or --html DIR");
    if (!settings->out && settings->operands.count)
        return output_fail(STATUS_USAGE, "--html writes every bucket, so IDs go only with --out");
    Store *store = database_open(settings->db, STORE_READ);
    if (!store)
        return STATUS_USAGE;
    Error error;
    bool exported = (!settings->out || export_folders(store, settings, &error)) &&
                    (!settings->html || export_pages(store, settings, &error));
    store_close(store);
    return exported ? STATUS_CLEAN : output_fail(STATUS_USAGE, "%s", error.message);
}

const Command command_export = {
    .name = "export",
    .summary = "write buckets out, each with a report and a reproducer",
    .usage = "[ID...] --out DIR [flags]",
    .description = "Each bucket, or every bucket if no ID is given, gets the folder DIR/ID with its kernel, "
                   "finding.json, report.md for the vendor, and a one-file reproducer that needs no part of "
                   "Lanesmith. DIR/README.md lists them, and `fuzz --known DIR` reads them back.",
    .example = "lanesmith export --out findings\nlanesmith export 3fa9 --out to-send --db nightly\n"
               "lanesmith export --html site",
    .flags = FLAG(DB) | FLAG(OUT) | FLAG(HTML),
    .most_operands = OPERANDS_ANY,
    .run = run,
};
