#include "triage/export/index.h"

#include "triage/export/finding.h"
#include "triage/export/markdown.h"
#include "triage/export/reproducer.h"
#include "triage/store/versions.h"
#include "util/files.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

typedef enum { GROUP_LIVE, GROUP_UNTESTED, GROUP_FIXED, GROUP_DISMISSED, GROUP_COUNT } Group;

static const char *const HEADINGS[GROUP_COUNT] = {
    "Live in the newest release tested", "Not run on the newest release", "Gone in the newest release",
    "Duplicates, and reports that were withdrawn"};

typedef struct {
    const char *name; // of its folder
    Group group;
    Bucket bucket;
} Entry;

static int by_compiler(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    const BucketRow *x = &a->bucket.row, *y = &b->bucket.row;
    const char *const pairs[][2] = {{x->compiler, y->compiler}, {x->stage, y->stage}, {x->title, y->title}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strcmp(pairs[i][0], pairs[i][1]) != 0)
            return strcmp(pairs[i][0], pairs[i][1]);
    return strcmp(a->name, b->name);
}

static int by_version(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

// NULL unless the result is of the finding's own kernel, and says something of its bug.
static const char *label_of(Arena *arena, const Bucket *bucket, const SetupResult *result) {
    Sighting sighting = sighting_of(bucket);
    if (!result->tested || result->verdict == VERDICT_UNSUPPORTED || result_only_compiled(bucket, result))
        return NULL;
    const char *label =
        harness_version_label(arena, &sighting, result->setup.target, result->setup.version, result->verdict);
    return label && result->verdict != VERDICT_PASS && !verdicts_alike(result->verdict, bucket->row.kind)
               ? arena_format(arena, "%s (%s)", label, verdict_name(result->verdict))
               : label;
}

// The newest release is the newest that any finding in the folder was run on.
static const Setup *newest_release(const Setup *own, const Entry *entries, size_t count) {
    const Setup *newest = own;
    for (size_t i = 0; i < count; i++)
        LIST_EACH(result, &entries[i].bucket.results)
            if (result->tested && versions_comparable(own, &result->setup) &&
                strverscmp(result->setup.version, newest->version) > 0)
                newest = &result->setup;
    return newest;
}

static Group group_of(Arena *arena, const Bucket *bucket, const char *newest) {
    if (bucket->row.state == STATE_DUPLICATE || bucket->row.state == STATE_INVALID)
        return GROUP_DISMISSED;
    const Setup *own = &bucket->example.setup;
    Group group = *bucket->first_fixed || bucket->row.state == STATE_FIXED ? GROUP_FIXED
                  : newest == own->version                                 ? GROUP_LIVE
                                                                           : GROUP_UNTESTED;
    LIST_EACH(result, &bucket->results) {
        if (!versions_comparable(own, &result->setup) || strcmp(result->setup.version, newest) != 0 ||
            !label_of(arena, bucket, result))
            continue;
        if (result->verdict != VERDICT_PASS && bucket->row.state != STATE_FIXED)
            return GROUP_LIVE;
        group = versions_pass_shows_fix(bucket, result) ? GROUP_FIXED : group;
    }
    return group;
}

// Appends a cell with the versions that fail, or pass, bar those in `listed`, which they join.
static void append_versions(Arena *arena, Buffer *out, const Bucket *bucket, bool passes,
                            StringList *listed) {
    size_t first = listed->count;
    LIST_EACH(result, &bucket->results) {
        const char *version =
            (result->verdict == VERDICT_PASS) == passes ? label_of(arena, bucket, result) : NULL;
        if (version)
            strings_append_once(arena, listed, version);
    }
    if (listed->count > first)
        qsort((void *)(listed->items + first), listed->count - first, sizeof *listed->items, by_version);
    for (size_t i = first; i < listed->count; i++) {
        buffer_puts(out, i > first ? ", " : "");
        markdown_text(out, listed->items[i]);
    }
    buffer_puts(out, " | ");
}

static void append_entry(Arena *arena, Buffer *out, const Entry *entry) {
    const Bucket *bucket = &entry->bucket;
    StringList listed = {0};
    buffer_puts(out, "| ");
    markdown_text(out, bucket->row.compiler);
    buffer_puts(out, " | ");
    append_versions(arena, out, bucket, false, &listed);
    append_versions(arena, out, bucket, true, &listed);
    buffer_printf(out, "%s | %s%s%s | [", verdict_name(bucket->row.kind),
                  bucket_state_name(bucket->row.state), *bucket->row.duplicate_of.text ? " of " : "",
                  bucket->row.duplicate_of.text);
    markdown_text(out, *bucket->row.title ? bucket->row.title : entry->name);
    buffer_puts(out, "](");
    for (const unsigned char *at = (const unsigned char *)entry->name; *at; at++)
        buffer_printf(out, isalnum(*at) || strchr("-_.", *at) ? "%c" : "%%%02X", *at);
    buffer_puts(out, "/report.md) |\n");
}

const char *index_render(Arena *arena, const char *folder, bool is_bare, Error *error) {
    StringList paths = {0};
    if (finding_has(arena, folder, ".") && !folder_list(arena, folder, &paths, error))
        return NULL;
    Entry *entries = ARENA_ARRAY(arena, Entry, paths.count);
    size_t count = 0;
    LIST_EACH(path, &paths) {
        if (!finding_has(arena, *path, FINDING_FILE))
            continue;
        entries[count].name = strrchr(*path, '/') + 1;
        if (!finding_parse(arena, *path, &entries[count++].bucket, error))
            return NULL;
    }
    size_t sizes[GROUP_COUNT] = {0};
    StringList releases = {0};
    for (size_t i = 0; i < count; i++) {
        const Setup *newest = newest_release(&entries[i].bucket.example.setup, entries, count);
        strings_add(arena, &releases, harness_compiler_label(arena, newest->target, newest->version));
        sizes[entries[i].group = group_of(arena, &entries[i].bucket, newest->version)]++;
    }
    qsort(entries, count, sizeof *entries, by_compiler);
    Buffer out = {0};
    buffer_printf(
        &out,
        "# Findings\n\n%zu finding%s. Each folder has the kernel%s Versions are those that its own kernel "
        "was run on.\n",
        count, count == 1 ? "" : "s",
        is_bare ? " and a report. From this folder, `lanesmith export ID --from . --out DIR` writes one out "
                  "with a reproducer that needs no part of Lanesmith."
                : ", a report, and a reproducer that needs no part of Lanesmith.");
    if (count) {
        buffer_puts(&out, "\nThe newest releases tested, which need not be the newest there are: ");
        markdown_text(&out, strings_join(arena, &releases, ", "));
        buffer_puts(&out, ".\n");
    }
    for (size_t i = 0; i < count; i++) {
        Group group = entries[i].group;
        if (!i || group != entries[i - 1].group)
            buffer_printf(&out,
                          "\n## %s (%zu)\n\n| Compiler | Fails on | Passes on | Kind | State | Title "
                          "|\n|---|---|---|---|---|---|\n",
                          HEADINGS[group], sizes[group]);
        append_entry(arena, &out, &entries[i]);
    }
    return buffer_take(&out, arena);
}
