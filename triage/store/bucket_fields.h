// The fields of a bucket, in the groups that are stored together. Their names are part of the format.
#pragma once

#include "triage/store/bucket.h"
#include "triage/store/fields.h"

extern const Field SUMMARY_FIELDS[];  // of BucketRow: what follows from the kernel
extern const Field DECISION_FIELDS[]; // of BucketRow
extern const Field ANALYSIS_FIELDS[]; // of Bucket: what the reducer found
extern const Field VERSION_FIELDS[];  // of Bucket
extern const Field RELATION_FIELDS[]; // of Bucket
extern const Field CASE_FIELDS[];     // of BucketCase, bar its setup
extern const Field SETUP_FIELDS[];    // of Setup
extern const Field NOTE_FIELDS[];     // of BucketNote

// Appends an array of notes to the bucket's.
bool bucket_read_notes(Arena *arena, const json_t *notes, Bucket *bucket, Error *error);
