// The database of findings: a folder with an LMDB file. docs/database.md has the format.
//
// Every call is one transaction, whole or absent after kill -9, and may come from any thread. Several
// processes may share a database; one process must not open it twice, or use it in a forked child. What a
// call returns lives in the arena given. An `id` is a whole ID; one that a reduction or a join has
// replaced leads to its successor.
#pragma once

#include "triage/store/bucket.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,   // must exist
    STORE_WRITE,  // must exist
    STORE_CREATE, // made if the folder is missing or empty
} StoreMode;

enum { STORE_NOTE_LIMIT = 8192, STORE_LINK_LIMIT = 2048 }; // bytes

// Whether the folder holds a database file, sound or not.
bool store_exists(const char *path);
// NULL, with the reason, for what is missing, not ours, damaged or of a newer format.
Store *store_open(const char *path, StoreMode mode, Error *error);
// The same, with STATUS_CANNOT_TEST if the reason is the disk, and else STATUS_USAGE.
ExitStatus store_try_open(const char *path, StoreMode mode, Store **opened, Error *error);
void store_close(Store *store);
// What to tell the user after opening (the database is on a network file system), or NULL.
const char *store_warning(const Store *store);

// Counters for pollers, which rise with each change by any process. Reading them takes microseconds.
typedef struct {
    uint64_t rows;    // anything about a bucket, hits included
    uint64_t catalog; // a bucket came or went, or its state or cases changed
} StoreChanges;
bool store_changes(Store *store, StoreChanges *changes, Error *error);
// The hits of all rows, and of those that have been removed, so that it never falls.
bool store_total_hits(Store *store, uint64_t *hits, Error *error);

// ---- Reading ----

// Every row, by ID.
bool store_list(Store *store, Arena *arena, BucketRowList *rows, Error *error);
// Sets `*bucket` to NULL, and succeeds, if there is none.
bool store_get(Store *store, Arena *arena, const char *id, Bucket **bucket, Error *error);
// Its cases as they were signed, each with its `case_id`, its `why` and its own tested results, and with the
// bucket's ID and state. The one that stands for it is first, and then the best. None unless it is reduced.
bool store_get_cases(Store *store, Arena *arena, const char *id, BucketList *cases, Error *error);
// The bucket that a user means by an ID or a unique prefix. Fails if there is none, or several.
bool store_find(Store *store, const char *prefix, BucketId *id, Error *error);

// ---- Findings ----

typedef struct {
    BucketId id;   // where the hits went
    bool created;  // the row is new to the list
    bool replaced; // the bucket was there, and this better kernel now stands for it
    bool reopened; // the bucket was fixed, and has come back
} StoreOutcome;

// Files a failure under its key, with one hit on `example.setup`, and `results` as tests of its kernel.
// `row.state` (new or flaky) applies to a new row. A reduced bucket is the first case of a new row, and a
// further case, as for store_add_case, of a reduced one.
//
// With `row.reduced` false and state new, the row is pending. Its key must then name this one failure (say,
// recipe and target), as the same key later counts towards whatever the row was resolved into.
// `claim` takes the claim on a new pending row before any other process can see it.
bool store_add(Store *store, const Bucket *bucket, bool claim, StoreOutcome *outcome, Error *error);

// Counts failures that were attributed to a bucket. `recipe` may be kept as a sample. A hit that
// versions_after_fix calls a regression reopens a fixed bucket.
// `outcome` may be NULL, here and below.
bool store_hit(Store *store, const char *id, const Setup *setup, const char *recipe, uint64_t count,
               StoreOutcome *outcome, Error *error);

// Records tests of the bucket's own kernel. A version that is NULL stays as it is.
bool store_set_results(Store *store, const char *id, const SetupResultList *results, const char *first_bad,
                       const char *first_fixed, Error *error);
// The same for any of its cases. One that it no longer has is passed over.
bool store_set_case_results(Store *store, const char *id, const char *case_id, const SetupResultList *results,
                            Error *error);
// Adds the lines of `cure` to the bucket's, which then outlasts changes of kernel.
bool store_set_cure(Store *store, const char *id, const char *cure, Error *error);
// Links two buckets, both ways, as ones that may be the same.
bool store_link(Store *store, const char *id, const char *other, Error *error);

// ---- Pending reductions ----

// Sets `*claimed` if the row is pending and nobody, this process included, holds it. A claim lasts until the
// row is resolved, the claim is released, or the process ends in any way.
bool store_claim(Store *store, const char *id, bool *claimed, Error *error);
void store_release(Store *store, const char *id);

