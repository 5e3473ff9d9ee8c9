// A bucket: one root cause, with the case that stands for it. A case is a Bucket too, as it was signed. Plain
// data.
//
// Going into the store, any string may be NULL, which means "". Coming out, none is NULL, and all are valid
// UTF-8; they may still hold markup and control characters. Times are seconds since 1970.
#pragma once

#include "util/launch.h"
#include "util/list.h"

enum { BUCKET_ID_LENGTH = 12, BUCKET_MOST_SAMPLES = 5 };
// Beyond this, a bucket gains only cases that behave unlike the rest.
enum { BUCKET_MOST_CASES = 8 };
enum { MICROS = 1000000 };

// Lower-case hex digits; "" for none.
typedef struct {
    char text[BUCKET_ID_LENGTH + 1];
} BucketId;

// The ID of the bucket with this signature key.
BucketId bucket_id_of_key(const char *key);
// Whether the text is a whole ID. If not, `*id` is "".
bool bucket_id_parse(const char *text, BucketId *id);

typedef enum {
    STATE_NEW,
    STATE_CONFIRMED,
    STATE_REPORTED,
    STATE_FIXED,
    STATE_INVALID,
    STATE_FLAKY,
    STATE_DUPLICATE,
    STATE_COUNT
} BucketState;

// The first word of the key of a failure that was rerun, and did not always repeat.
#define FLAKY_KEY "flaky"

const char *bucket_state_name(BucketState state);
bool bucket_state_parse(const char *name, BucketState *state);
// The same for what a user typed, with an error that lists the states.
bool bucket_state_read(const char *word, BucketState *state, Error *error);
// New, confirmed or reported.
bool bucket_state_is_open(BucketState state);
// What a fixed bucket becomes when its bug is back: reported if it has a link, and else new.
BucketState bucket_reopened_state(const char *link);

// What a list shows. "Kept" fields are the store's: it ignores them in a bucket that is given to it.
typedef struct {
    BucketId id; // kept
    Verdict kind;
    const char *title;
    const char *compiler; // the family, as a target gives it
    const char *stage;    // of the compiler
    const char *pass;     // the first after which it fails, or ""
    uint32_t cases;       // kept
    BucketState state;
    const char *link;              // kept: the report to the vendor
    BucketId duplicate_of;         // kept
    uint64_t hits;                 // kept
    int64_t first_seen, last_seen; // kept
    bool reduced;
    bool interpreted;      // the evidence is from an interpreter, not from hardware
    bool suspect;          // interpreted, and no other level or version passes
    uint32_t lines;        // of the kernel's body
    StringList operations; // at fault, as "neg.s16" or "rotate"
    StringList linked;     // kept: as the bucket's
    uint64_t digest;       // from store_list alone: it changes with anything about the bucket
} BucketRow;
typedef LIST_OF(BucketRow) BucketRowList;

// Where a kernel was compiled and run.
typedef struct {
    const char *target;  // its name
    const char *version; // of the compiler
    const char *device;
    const char *driver;
    const char *level;
    // Every option that the compiler got, with spaces between: the level's, the kernel file's and the
    // user's. The reproducer passes exactly these.
    const char *options;
    const char *platform; // by which the reproducer finds a runtime, where it needs to
} Setup;

// One cell of a bucket's grid. Target, version, device, level and options tell cells apart.
typedef struct {
    Setup setup;
    Verdict verdict;
    bool tested;   // kept: the verdict is of the bucket's present kernel, not of another kernel that hit it
    bool covers;   // this target exercises the stage at fault, whatever device it has
    uint64_t hits; // kept
    int64_t when;  // kept
} SetupResult;
typedef LIST_OF(SetupResult) SetupResultList;

bool result_fails(const SetupResult *result);
// NULL if the setup has no cell.
SetupResult *results_find(const SetupResultList *results, const Setup *setup);
void results_sort(SetupResultList *results);

typedef LIST_OF(uint32_t) WordList;

