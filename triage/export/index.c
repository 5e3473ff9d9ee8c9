// The README.md of an export folder. It is made from what the folder holds, so exports from several
// databases add up.
#include "triage/export/markdown.h"
#include "triage/export/render.h"
#include "util/files.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#define INDEX_FILE "README.md"
#define INDEX_MARK "<!-- Written by `lanesmith export`, which replaces this file. -->"
enum { MOST_INDEX_BYTES = 64 << 20 };

typedef struct {
    const char *name; // of its folder
    Bucket bucket;
} Entry;

static int by_compiler(const void *first, const void *second) {
    const Entry *a = first, *b = second;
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

static bool has_version(const StringList *versions, const char *version) {
    LIST_EACH(known, versions)
        if (strcmp(*known, version) == 0)
            return true;
    return false;
}

static void append_versions(Buffer *out, StringList *versions) {
    if (versions->count)
        qsort((void *)versions->items, versions->count, sizeof *versions->items, by_version);
    for (size_t i = 0; i < versions->count; i++) {
        buffer_puts(out, i ? ", " : "");
        markdown_text(out, versions->items[i]);
    }
    buffer_puts(out, " | ");
}

// An interpreter runs no machine code, so its pass says nothing of a bug that was seen on hardware.
static bool clears_version(const Bucket *bucket, const SetupResult *result) {
    bool is_interpreted = text_starts_with(result->setup.target, "ptx");
    return result->verdict == VERDICT_PASS &&
           (!is_interpreted || strcmp(bucket->row.stage, "ptxas") != 0 || fails_to_compile(bucket));
}

// A bare version means nothing beside another vendor's.
static bool is_of_its_compiler(const Bucket *bucket, const Setup *setup) {
    bool is_opencl = text_starts_with(setup->target, "cl:");
    return is_opencl ? text_starts_with(setup->target + 3, bucket->row.compiler)
                     : strcmp(bucket->row.compiler, "nvidia") == 0;
}

static const char *version_label(Arena *arena, const Setup *setup) {
    return text_starts_with(setup->target, "cl:nvidia") ? arena_format(arena, "OpenCL %s", setup->version)
                                                        : setup->version;
}

static void append_entry(Arena *arena, Buffer *out, const Entry *entry) {
    const Bucket *bucket = &entry->bucket;
    StringList failing = {0}, passing = {0};
    LIST_EACH(result, &bucket->results) {
        const char *version = version_label(arena, &result->setup);
        if (is_of_its_compiler(bucket, &result->setup) && result->verdict == bucket->row.kind &&
            !has_version(&failing, version))
            LIST_PUSH(arena, &failing, version);
    }
    LIST_EACH(result, &bucket->results) {
        const char *version = version_label(arena, &result->setup);
        if (is_of_its_compiler(bucket, &result->setup) && clears_version(bucket, result) &&
            !has_version(&failing, version) && !has_version(&passing, version))
            LIST_PUSH(arena, &passing, version);
    }
    buffer_puts(out, "| ");
    markdown_text(out, bucket->row.compiler);
    buffer_puts(out, " | ");
    append_versions(out, &failing);
    append_versions(out, &passing);
    buffer_printf(out, "%s | %s | [", verdict_name(bucket->row.kind), bucket_state_name(bucket->row.state));
    markdown_text(out, *bucket->row.title ? bucket->row.title : entry->name);
    buffer_puts(out, "](");
    for (const unsigned char *at = (const unsigned char *)entry->name; *at; at++)
        buffer_printf(out, isalnum(*at) || strchr("-_.", *at) ? "%c" : "%%%02X", *at);
    buffer_puts(out, "/report.md) |\n");
}

static bool render_index(Arena *arena, const char *folder, Buffer *out, Error *error) {
    StringList paths = {0};
    if (!export_list_folders(arena, folder, &paths, error))
        return false;
    Entry *entries = ARENA_ARRAY(arena, Entry, paths.count);
    for (size_t i = 0; i < paths.count; i++) {
        BucketList one = {0};
        if (!export_read(arena, paths.items[i], &one, error))
            return false;
        if (one.count != 1)
            return FAIL(error, "%s has no finding.json", paths.items[i]);
        entries[i] = (Entry){strrchr(paths.items[i], '/') + 1, one.items[0]};
    }
    qsort(entries, paths.count, sizeof *entries, by_compiler);
    buffer_printf(out,
                  INDEX_MARK
                  "\n\n# Findings\n\n%zu finding%s. Each folder has the kernel, a report, and a "
                  "reproducer that needs no part of Lanesmith.\n\n"
                  "| Compiler | Fails on | Passes on | Kind | State | Title |\n|---|---|---|---|---|---|\n",
                  paths.count, paths.count == 1 ? "" : "s");
    for (size_t i = 0; i < paths.count; i++)
        append_entry(arena, out, &entries[i]);
    return true;
}

static bool is_someone_elses(const char *path) {
    Buffer text = {0};
    bool is_ours = access(path, F_OK) != 0 || (file_read(path, MOST_INDEX_BYTES, &text, NULL) &&
                                               text_starts_with(buffer_text(&text), INDEX_MARK));
    buffer_free(&text);
    return !is_ours;
}

bool export_index(const char *folder, Error *error) {
    Arena arena = {0};
    Buffer text = {0};
    bool done = is_someone_elses(arena_format(&arena, "%s/" INDEX_FILE, folder)) ||
                (folder_create(folder, error) && render_index(&arena, folder, &text, error) &&
                 export_replace_file(&arena, folder, INDEX_FILE, buffer_text(&text), error));
    buffer_free(&text);
    arena_free(&arena);
    return done;
}
