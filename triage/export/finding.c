#include "triage/export/finding.h"

#include "triage/export/reproducer.h"
#include "triage/store/bucket_json.h"
#include "triage/store/fields.h"
#include "triage/store/store.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { FINDING_FORMAT = 1, MOST_FILE_BYTES = 32 << 20 };

const char *finding_text(Arena *arena, json_t *json) {
    static const char *const IN_OWN_FILES[] = {"kernel", "ir", "ptx"};
    for (size_t i = 0; i < COUNT_OF(IN_OWN_FILES); i++)
        (void)json_object_del(json, IN_OWN_FILES[i]);
    json_put(json, "format", json_integer(FINDING_FORMAT));
    char *dump = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    REQUIRE(dump);
    const char *text = arena_format(arena, "%s\n", dump);
    free(dump);
    json_decref(json);
    return text;
}

bool finding_is_of_code(const Bucket *bucket) {
    return strcmp(kernel_file_of(bucket), STAGE_CODE_FILE) == 0;
}

bool finding_has(Arena *arena, const char *folder, const char *name) {
    struct stat status;
    return lstat(arena_format(arena, "%s/%s", folder, name), &status) == 0;
}

// A field that is absent would read as empty, and change what the finding explains.
static bool check_fields(json_t *json, Error *error) {
    const json_t *format = json_object_get(json, "format");
    if (json_integer_value(format) > FINDING_FORMAT)
        return FAIL(error, "it was written by a newer Lanesmith, in a format that this one cannot read");
    if (json_is_object(json) && json_integer_value(format) != FINDING_FORMAT)
        return FAIL(error, "\"format\" must be %d", FINDING_FORMAT);
    static const char *const NEEDED[] = {
        "title", "compiler",  "stage",       "state", "reduced", "version", "level",    "options",
        "cure",  "first_bad", "first_fixed", "block", "grid",    "input",   "expected", "results"};
    for (size_t i = 0; i < COUNT_OF(NEEDED) && format; i++)
        if (!json_object_get(json, NEEDED[i]) || json_is_null(json_object_get(json, NEEDED[i])))
            return FAIL(error, "\"%s\" is missing", NEEDED[i]);
    static const char *const LISTS[][2] = {{"results", "verdict"}, {"results", "target"}, {"notes", "text"}};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        const json_t *list = json_object_get(json, LISTS[i][0]);
        bool is_whole = !list || json_is_array(list);
        for (size_t at = 0; at < json_array_size(list); at++)
            is_whole &= *json_text_at(json_array_get(list, at), LISTS[i][1]) != '\0';
        if (!is_whole)
            return FAIL(error, "\"%s\" must be an array of objects, each with a \"%s\"", LISTS[i][0],
                        LISTS[i][1]);
    }
    return true;
}

const char *finding_parse(Arena *arena, const char *folder, Bucket *bucket, Error *error) {
    const char *path = arena_format(arena, "%s/" FINDING_FILE, folder);
    const char *text = file_read_text(arena, path, MOST_FILE_BYTES, error);
    if (!text)
        return NULL;
    json_error_t syntax;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &syntax);
    if (!json) {
        error_set(error, "%s:%d: not JSON: %s", path, syntax.line, syntax.text);
        return NULL;
    }
    bool parsed = (check_fields(json, error) && bucket_from_json(arena, json, bucket, error)) ||
                  FAIL(error, "%s: %s", path, error->message);
    json_decref(json);
    return parsed ? text : NULL;
}

static bool read_part(Arena *arena, const char *folder, const char *name, const char **part, Error *error) {
    if (**part)
        return true;
    const char *path = arena_format(arena, "%s/%s", folder, name);
    const char *text = file_read_text(arena, path, MOST_FILE_BYTES, error);
    *part = text ? text_as_utf8(arena, text) : "";
    return text && (*text || FAIL(error, "%s is empty", path));
}

bool finding_read_case(Arena *arena, const char *folder, Bucket *bucket, Error *error) {
    BucketCase *example = &bucket->example;
    (void)read_part(arena, folder, STAGE_CODE_FILE, &example->ptx, NULL);
    bool has_kernel = read_part(arena, folder, kernel_file_of(bucket), &example->kernel, error);
    example->kernel = kernel_as_stored(arena, example->kernel);
    return has_kernel && (strstr(bucket->key, SOURCE_KEY_MARK) ||
                          read_part(arena, folder, FINDING_IR_FILE, &example->ir, error));
}

static bool read_finding(Arena *arena, const char *folder, BucketList *buckets, Error *error) {
    Bucket bucket;
    if (!finding_parse(arena, folder, &bucket, error) || !finding_read_case(arena, folder, &bucket, error))
        return false;
    LIST_PUSH(arena, buckets, bucket);
    return true;
}

// What is left of a finding counts as one, so that reading it says what is missing.
static bool is_finding(Arena *arena, const char *folder) {
    BucketId id;
    return finding_has(arena, folder, FINDING_FILE) || finding_has(arena, folder, FINDING_IR_FILE) ||
           bucket_id_parse(basename(folder), &id);
}

// Anything else may lie among findings, unless it could hide some.
static bool hides_none(Arena *arena, const char *path, Error *error) {
    StringList inner = {0};
    if (!folder_list(arena, path, &inner, error))
        return errno == ENOTDIR;
    LIST_EACH(each, &inner)
        if (finding_has(arena, *each, FINDING_FILE))
            return FAIL(error, "the finding %s lies a level too deep; move it up, or out", *each);
    return true;
}

bool export_read(Arena *arena, const char *folder, BucketList *buckets, Error *error) {
    if (finding_has(arena, folder, FINDING_FILE) || finding_has(arena, folder, FINDING_IR_FILE))
        return read_finding(arena, folder, buckets, error);
    if (store_exists(folder))
        return FAIL(error, "%s is a database, not a folder of findings; `lanesmith export` makes one from it",
                    folder);
    StringList paths = {0};
    if (!folder_list(arena, folder, &paths, error))
        return false;
    LIST_EACH(path, &paths)
        if (!(is_finding(arena, *path) ? read_finding(arena, *path, buckets, error)
                                       : hides_none(arena, *path, error)))
            return false;
    return true;
}