// A kernel, and how it fails.
typedef struct {
    const char *recipe; // of the kernel as it was generated
    const char *ir;
    Language language;
    const char *kernel; // the whole kernel file, header included; its entry is k(in, out[, texture])
    Setup setup;        // where it fails
    uint32_t block[3], grid[3];
    bool texture;
    WordList input, expected;
    WordList actual;      // empty unless the kernel ran to its end
    StringList names;     // of each output word, as "thread 3: x"; may be empty
    WordList fault_lines; // the lines of `kernel`, from 1, that hold the operations at fault
    const char *log;      // the compiler's, or the crash message
    const char *ptx;
    const char *compile_line, *run_line; // for a shell, where the compiler is a command
    const char *punning;                 // "", "strict" or "idiom"
    StringList well_defined;             // why, a sentence each
    double time_limit;                   // for a hang: the seconds that it outlasted
    // On the machine that found it, and never published: the compiler's file, and that of the OpenCL runtime
    // that built its SPIR-V.
    const char *library, *icd;
    // For its report: see triage/briefing.h. A "change" is a short diff of the kernel.
    WordList float_words; // those of the wrong words that hold a float
    const char *llvm;     // the version inside the compiler
    const char *offline;  // the vendor's offline compiler and its version, if that could tell
    bool offline_fails;
    const char *plain_source, *plain_change;    // whether it fails with no inline assembly, as a sentence
    const char *workaround, *workaround_change; // a sentence
    const char *comparison;                     // the failing code beside code that passes
} BucketCase;

typedef struct {
    int64_t when;
    const char *text;
} BucketNote;

// What a removed note is remembered by, so that no older copy brings it back.
BucketId note_digest(const BucketNote *note);

// A state and link that a bucket was given at that time.
typedef struct {
    int64_t when;
    BucketState state;
    const char *link;
    BucketId duplicate_of;
    int64_t decided_at; // `when` in microseconds, by which its copies are known; 0 if an export did not say
} BucketDecision;

bool decision_is(const BucketDecision *decision, const BucketRow *row);

typedef struct Bucket Bucket;
typedef LIST_OF(Bucket) BucketList;

struct Bucket {
    BucketRow row;
    const char *key;         // the signature
    const char *cure;        // the reducer's own text
    const char *behaviour;   // what experiments showed of its kernel: see likeness.h
    const char *pass_change; // the smallest difference that the pass makes to the code, or ""
    StringList features;     // of the generator
    uint32_t reduce_compiles;
    double reduce_seconds;
    BucketCase example;
    BucketId case_id;        // kept: names the example, if it is reduced
    const char *why;         // kept: the experiment that put the case in its bucket; "" for the first
    int64_t joined_at;       // kept: microseconds, to order that against splits
    SetupResultList results; // sorted by target, version and level
    const char *first_bad, *first_fixed; // as versions.h derives them; "" where unknown
    StringList linked;                   // kept: IDs of buckets that may be the same
    StringList samples;                  // kept: recipes of a few kernels that hit it
    LIST_OF(BucketNote) notes;           // kept: oldest first
    StringList removed_notes;            // kept: their digests
    LIST_OF(BucketDecision) history;     // kept: decisions that were replaced, oldest first
    int64_t decided_at;                  // kept: of its state and link, as in a BucketDecision
    BucketList others;                   // kept: its other cases, the best first
    StringList absorbed;                 // kept: IDs of buckets that have joined it
    StringList apart;                    // kept: IDs of buckets that it was split from, or into
};

// A hash of its kernel, its setup and how it fails there.
BucketId bucket_case_id(const Bucket *one);

// Its state and link now.
BucketDecision bucket_decision(const Bucket *bucket);

// Waiting to be reduced: not reduced, and open.
bool bucket_is_pending(const BucketRow *row);

typedef struct {
    uint64_t bugs; // reduced, and open or fixed
    uint64_t pending, hits;
} BucketCounts;
BucketCounts bucket_counts(const BucketRowList *rows);
