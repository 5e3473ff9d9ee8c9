#include "triage/export/export.h"

#include "triage/export/index.h"
#include "triage/export/report.h"
#include "triage/export/reproducer.h"
#include "triage/store/bucket_json.h"
#include "triage/store/fields.h"
#include "triage/store/join.h"
#include "util/files.h"
#include "util/text.h"

#define RECORD_FILE ".exported"
#define INDEX_FILE "README.md"
#define INDEX_MARK "<!-- Written by `lanesmith export`, which refreshes this file unless it is edited. -->"

const char *export_file_name(const Bucket *bucket, ExportFile file) {
    return (const char *[]){kernel_file_of(bucket),   FINDING_IR_FILE, FINDING_FILE, "report.md",
                            harness_of(bucket)->file, STAGE_CODE_FILE}[file];
}

const char *export_reproducer_command(Arena *arena, const Bucket *bucket) {
    Sighting sighting = sighting_of(bucket);
    return harness_command(arena, &sighting);
}

const char *export_text(Arena *arena, const Bucket *bucket, ExportFile file) {
    Buffer out = {0};
    switch (file) {
    case EXPORT_KERNEL: return kernel_to_send(arena, bucket);
    case EXPORT_IR: return bucket->example.ir;
    case EXPORT_PTX: return finding_is_of_code(bucket) ? "" : bucket->example.ptx;
    case EXPORT_FINDING: return finding_text(arena, bucket_to_json(bucket));
    case EXPORT_REPORT: report_render(bucket, false, &out); break;
    case EXPORT_REPRODUCER: reproducer_render(bucket, &out); break;
    }
    return buffer_take(&out, arena);
}

void export_render(const Bucket *bucket, ExportFile file, Buffer *out) {
    Arena arena = {0};
    buffer_puts(out, export_text(&arena, bucket, file));
    arena_free(&arena);
}

// Whether git is told to leave the reproducers out, so that readers will not have them.
static bool is_bare(Arena *arena, const char *folder) {
    const char *rules = file_read_text(arena, arena_format(arena, "%s/.gitignore", folder), 1 << 20, NULL);
    return rules && strstr(arena_format(arena, "\n%s\n", rules), "\nrepro.*\n");
}

// A compiler that crashes prints where it is installed. Of each absolute path, only the file's name stays.
static const char *without_folders(Arena *arena, const char *log) {
    static const char WORD_ENDS[] = " \t\n\"'`=()";
    Buffer out = {0};
    for (const char *at = log; at && *at;) {
        const char *end = at + MAX_OF(strcspn(at, WORD_ENDS), 1),
                   *last = memrchr(at, '/', (size_t)(end - at));
        if (*at == '/' && last > at + 1)
            at = last + 1;
        buffer_append(&out, at, (size_t)(end - at));
        at = end;
    }
    return buffer_take(&out, arena);
}

static void forget_machine(Arena *arena, Bucket *bucket) {
    bucket->example.library = bucket->example.icd = "";
    bucket->example.log = without_folders(arena, bucket->example.log);
}

// With no record, the kernel and the code are unedited if the report beside them quotes them whole. The
// report and the reproducer cannot be told from edited ones, so they stay, and get fresh ones beside them.
static void vouch_by_report(Folder *folder, const Bucket *old, const Bucket *fresh) {
    const char *report = folder_text(folder, export_file_name(old, EXPORT_REPORT));
    const char *const names[] = {kernel_file_of(old), STAGE_CODE_FILE};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = folder_text(folder, names[i]);
        const char *at =
            report && text ? strstr(report, arena_format(folder->arena, "\n%s```\n", text)) : NULL;
        const char *line = at ? memrchr(report, '\n', (size_t)(at - report)) : NULL;
        if (line && text_starts_with(line, "\n```"))
            folder_vouch(folder, names[i], text);
    }
    // Where the report has this very kernel, files that differ from it were edited.
    if (report && strstr(report, fresh->example.kernel)) {
        folder_vouch(folder, kernel_file_of(fresh), fresh->example.kernel);
        folder_vouch(folder, FINDING_IR_FILE, fresh->example.ir);
        folder_vouch(folder, STAGE_CODE_FILE, fresh->example.ptx);
    }
}