typedef struct {
    const char *text; // the reducer's own: say, the smallest IR so far. "" if nothing was saved
    uint32_t compiles;
    double seconds;
    uint32_t attempts; // for the caller to count, so that it can give up on a row
} ReductionProgress;
bool store_save_progress(Store *store, const char *id, const ReductionProgress *progress, Error *error);
bool store_load_progress(Store *store, Arena *arena, const char *id, ReductionProgress *progress,
                         Error *error);

// In one step, files `bucket` as store_add does, but with the hits and notes of the unreduced row `id` in
// place of a new hit, and removes that row. `bucket` is reduced, or flaky. Releases the claim.
bool store_resolve(Store *store, const char *id, const Bucket *bucket, StoreOutcome *outcome, Error *error);
// The same, for a row that turned out to belong to the existing bucket `into`.
bool store_fold(Store *store, const char *id, const char *into, StoreOutcome *outcome, Error *error);
// Folds the row, and keeps its reduced case in `into`; `why` is the experiment that joined them, as a
// sentence. While the bucket is new, a better case comes to stand for it: not suspect, then from hardware,
// then smaller. Its ID, key and title stay.
bool store_add_case(Store *store, const char *pending_id, const char *into, const Bucket *signed_case,
                    const char *why, StoreOutcome *outcome, Error *error);
// Removes an unreduced row, and releases the claim. One that has a note or a decision is closed instead.
bool store_discard(Store *store, const char *id, Error *error);

// ---- Regrouping reduced buckets ----

// `into` takes the cases, hits, notes and decisions of `id`, which leads there for good.
bool store_join(Store *store, const char *id, const char *into, const char *why, Error *error);
// Moves some cases, named by IDs or unique prefixes, to a new bucket. The hits stay. No merge undoes it.
bool store_split(Store *store, const char *id, const StringList *cases, const char *why, BucketId *created,
                 Error *error);

// ---- Decisions ----

typedef struct {
    bool set_state;
    BucketState state;
    const char *duplicate_of; // an ID or prefix; needed for STATE_DUPLICATE, and refused for other states
    const char *link;         // http or https; NULL keeps the link, "" removes it
    const char *note;         // added to the notes, unless NULL or ""
    const BucketNote *remove; // a note to take away, or NULL; with `note`, that is an edit
} Mark;
// Fails, changing nothing, on a bad link, an overlong note, or a cycle of duplicates.
bool store_mark(Store *store, const char *id, const Mark *mark, Error *error);

// For a caller whose view may be old, or who may be trying again. Any string may be NULL.
typedef struct {
    const char *state, *duplicate_of, *link; // what the caller saw
    const char *note_id;                     // a note with this ID and text is not added twice
    bool conflict; // set if the mark fails, as it would replace something that the caller did not see
} MarkCheck;
bool store_mark_checked(Store *store, const char *id, const Mark *mark, MarkCheck *check, Error *error);

// For `retest`. With `fixed`, closes an open bucket; without, reopens a fixed one. Other states stay.
// If the state changes, `note` is added and `*changed` set.
bool store_set_fixed(Store *store, const char *id, bool fixed, const char *note, bool *changed, Error *error);

// ---- Campaigns (health.h has their heartbeats) ----

// Reserves `count` positions of a named sequence that starts at 0; nobody gets them again. A campaign names
// the sequence after what it derives seeds from, such as its shard.
bool store_take_seeds(Store *store, const char *sequence, uint64_t count, uint64_t *first, Error *error);

// The fingerprint last recorded for a compiler, or "".
bool store_get_fingerprint(Store *store, Arena *arena, const char *compiler, const char **fingerprint,
                           Error *error);
bool store_set_fingerprint(Store *store, const char *compiler, const char *fingerprint, Error *error);

// ---- Merging ----

typedef struct {
    size_t added, updated, removed; // rows; those removed were pending here and reduced there
    size_t joined;                  // buckets that turned out to be others
    size_t may_be_same;             // pairs that were linked, as no experiment decides
    size_t reopened;                // fixed on one side, and hit on a newer compiler on the other
} MergeSummary;
// Joins `other` into `store`. Buckets with one ID are one, and so are two whose cases an experiment ties; the
// ID and title in `store` stay. Otherwise, direction and repetition make no difference.
bool store_merge(Store *store, Store *other, MergeSummary *summary, Error *error);
// The same for findings, as export_read gives them.
bool store_import(Store *store, const BucketList *findings, MergeSummary *summary, Error *error);
