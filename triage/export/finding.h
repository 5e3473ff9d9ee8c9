// finding.json, and the files beside it that hold a bucket's case.
#pragma once

#include "triage/store/bucket.h"

#include <jansson.h>

#define FINDING_FILE "finding.json"
#define FINDING_IR_FILE "kernel.ir"
// In the key of a finding that was reduced from a user's source, and so has no IR.
#define SOURCE_KEY_MARK "/source #"

// finding.json, from what bucket_to_json gave. It releases `json`.
const char *finding_text(Arena *arena, json_t *json);
// Whether the folder has an entry of this name, readable or not.
bool finding_has(Arena *arena, const char *folder, const char *name);
// Reads the folder's finding.json alone. Returns its JSON as text, or NULL if it is damaged or incomplete.
const char *finding_parse(Arena *arena, const char *folder, Bucket *bucket, Error *error);
// Reads those of the kernel, IR and stage's code that the bucket lacks. Only the last may be missing.
bool finding_read_case(Arena *arena, const char *folder, Bucket *bucket, Error *error);
// Appends the findings of an export folder, or the one finding of a bucket's own folder.
bool export_read(Arena *arena, const char *folder, BucketList *buckets, Error *error);
// Whether its kernel is itself the code that a later stage takes, so that one file is both.
bool finding_is_of_code(const Bucket *bucket);
