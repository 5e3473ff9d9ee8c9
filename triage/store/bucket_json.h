// Buckets as JSON, for `list --json`, finding.json and the dashboard. Each call returns a new reference.
#pragma once

#include "triage/store/bucket.h"

#include <jansson.h>

// One element of `list --json`.
json_t *bucket_row_to_json(const BucketRow *row);
// The whole of `list --json`.
json_t *bucket_rows_to_json(const BucketRowList *rows);
// The row's fields and everything else. docs/findings.md lists them.
json_t *bucket_to_json(const Bucket *bucket);
// The reverse. It ignores fields that it does not know, and names one that is missing or wrong.
bool bucket_from_json(Arena *arena, const json_t *json, Bucket *bucket, Error *error);
