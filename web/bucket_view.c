#include "web/bucket_view.h"

#include "triage/export/export.h"
#include "triage/export/report.h"
#include "triage/store/bucket_json.h"
#include "triage/store/fields.h"
#include "triage/store/versions.h"
#include "util/text.h"

enum { MOST_SIMILAR = 8 };

// Likeness by operations scores up to 1, and stated relations come before it.
typedef struct {
    const BucketRow *row;
    double score;
    const char *why;
} Likeness;

static Likeness compare(const Bucket *bucket, const BucketRow *other) {
    const BucketRow *row = &bucket->row;
    if (strcmp(row->duplicate_of.text, other->id.text) == 0)
        return (Likeness){other, 5, "the original"};
    if (strcmp(other->duplicate_of.text, row->id.text) == 0)
        return (Likeness){other, 4, "a duplicate"};
    if (strings_hold(&bucket->linked, other->id.text))
        return (Likeness){other, 3, "linked"};
    if (!row->reduced || !other->reduced || row->kind != other->kind)
        return (Likeness){0};
    if (strcmp(row->title, other->title) == 0)
        return (Likeness){other, 2, "the same title"};
    size_t shared = 0;
    LIST_EACH(operation, &row->operations)
        shared += strings_hold(&other->operations, *operation);
    if (!shared)
        return (Likeness){0};
    double share = 2.0 * (double)shared / (double)(row->operations.count + other->operations.count);
    return (Likeness){other, strcmp(row->compiler, other->compiler) == 0 ? share : share / 2,
                      share >= 1 ? "the same operations" : "operations in common"};
}

static void put_similar(json_t *json, const Bucket *bucket, const BucketRowList *rows) {
    Likeness best[MOST_SIMILAR + 1] = {0}; // the last place is for what falls off
    LIST_EACH(other, rows) {
        if (strcmp(other->id.text, bucket->row.id.text) == 0)
            continue;
        Likeness likeness = compare(bucket, other);
        size_t at = MOST_SIMILAR;
        for (; at > 0 && likeness.score > best[at - 1].score; at--)
            best[at] = best[at - 1];
        best[at] = likeness;
    }
    json_t *similar = json_array_at(json, "similar");
    for (size_t i = 0; i < MOST_SIMILAR && best[i].row; i++) {
        json_t *entry = bucket_row_to_json(best[i].row);
        json_put(entry, "why", json_string(best[i].why));
        json_push(similar, entry);
    }
}

// A pass says something of a version only where another version fails: an interpreter, or -O0, may pass on
// all.
static bool shows_absence(const Bucket *bucket, const SetupResult *pass) {
    const Setup *here = &pass->setup;
    LIST_EACH(other, &bucket->results) {
        if (result_fails(other) && target_names_match(other->setup.target, here->target) &&
            strcmp(other->setup.level, here->level) == 0 &&
            options_match(other->setup.options, here->options))
            return pass->tested && pass->verdict == VERDICT_PASS;
    }
    return false;
}

static json_t *put_places(json_t *json, const Bucket *bucket) {
    json_put(json, "language", json_of_text(language_name(bucket->example.language)));
    json_put(json, "language_title", json_of_text(language_facts(bucket->example.language)->title));
    json_put(json, "target", json_of_text(bucket->example.setup.target));
    Arena arena = {0};
    StringList failing = {0};
    json_t *targets = json_array_at(json, "failing_targets"), *versions = json_array_at(json, "versions");
    LIST_EACH(result, &bucket->results) {
        const Setup *setup = &result->setup;
        if (result_fails(result) && !strings_hold(&failing, setup->target)) {
            LIST_PUSH(&arena, &failing, setup->target);
            json_push(targets, json_of_text(setup->target));
        }
        if (!*setup->version || !versions_comparable(setup, &bucket->example.setup) ||
            !(result_fails(result) || shows_absence(bucket, result)))
            continue;
        size_t at = 0;
        while (at < json_array_size(versions) &&
               strverscmp(json_text_at(json_array_get(versions, at), "version"), setup->version) < 0)
            at++;
        if (strcmp(json_text_at(json_array_get(versions, at), "version"), setup->version) != 0)
            REQUIRE(json_array_insert_new(
                        versions, at,
                        json_pack("{sosb}", "version", json_of_text(setup->version), "fails", false)) == 0);
        if (result_fails(result))
            json_put(json_array_get(versions, at), "fails", json_true());
    }
    arena_free(&arena);
    return json;
}

json_t *bucket_summary_to_json(const Bucket *bucket) {
    return put_places(bucket_row_to_json(&bucket->row), bucket);
}

static json_t *case_to_json(const Bucket *one) {
    static const Field FIELDS[] = {FIELD(Bucket, case_id, ID),
                                   FIELD(Bucket, why, TEXT),
                                   FIELD(Bucket, behaviour, TEXT),
                                   FIELDS_AT(Bucket, row, SUMMARY_FIELDS),
                                   FIELDS_AT(Bucket, example.setup, SETUP_FIELDS),
                                   {0}};
    json_t *json = fields_write(json_object(), FIELDS, one);
    json_put(json, "kernel", json_of_text(one->example.kernel));
    return json;
}

json_t *bucket_view_to_json(const Bucket *bucket, const BucketList *cases, const BucketRowList *rows) {
    static const char *const ROLES[EXPORT_FILE_COUNT] = {
        [EXPORT_KERNEL] = "kernel",         [EXPORT_IR] = "ir",
        [EXPORT_FINDING] = "finding",       [EXPORT_REPORT] = "report",
        [EXPORT_REPRODUCER] = "reproducer",
    };
    json_t *json = put_places(bucket_to_json(bucket), bucket), *files = json_object_at(json, "files");
    for (ExportFile file = 0; file < EXPORT_FILE_COUNT; file++)
        json_put(files, ROLES[file], json_of_text(export_file_name(bucket, file)));
    Arena arena = {0};
    json_put(json, "reproduce", json_of_text(export_reproducer_command(&arena, bucket)));
    arena_free(&arena);
    Buffer command = {0};
    report_run_command(bucket, &command);
    json_put(json, "run_command", json_of_text(buffer_text(&command)));
    buffer_free(&command);
    put_similar(json, bucket, rows);
    json_t *list = json_array_at(json, "case_list");
    LIST_EACH(one, cases)
        json_push(list, case_to_json(one));
    return json;
}
