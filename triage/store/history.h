// What people and retests have said of a record: its notes, and its changes of state and link.
//
// A change holds only what it set, and a stamp. "history" has all of them, and "decision" is what they add up
// to, so joining two records is joining two sets. A record with a single change has no "history".
// A note that is removed gives way to an entry that "removes" its digest.
#pragma once

#include "triage/store/bucket_json.h"
#include "triage/store/store.h"

// Stamps are microseconds since 1970.

// The time, but later than `stamp` whatever the clock does.
int64_t stamp_after(int64_t stamp);
// The stamp of that second, plus `rank`.
int64_t stamp_at(int64_t seconds, size_t rank);
// By the member "stamp", then by content. NULL comes first.
int stamp_order(const json_t *a, const json_t *b);
// Adds a copy of the value to an array that is kept in that order, unless it is there.
void set_insert(json_t *set, const json_t *value);

// The latest stamp of a change or a note. An edit that each machine makes in its own merge has this plus one,
// not the time, so that they all make the same.
int64_t history_stamp(const json_t *record);
bool history_has_note(const json_t *record, const BucketNote *note);
// `mark->duplicate_of` is a whole ID.
void history_mark(json_t *record, const Mark *mark, int64_t stamp);
// `row` is NULL, or else `other` is that pending row, which has turned out to be this bucket.
void history_join(json_t *record, const json_t *other, const char *row);
// A finding's notes have lost their stamps. In a join, each gives way to the note that it was made from.
void history_import_notes(json_t *record, const Bucket *finding);
// Dates the bucket's decision, and appends those that have been replaced to its history.
bool history_read(Arena *arena, const json_t *record, Bucket *bucket, Error *error);
