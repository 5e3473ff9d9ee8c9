#include "triage/store/bucket_json.h"

#include "triage/store/bucket_fields.h"

const Field SUMMARY_FIELDS[] = {
    {"kind", FIELD_VERDICT, offsetof(BucketRow, kind)},
    {"title", FIELD_TEXT, offsetof(BucketRow, title)},
    {"compiler", FIELD_TEXT, offsetof(BucketRow, compiler)},
    {"stage", FIELD_TEXT, offsetof(BucketRow, stage)},
    {"reduced", FIELD_BOOL, offsetof(BucketRow, reduced)},
    {"interpreted", FIELD_BOOL, offsetof(BucketRow, interpreted)},
    {"suspect", FIELD_BOOL, offsetof(BucketRow, suspect)},
    {"lines", FIELD_U32, offsetof(BucketRow, lines)},
    {"operations", FIELD_TEXTS, offsetof(BucketRow, operations)},
    {0},
};

const Field DECISION_FIELDS[] = {
    {"state", FIELD_STATE, offsetof(BucketRow, state)},
    {"link", FIELD_TEXT, offsetof(BucketRow, link)},
    {"duplicate_of", FIELD_ID, offsetof(BucketRow, duplicate_of)},
    {0},
};

static const Field ID_FIELDS[] = {{"id", FIELD_ID, offsetof(BucketRow, id)}, {0}};

static const Field COUNT_FIELDS[] = {
    {"hits", FIELD_U64, offsetof(BucketRow, hits)},
    {"first_seen", FIELD_I64, offsetof(BucketRow, first_seen)},
    {"last_seen", FIELD_I64, offsetof(BucketRow, last_seen)},
    {0},
};

static const Field *const ROW_TABLES[] = {ID_FIELDS, SUMMARY_FIELDS, DECISION_FIELDS, COUNT_FIELDS};

const Field ANALYSIS_FIELDS[] = {
    {"key", FIELD_TEXT, offsetof(Bucket, key)},
    {"cure", FIELD_TEXT, offsetof(Bucket, cure)},
    {"features", FIELD_TEXTS, offsetof(Bucket, features)},
    {"reduce_compiles", FIELD_U32, offsetof(Bucket, reduce_compiles)},
    {"reduce_seconds", FIELD_REAL, offsetof(Bucket, reduce_seconds)},
    {0},
};

const Field VERSION_FIELDS[] = {
    {"first_bad", FIELD_TEXT, offsetof(Bucket, first_bad)},
    {"first_fixed", FIELD_TEXT, offsetof(Bucket, first_fixed)},
    {0},
};

const Field RELATION_FIELDS[] = {
    {"linked", FIELD_TEXTS, offsetof(Bucket, linked)},
    {"samples", FIELD_TEXTS, offsetof(Bucket, samples)},
    {0},
};

static const Field *const BUCKET_TABLES[] = {ANALYSIS_FIELDS, VERSION_FIELDS, RELATION_FIELDS};

const Field CASE_FIELDS[] = {
    {"language", FIELD_LANGUAGE, offsetof(BucketCase, language)},
    {"recipe", FIELD_TEXT, offsetof(BucketCase, recipe)},
    {"block", FIELD_EXTENT, offsetof(BucketCase, block)},
    {"grid", FIELD_EXTENT, offsetof(BucketCase, grid)},
    {"texture", FIELD_BOOL, offsetof(BucketCase, texture)},
    {"input", FIELD_WORDS, offsetof(BucketCase, input)},
    {"expected", FIELD_WORDS, offsetof(BucketCase, expected)},
    {"actual", FIELD_WORDS, offsetof(BucketCase, actual)},
    {"names", FIELD_TEXTS, offsetof(BucketCase, names)},
    {"fault_lines", FIELD_NUMBERS, offsetof(BucketCase, fault_lines)},
    {"punning", FIELD_TEXT, offsetof(BucketCase, punning)},
    {"well_defined", FIELD_TEXTS, offsetof(BucketCase, well_defined)},
    {"time_limit", FIELD_REAL, offsetof(BucketCase, time_limit)},
    {"log", FIELD_TEXT, offsetof(BucketCase, log)},
    {"kernel", FIELD_TEXT, offsetof(BucketCase, kernel)},
    {"ir", FIELD_TEXT, offsetof(BucketCase, ir)},
    {"ptx", FIELD_TEXT, offsetof(BucketCase, ptx)},
    {0},
};

