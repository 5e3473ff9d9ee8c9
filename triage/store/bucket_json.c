#include "triage/store/bucket_json.h"

const Field SUMMARY_FIELDS[] = {
    FIELD(BucketRow, kind, VERDICT),
    FIELD(BucketRow, title, TEXT),
    FIELD(BucketRow, compiler, TEXT),
    FIELD(BucketRow, stage, TEXT),
    FIELD(BucketRow, reduced, BOOL),
    FIELD(BucketRow, interpreted, BOOL),
    FIELD(BucketRow, suspect, BOOL),
    FIELD(BucketRow, lines, U32),
    FIELD(BucketRow, operations, TEXTS),
    FIELD(BucketRow, pass, TEXT),
    {0},
};

const Field DECISION_FIELDS[] = {
    FIELD(BucketRow, state, STATE),
    FIELD(BucketRow, link, TEXT),
    FIELD(BucketRow, duplicate_of, ID),
    {0},
};

static const Field ROW_FIELDS[] = {
    FIELD(BucketRow, id, ID),          FIELDS_OF(SUMMARY_FIELDS),        FIELDS_OF(DECISION_FIELDS),
    FIELD(BucketRow, cases, U32),      FIELD(BucketRow, linked, TEXTS),  FIELD(BucketRow, hits, U64),
    FIELD(BucketRow, first_seen, I64), FIELD(BucketRow, last_seen, I64), {0},
};

const Field ANALYSIS_FIELDS[] = {
    FIELD(Bucket, key, TEXT),
    FIELD(Bucket, cure, TEXT),
    FIELD(Bucket, behaviour, TEXT),
    FIELD(Bucket, pass_change, TEXT),
    FIELD(Bucket, features, TEXTS),
    FIELD(Bucket, reduce_compiles, U32),
    FIELD(Bucket, reduce_seconds, REAL),
    {0},
};

const Field VERSION_FIELDS[] = {FIELD(Bucket, first_bad, TEXT), FIELD(Bucket, first_fixed, TEXT), {0}};

static const Field NOTE_FIELDS[] = {FIELD(BucketNote, when, I64), FIELD(BucketNote, text, TEXT), {0}};

const Field RELATION_FIELDS[] = {
    FIELD(Bucket, linked, TEXTS),
    FIELD(Bucket, samples, TEXTS),
    FIELD(Bucket, absorbed, TEXTS),
    FIELD(Bucket, apart, TEXTS),
    FIELD_LIST_OF(Bucket, notes, NOTE_FIELDS),
    {0},
};

static const Field BRIEFING_FIELDS[] = {
    FIELD(BucketCase, library, TEXT),        FIELD(BucketCase, icd, TEXT),
    FIELD(BucketCase, float_words, NUMBERS), FIELD(BucketCase, llvm, TEXT),
    FIELD(BucketCase, offline, TEXT),        FIELD(BucketCase, offline_fails, BOOL),
    FIELD(BucketCase, plain_source, TEXT),   FIELD(BucketCase, plain_change, TEXT),
    FIELD(BucketCase, workaround, TEXT),     FIELD(BucketCase, workaround_change, TEXT),
    FIELD(BucketCase, comparison, TEXT),     {0},
};

static const Field KERNEL_FIELDS[] = {
    FIELD(BucketCase, language, LANGUAGE),
    FIELD(BucketCase, recipe, TEXT),
    FIELD(BucketCase, block, EXTENT),
    FIELD(BucketCase, grid, EXTENT),
    FIELD(BucketCase, texture, BOOL),
    FIELD(BucketCase, input, WORDS),
    FIELD(BucketCase, expected, WORDS),
    FIELD(BucketCase, actual, WORDS),
    FIELD(BucketCase, names, TEXTS),
    FIELD(BucketCase, fault_lines, NUMBERS),
    FIELD(BucketCase, punning, TEXT),
    FIELD(BucketCase, well_defined, TEXTS),
    FIELD(BucketCase, time_limit, REAL),
    FIELD(BucketCase, log, TEXT),
    FIELD(BucketCase, kernel, TEXT),
    FIELD(BucketCase, ir, TEXT),
    FIELD(BucketCase, compile_line, TEXT),
    FIELD(BucketCase, run_line, TEXT),
    FIELD(BucketCase, ptx, TEXT),
    FIELDS_OF(BRIEFING_FIELDS),
    {0},
};

