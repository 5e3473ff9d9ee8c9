#include "triage/store/bucket.h"

#include "util/hash.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const STATE_NAMES[STATE_COUNT] = {
    [STATE_NEW] = "new",
    [STATE_CONFIRMED] = "confirmed",
    [STATE_REPORTED] = "reported",
    [STATE_FIXED] = "fixed",
    [STATE_INVALID] = "invalid",
    [STATE_FLAKY] = "flaky",
    [STATE_DUPLICATE] = "duplicate",
};

BucketId bucket_id_of_key(const char *key) {
    BucketId id;
    uint64_t top_bits = hash_text(0, key) >> (64 - 4 * BUCKET_ID_LENGTH);
    (void)snprintf(id.text, sizeof id.text, "%0*" PRIx64, BUCKET_ID_LENGTH, top_bits);
    return id;
}

BucketId bucket_case_id(const Bucket *one) {
    const BucketCase *example = &one->example;
    const Setup *setup = &example->setup;
    Buffer content = {0};
    buffer_printf(&content, "%s\n%s\n%s\n%s\n%s\n%s\n%s\n%s", verdict_name(one->row.kind), example->kernel,
                  example->ir, setup->target, setup->version, setup->device, setup->level, setup->options);
    BucketId id = bucket_id_of_key(buffer_text(&content));
    buffer_free(&content);
    return id;
}

const char *bucket_state_name(BucketState state) {
    REQUIRE(state < STATE_COUNT);
    return STATE_NAMES[state];
}

bool bucket_state_parse(const char *name, BucketState *state) {
    for (BucketState candidate = 0; candidate < STATE_COUNT; candidate++) {
        if (strcmp(name, STATE_NAMES[candidate]) == 0) {
            *state = candidate;
            return true;
        }
    }
    return false;
}

bool bucket_state_read(const char *word, BucketState *state, Error *error) {
    if (bucket_state_parse(word, state))
        return true;
    Buffer all = {0};
    for (BucketState known = 0; known < STATE_COUNT; known++)
        buffer_printf(&all, "%s%s", known ? ", " : "", STATE_NAMES[known]);
    const char *nearest = text_nearest(word, STATE_NAMES, STATE_COUNT);
    if (nearest)
        error_set(error, "'%s' is not a state; did you mean %s? The states are %s", word, nearest, all.data);
    else
        error_set(error, "'%s' is not a state; the states are %s", word, all.data);
    buffer_free(&all);
    return false;
}

bool bucket_state_is_open(BucketState state) {
    return state == STATE_NEW || state == STATE_CONFIRMED || state == STATE_REPORTED;
}

BucketState bucket_reopened_state(const char *link) {
    return *link ? STATE_REPORTED : STATE_NEW;
}

bool bucket_is_pending(const BucketRow *row) {
    return !row->reduced && bucket_state_is_open(row->state);
}

BucketCounts bucket_counts(const BucketRowList *rows) {
    BucketCounts counts = {0};
    LIST_EACH(row, rows) {
        counts.bugs += row->reduced && (bucket_state_is_open(row->state) || row->state == STATE_FIXED);
        counts.pending += bucket_is_pending(row);
        counts.hits += row->hits;
    }
    return counts;
}

BucketDecision bucket_decision(const Bucket *bucket) {
    const BucketRow *row = &bucket->row;
    return (BucketDecision){bucket->decided_at / MICROS, row->state, row->link, row->duplicate_of,
                            bucket->decided_at};
}

bool decision_is(const BucketDecision *decision, const BucketRow *row) {
    return decision->state == row->state && strcmp(decision->link, row->link) == 0 &&
           strcmp(decision->duplicate_of.text, row->duplicate_of.text) == 0;
}

bool bucket_id_parse(const char *text, BucketId *id) {
    *id = (BucketId){0};
    if (strspn(text, "0123456789abcdef") != BUCKET_ID_LENGTH || text[BUCKET_ID_LENGTH])
        return false;
    memcpy(id->text, text, BUCKET_ID_LENGTH);
    return true;
}

bool result_fails(const SetupResult *result) {
    return result->verdict != VERDICT_PASS && result->verdict != VERDICT_UNSUPPORTED;
}

static int by_setup(const void *first, const void *second) {
    const Setup *a = &((const SetupResult *)first)->setup, *b = &((const SetupResult *)second)->setup;
    const char *const pairs[][2] = {{a->target, b->target},
                                    {a->version, b->version},
                                    {a->device, b->device},
                                    {a->level, b->level},
                                    {a->options, b->options}};
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(pairs) && !order; i++)
        order = strverscmp(pairs[i][0], pairs[i][1]);
    return order;
}

SetupResult *results_find(const SetupResultList *results, const Setup *setup) {
    LIST_EACH(result, results)
        if (by_setup(result, &(SetupResult){.setup = *setup}) == 0)
            return result;
    return NULL;
}

void results_sort(SetupResultList *results) {
    if (results->count)
        qsort(results->items, results->count, sizeof *results->items, by_setup);
}

BucketId note_digest(const BucketNote *note) {
    Arena arena = {0};
    BucketId digest = bucket_id_of_key(arena_format(&arena, "%lld %s", (long long)note->when, note->text));
    arena_free(&arena);
    return digest;
}