const Field SETUP_FIELDS[] = {
    {"target", FIELD_TEXT, offsetof(Setup, target)},     {"version", FIELD_TEXT, offsetof(Setup, version)},
    {"device", FIELD_TEXT, offsetof(Setup, device)},     {"driver", FIELD_TEXT, offsetof(Setup, driver)},
    {"platform", FIELD_TEXT, offsetof(Setup, platform)}, {"level", FIELD_TEXT, offsetof(Setup, level)},
    {"options", FIELD_TEXT, offsetof(Setup, options)},   {0},
};

static const Field RESULT_FIELDS[] = {
    {"verdict", FIELD_VERDICT, offsetof(SetupResult, verdict)},
    {"tested", FIELD_BOOL, offsetof(SetupResult, tested)},
    {"hits", FIELD_U64, offsetof(SetupResult, hits)},
    {"when", FIELD_I64, offsetof(SetupResult, when)},
    {0},
};

const Field NOTE_FIELDS[] = {
    {"when", FIELD_I64, offsetof(BucketNote, when)},
    {"text", FIELD_TEXT, offsetof(BucketNote, text)},
    {0},
};

json_t *bucket_row_to_json(const BucketRow *row) {
    json_t *json = json_checked(json_object());
    for (size_t i = 0; i < COUNT_OF(ROW_TABLES); i++)
        fields_write(json, ROW_TABLES[i], row);
    json_put(json, "evidence", json_string(row->interpreted ? "interpreted" : "hardware"));
    return json;
}

json_t *bucket_rows_to_json(const BucketRowList *rows) {
    json_t *json = json_checked(json_array());
    LIST_EACH(row, rows)
        json_push(json, bucket_row_to_json(row));
    return json;
}

json_t *bucket_to_json(const Bucket *bucket) {
    json_t *json = bucket_row_to_json(&bucket->row);
    fields_write(json, SETUP_FIELDS, &bucket->example.setup);
    for (size_t i = 0; i < COUNT_OF(BUCKET_TABLES); i++)
        fields_write(json, BUCKET_TABLES[i], bucket);
    fields_write(json, CASE_FIELDS, &bucket->example);
    json_t *results = json_array_at(json, "results"), *notes = json_array_at(json, "notes");
    LIST_EACH(result, &bucket->results) {
        json_t *cell = fields_write(json_object(), SETUP_FIELDS, &result->setup);
        json_push(results, fields_write(cell, RESULT_FIELDS, result));
    }
    LIST_EACH(note, &bucket->notes)
        json_push(notes, fields_write(json_object(), NOTE_FIELDS, note));
    return json;
}

bool bucket_read_notes(Arena *arena, const json_t *notes, Bucket *bucket, Error *error) {
    for (size_t i = 0; i < json_array_size(notes); i++) {
        BucketNote note = {0};
        if (!fields_read(arena, json_array_get(notes, i), NOTE_FIELDS, &note, error))
            return false;
        LIST_PUSH(arena, &bucket->notes, note);
    }
    return true;
}

static bool read_results(Arena *arena, const json_t *results, Bucket *bucket, Error *error) {
    for (size_t i = 0; i < json_array_size(results); i++) {
        SetupResult result = {0};
        const json_t *cell = json_array_get(results, i);
        if (!fields_read(arena, cell, SETUP_FIELDS, &result.setup, error) ||
            !fields_read(arena, cell, RESULT_FIELDS, &result, error))
            return false;
        LIST_PUSH(arena, &bucket->results, result);
    }
    return true;
}

bool bucket_from_json(Arena *arena, const json_t *json, Bucket *bucket, Error *error) {
    static const char *const REQUIRED[] = {"id", "key", "kind", "language", "target"};
    *bucket = (Bucket){0};
    if (!json_is_object(json))
        return FAIL(error, "a finding must be a JSON object");
    for (size_t i = 0; i < COUNT_OF(REQUIRED); i++) {
        const json_t *value = json_object_get(json, REQUIRED[i]);
        if (!value || json_is_null(value) || (json_is_string(value) && !json_string_length(value)))
            return FAIL(error, "\"%s\" is missing", REQUIRED[i]);
    }
    for (size_t i = 0; i < COUNT_OF(ROW_TABLES); i++)
        if (!fields_read(arena, json, ROW_TABLES[i], &bucket->row, error))
            return false;
    for (size_t i = 0; i < COUNT_OF(BUCKET_TABLES); i++)
        if (!fields_read(arena, json, BUCKET_TABLES[i], bucket, error))
            return false;
    return fields_read(arena, json, CASE_FIELDS, &bucket->example, error) &&
           fields_read(arena, json, SETUP_FIELDS, &bucket->example.setup, error) &&
           read_results(arena, json_object_get(json, "results"), bucket, error) &&
           bucket_read_notes(arena, json_object_get(json, "notes"), bucket, error);
}