const Field SETUP_FIELDS[] = {
    FIELD(Setup, target, TEXT),   FIELD(Setup, version, TEXT),
    FIELD(Setup, device, TEXT),   FIELD(Setup, driver, TEXT),
    FIELD(Setup, platform, TEXT), FIELD(Setup, level, TEXT),
    FIELD(Setup, options, TEXT),  {0},
};

const Field CASE_FIELDS[] = {FIELDS_OF(KERNEL_FIELDS), FIELDS_AT(BucketCase, setup, SETUP_FIELDS), {0}};

static const Field RESULT_FIELDS[] = {
    FIELDS_AT(SetupResult, setup, SETUP_FIELDS),
    FIELD(SetupResult, verdict, VERDICT),
    FIELD(SetupResult, tested, BOOL),
    FIELD(SetupResult, covers, BOOL),
    FIELD(SetupResult, hits, U64),
    FIELD(SetupResult, when, I64),
    {0},
};

static const Field HISTORY_FIELDS[] = {
    FIELD(BucketDecision, when, I64),       FIELD(BucketDecision, state, STATE),
    FIELD(BucketDecision, link, TEXT),      FIELD(BucketDecision, duplicate_of, ID),
    FIELD(BucketDecision, decided_at, I64), {0},
};

// What a case has beside its row.
static const Field SIGNED_FIELDS[] = {
    FIELDS_AT(Bucket, example.setup, SETUP_FIELDS),
    FIELDS_OF(ANALYSIS_FIELDS),
    FIELDS_OF(VERSION_FIELDS),
    FIELD(Bucket, case_id, ID),
    FIELD(Bucket, why, TEXT),
    FIELD(Bucket, joined_at, I64),
    FIELDS_AT(Bucket, example, KERNEL_FIELDS),
    FIELD_LIST_OF(Bucket, results, RESULT_FIELDS),
    {0},
};

static const Field OTHER_CASE_FIELDS[] = {
    FIELDS_AT(Bucket, row, SUMMARY_FIELDS), FIELDS_OF(SIGNED_FIELDS), {0}};

// All but its row.
static const Field BUCKET_FIELDS[] = {
    FIELDS_OF(SIGNED_FIELDS),
    FIELDS_OF(RELATION_FIELDS),
    FIELD(Bucket, removed_notes, TEXTS),
    FIELD(Bucket, decided_at, I64),
    FIELD_LIST_OF(Bucket, history, HISTORY_FIELDS),
    FIELD_LIST_OF(Bucket, others, OTHER_CASE_FIELDS),
    {0},
};

json_t *bucket_row_to_json(const BucketRow *row) {
    json_t *json = fields_write(json_object(), ROW_FIELDS, row);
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
    json_t *json = fields_write(bucket_row_to_json(&bucket->row), BUCKET_FIELDS, bucket);
    if (!bucket->removed_notes.count)
        (void)json_object_del(json, "removed_notes");
    return json;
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
    if (!fields_read(arena, json, ROW_FIELDS, &bucket->row, error) ||
        !fields_read(arena, json, BUCKET_FIELDS, bucket, error))
        return false;
    bucket->row.cases = bucket->row.reduced + (uint32_t)bucket->others.count;
    LIST_EACH(one, &bucket->others) {
        if (!bucket->row.reduced || !one->row.reduced || !*one->example.kernel || !*one->example.setup.target)
            return FAIL(error,
                        "each of \"others\" must be a reduced case, with a \"kernel\" and a \"target\"");
        one->row.id = bucket->row.id;
        one->row.state = bucket->row.state;
        one->row.link = bucket->row.link;
    }
    BucketId id;
    LIST_EACH(old, &bucket->absorbed)
        if (!bucket_id_parse(*old, &id))
            return FAIL(error, "\"absorbed\" must be an array of IDs");
    return true;
}
