// Writes a bucket's folder, and reads folders back.
#include "triage/export/render.h"
#include "triage/store/bucket_json.h"
#include "triage/store/fields.h"
#include "triage/store/store.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PTX_FILE "kernel.ptx"
enum { FINDING_FORMAT = 1, MOST_FILE_BYTES = 32 << 20 };

static const char *const FILE_NAMES[LANG_COUNT][EXPORT_FILE_COUNT] = {
    [LANG_OPENCL] = {"kernel.cl", "kernel.ir", "finding.json", "report.md", "repro.c"},
    [LANG_CUDA] = {"kernel.cu", "kernel.ir", "finding.json", "report.md", "repro.cu"},
};

const char *export_file_name(const Bucket *bucket, ExportFile file) {
    REQUIRE(file < EXPORT_FILE_COUNT);
    return FILE_NAMES[bucket->example.language][file];
}

static void render_finding(const Bucket *bucket, Buffer *out) {
    static const char *const IN_OWN_FILES[] = {"kernel", "ir", "ptx"};
    json_t *json = bucket_to_json(bucket);
    for (size_t i = 0; i < COUNT_OF(IN_OWN_FILES); i++)
        REQUIRE(json_object_del(json, IN_OWN_FILES[i]) == 0);
    json_put(json, "format", json_integer(FINDING_FORMAT));
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    REQUIRE(text);
    buffer_printf(out, "%s\n", text);
    free(text);
    json_decref(json);
}

void export_render(const Bucket *bucket, ExportFile file, Buffer *out) {
    switch (file) {
    case EXPORT_KERNEL: buffer_puts(out, bucket->example.kernel); return;
    case EXPORT_IR: buffer_puts(out, bucket->example.ir); return;
    case EXPORT_FINDING: render_finding(bucket, out); return;
    case EXPORT_REPORT: render_report(bucket, out); return;
    case EXPORT_REPRODUCER: render_reproducer(bucket, out); return;
    case EXPORT_FILE_COUNT: break;
    }
    UNREACHABLE();
}

// A full disk must not cost the file that an earlier export wrote.
bool export_replace_file(Arena *arena, const char *folder, const char *name, const char *text, Error *error) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    const char *draft = arena_format(arena, "%s/.%s.%d", folder, name, (int)getpid());
    bool written = file_write(draft, text, strlen(text), error) &&
                   (rename(draft, path) == 0 || FAIL(error, "cannot write %s: %s", path, strerror(errno)));
    if (!written)
        (void)unlink(draft);
    return written;
}

static bool write_files(Arena *arena, const Bucket *bucket, const char *folder, Error *error) {
    bool written = folder_create(folder, error);
    for (ExportFile file = 0; file < EXPORT_FILE_COUNT && written; file++) {
        Buffer text = {0};
        export_render(bucket, file, &text);
        const char *name = export_file_name(bucket, file);
        written = export_replace_file(arena, folder, name, buffer_text(&text), error);
        buffer_free(&text);
        // The bucket's kernel may have been in the other language when it was last exported.
        for (Language language = 0; language < LANG_COUNT && written; language++)
            if (strcmp(FILE_NAMES[language][file], name) != 0)
                (void)unlink(arena_format(arena, "%s/%s", folder, FILE_NAMES[language][file]));
    }
    if (written && !*bucket->example.ptx)
        (void)unlink(arena_format(arena, "%s/" PTX_FILE, folder));
    else if (written)
        written = export_replace_file(arena, folder, PTX_FILE, bucket->example.ptx, error);
    return written;
}

bool export_bucket(const Bucket *bucket, const char *folder, Error *error) {
    REQUIRE(*bucket->row.id.text);
    Arena arena = {0};
    bool written =
        write_files(&arena, bucket, arena_format(&arena, "%s/%s", folder, bucket->row.id.text), error);
    arena_free(&arena);
    return written;
}

// NULL on failure.
static const char *read_text(Arena *arena, const char *path, Error *error) {
    Buffer bytes = {0}, text = {0};
    bool is_read = file_read(path, MOST_FILE_BYTES, &bytes, error) &&
                   text_decode(path, buffer_text(&bytes), bytes.length, &text, error);
    const char *copy = is_read ? text_as_utf8(arena, buffer_text(&text)) : NULL;
    buffer_free(&bytes);
    buffer_free(&text);
    return copy;
}

static const char *path_of(Arena *arena, const char *folder, Language language, ExportFile file) {
    return arena_format(arena, "%s/%s", folder, FILE_NAMES[language][file]);
}

static bool has_file(Arena *arena, const char *folder, ExportFile file) {
    return access(path_of(arena, folder, LANG_OPENCL, file), F_OK) == 0 ||
           access(path_of(arena, folder, LANG_CUDA, file), F_OK) == 0;
}

static bool parse_finding(Arena *arena, const char *path, Bucket *bucket, Error *error) {
    const char *text = read_text(arena, path, error);
    if (!text)
        return false;
    json_error_t syntax;
    json_t *json = json_loads(text, 0, &syntax);
    if (!json)
        return FAIL(error, "%s:%d: not JSON: %s", path, syntax.line, syntax.text);
    Error cause = {"it was written by a newer Lanesmith, in a format that this one cannot read"};
    bool parsed =
        json_integer_at(json, "format") <= FINDING_FORMAT && bucket_from_json(arena, json, bucket, &cause);
    json_decref(json);
    return parsed || FAIL(error, "%s: %s", path, cause.message);
}

static bool read_finding(Arena *arena, const char *folder, BucketList *buckets, Error *error) {
    Bucket bucket;
    BucketCase *example = &bucket.example;
    if (!parse_finding(arena, path_of(arena, folder, LANG_OPENCL, EXPORT_FINDING), &bucket, error))
        return false;
    example->kernel = read_text(arena, path_of(arena, folder, example->language, EXPORT_KERNEL), error);
    if (!example->kernel)
        return false;
    example->ir = read_text(arena, path_of(arena, folder, example->language, EXPORT_IR), error);
    if (!example->ir)
        return false;
    LIST_PUSH(arena, buckets, bucket);
    return true;
}

bool export_list_folders(Arena *arena, const char *folder, StringList *folders, Error *error) {
    StringList paths = {0};
    if (!folder_list(arena, folder, &paths, error))
        return false;
    // One with a kernel and no finding.json is listed, so that reading it says what is missing.
    LIST_EACH(path, &paths)
        if (has_file(arena, *path, EXPORT_FINDING) || has_file(arena, *path, EXPORT_IR))
            LIST_PUSH(arena, folders, *path);
    return true;
}

bool export_read(Arena *arena, const char *folder, BucketList *buckets, Error *error) {
    if (has_file(arena, folder, EXPORT_FINDING))
        return read_finding(arena, folder, buckets, error);
    if (store_exists(folder))
        return FAIL(error, "%s is a database, not a folder of findings; `lanesmith export` makes one from it",
                    folder);
    StringList folders = {0};
    if (!export_list_folders(arena, folder, &folders, error))
        return false;
    LIST_EACH(path, &folders)
        if (!read_finding(arena, *path, buckets, error))
            return false;
    return true;
}