// Joins the folder's finding with `fresh`. Returns the JSON of the old one, or NULL if it cannot be read.
static const char *join(Folder *folder, const Bucket *fresh, Bucket *joined) {
    Bucket old;
    Error *error = &folder->export->error;
    const char *json = finding_parse(folder->arena, folder->path, &old, error);
    if (!json || (strcmp(old.row.id.text, fresh->row.id.text) != 0 &&
                  !FAIL(error, "%s holds another finding, %s", folder->path, old.row.id.text)))
        return NULL;
    if (!folder->has_record)
        vouch_by_report(folder, &old, fresh);
    // Where the folder was given these very texts, they stand in for files that were edited or deleted since.
    if (folder_is_ours(folder, kernel_file_of(&old), fresh->example.kernel) ||
        folder_is_ours(folder, kernel_file_of(&old), kernel_to_send(folder->arena, fresh)))
        old.example.kernel = fresh->example.kernel;
    if (folder_is_ours(folder, FINDING_IR_FILE, fresh->example.ir))
        old.example.ir = fresh->example.ir;
    if (folder_is_ours(folder, STAGE_CODE_FILE, fresh->example.ptx))
        old.example.ptx = fresh->example.ptx;
    if (!finding_read_case(folder->arena, folder->path, &old, error))
        return NULL;
    *joined = bucket_join(folder->arena, &old, fresh);
    return json;
}

static void put_files(Folder *folder, const Bucket *bucket, const Bucket *fresh, const char *old_json,
                      bool bare) {
    // The files of a case must agree, so when a better one comes, even edited files give way.
    bool is_replaced = old_json && bucket->example.recipe == fresh->example.recipe;
    static const ExportFile CASE_FILES[] = {EXPORT_KERNEL, EXPORT_IR, EXPORT_PTX};
    for (size_t i = 0; i < COUNT_OF(CASE_FILES) - finding_is_of_code(bucket); i++) {
        const char *name = export_file_name(bucket, CASE_FILES[i]),
                   *text = export_text(folder->arena, bucket, CASE_FILES[i]);
        if (CASE_FILES[i] == EXPORT_KERNEL ? bucket->example.kernel == fresh->example.kernel
                                           : text == export_text(folder->arena, fresh, CASE_FILES[i]))
            folder_put(folder, name, text, is_replaced ? EDITED_IS_COPIED : EDITED_STAYS);
        else
            folder_put(folder, name, NULL, EDITED_IS_JOINED);
    }
    json_t *json = bucket_to_json(bucket),
           *old = json_checked(json_loads(old_json ? old_json : "{}", 0, NULL));
    REQUIRE(json_object_update_missing(json, old) == 0); // fields of the user's own
    json_decref(old);
    folder_put(folder, FINDING_FILE, finding_text(folder->arena, json),
               is_replaced ? EDITED_IS_COPIED : EDITED_IS_JOINED);
    Buffer report = {0};
    report_render(bucket, bare, &report);
    folder_put(folder, export_file_name(bucket, EXPORT_REPORT), buffer_take(&report, folder->arena),
               EDITED_STAYS);
    folder_put(folder, harness_of(bucket)->file, export_text(folder->arena, bucket, EXPORT_REPRODUCER),
               EDITED_STAYS);
}

bool export_bucket(Export *export, const Bucket *bucket, const char *path) {
    Arena arena = {0};
    Folder folder =
        folder_open(export, &arena, arena_format(&arena, "%s/%s", path, bucket->row.id.text), RECORD_FILE);
    Bucket joined = *bucket;
    const char *old_json = NULL;
    bool ok = !finding_has(&arena, folder.path, FINDING_FILE) || (old_json = join(&folder, bucket, &joined));
    // A folder under git is read on other machines.
    bool bare = is_bare(&arena, path);
    if (bare) {
        forget_machine(&arena, &joined);
        joined.others.items = arena_copy(&arena, joined.others.items, joined.others.count, sizeof joined);
        LIST_EACH(other, &joined.others)
            forget_machine(&arena, other);
    }
    if (ok)
        put_files(&folder, &joined, bucket, old_json, bare);
    ok = ok && folder_commit(&folder);
    arena_free(&arena);
    return ok;
}

bool export_index(Export *export, const char *path) {
    Arena arena = {0};
    Folder folder = folder_open(export, &arena, path, RECORD_FILE);
    const char *index = index_render(&arena, path, is_bare(&arena, path), &export->error);
    if (index)
        folder_put(&folder, INDEX_FILE, arena_format(&arena, INDEX_MARK "\n\n%s", index), EDITED_STAYS);
    bool ok = index && folder_commit(&folder);
    arena_free(&arena);
    return ok;
}
