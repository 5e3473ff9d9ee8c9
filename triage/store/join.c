#include "triage/store/join.h"

#include "triage/store/versions.h"
#include "util/text.h"

int kernel_order(const BucketRow *a, const BucketRow *b) {
    const int64_t differences[] = {b->reduced - a->reduced, a->suspect - b->suspect,
                                   a->interpreted - b->interpreted,
                                   // A pending row keeps its kernel, as the saved progress is of that one.
                                   a->reduced ? (int64_t)a->lines - b->lines : 0};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

const char *cure_join(Arena *arena, const char *a, const char *b) {
    if (strlen(a) == strlen(b) ? strcmp(a, b) < 0 : strlen(a) < strlen(b))
        return cure_join(arena, b, a);
    char *rest = NULL;
    for (char *line = strtok_r(arena_strdup(arena, b), "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (!strstr(arena_format(arena, "\n%s\n", a), arena_format(arena, "\n%s\n", line)))
            a = arena_format(arena, "%s%s%s\n", a, a[strlen(a) - 1] == '\n' ? "" : "\n", line);
    return arena_strdup(arena, a);
}

bool bucket_has_returned(const Bucket *bucket, const Bucket *other) {
    LIST_EACH(result, &other->results) {
        const SetupResult *known = results_find(&bucket->results, &result->setup);
        if (result->hits && !(known && known->hits) && versions_newly_after_fix(bucket, &result->setup))
            return bucket->row.state == STATE_FIXED;
    }
    return false;
}

static StringList join_texts(Arena *arena, const StringList *older, const StringList *newer, size_t most) {
    StringList joined = {0};
    for (size_t i = 0; i < older->count + newer->count && joined.count < most; i++) {
        const char *text = i < older->count ? older->items[i] : newer->items[i - older->count];
        strings_append_once(arena, &joined, text);
    }
    return joined;
}

static void join_notes(Arena *arena, Bucket *joined, const Bucket *older, const Bucket *newer) {
    memset(&joined->notes, 0, sizeof joined->notes);
    LIST_EACH(note, &older->notes)
        LIST_PUSH(arena, &joined->notes, *note);
    LIST_EACH(note, &newer->notes) {
        bool is_new = true;
        LIST_EACH(known, &older->notes)
            is_new &= known->when != note->when || strcmp(known->text, note->text) != 0;
        size_t at = joined->notes.count;
        while (at > 0 && joined->notes.items[at - 1].when > note->when)
            at--;
        if (is_new)
            LIST_INSERT(arena, &joined->notes, at, *note);
    }
    joined->removed_notes = join_texts(arena, &older->removed_notes, &newer->removed_notes, SIZE_MAX);
    LIST_EACH(digest, &joined->removed_notes)
        for (size_t i = joined->notes.count; i-- > 0;)
            if (strcmp(note_digest(&joined->notes.items[i]).text, *digest) == 0)
                LIST_REMOVE(&joined->notes, i, 1);
}

// One side's hits may be among the other's, so the greater count stands.
static void join_results(Arena *arena, Bucket *joined, const Bucket *side) {
    bool is_same_kernel = strcmp(side->example.kernel, joined->example.kernel) == 0;
    LIST_EACH(each, &side->results) {
        SetupResult result = *each, *known = results_find(&joined->results, &each->setup);
        result.tested &= is_same_kernel;
        result.verdict = result.tested ? result.verdict : joined->row.kind;
        if (known) {
            result.hits = known->hits = MAX_OF(known->hits, result.hits);
            if (result.tested == known->tested ? result.when >= known->when : result.tested)
                *known = result;
        } else if (result.tested || result.hits) {
            LIST_PUSH(arena, &joined->results, result);
        }
    }
}

bool state_is_step_back(BucketState from, BucketState to) {
    return to == STATE_NEW || (to == STATE_CONFIRMED && !(from == STATE_NEW || from == STATE_FLAKY)) ||
           (to == STATE_FLAKY && from != STATE_NEW) || (to == STATE_REPORTED && from == STATE_FIXED);
}

// A decision with no date is known by what it says.
static bool is_copy(const BucketDecision *a, const BucketDecision *b) {
    BucketRow row = {.state = b->state, .link = b->link, .duplicate_of = b->duplicate_of};
    return decision_is(a, &row) && (!a->decided_at || !b->decided_at || a->decided_at == b->decided_at);
}

static void remember(Arena *arena, Bucket *joined, const BucketDecision *decision) {
    size_t at = joined->history.count;
    LIST_EACH(known, &joined->history)
        if (is_copy(known, decision))
            return;
    while (at > 0 && decision->decided_at && joined->history.items[at - 1].decided_at > decision->decided_at)
        at--;
    LIST_INSERT(arena, &joined->history, at, *decision);
}

static void join_history(Arena *arena, Bucket *joined, const Bucket *older, const Bucket *newer) {
    const Bucket *const sides[] = {older, newer};
    memset(&joined->history, 0, sizeof joined->history);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        LIST_EACH(decision, &sides[i]->history)
            remember(arena, joined, decision);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        BucketDecision last = bucket_decision(sides[i]);
        last.when = last.when ? last.when : sides[i]->row.last_seen;
        if (!decision_is(&last, &joined->row) && (last.state != STATE_NEW || *last.link))
            remember(arena, joined, &last);
    }
}

// A later change of its link alone does not count.
static int64_t state_decided_at(const Bucket *bucket) {
    int64_t at = bucket->decided_at;
    for (size_t i = bucket->history.count; i-- > 0 && bucket->history.items[i].state == bucket->row.state;)
        at = bucket->history.items[i].decided_at ? bucket->history.items[i].decided_at : at;
    return at;
}

// A rebuild brings a bug back with no new version, so only the history tells that from a stale copy.
static bool has_reopened(const Bucket *bucket, const Bucket *fixed) {
    LIST_EACH(decision, &bucket->history)
        if (decision->state == STATE_FIXED && fixed->row.state == STATE_FIXED &&
            state_decided_at(bucket) > state_decided_at(fixed) && bucket_state_is_open(bucket->row.state))
            return true;
    return false;
}

static void join_decisions(Bucket *joined, const Bucket *older, const Bucket *newer) {
    bool stays = has_reopened(older, newer) ||
                 (state_is_step_back(older->row.state, newer->row.state) && !has_reopened(newer, older));
    const Bucket *decided = stays ? older : newer, *other = stays ? newer : older;
    joined->row.state = decided->row.state;
    joined->row.duplicate_of = decided->row.duplicate_of;
    joined->row.link = *newer->row.link ? newer->row.link : older->row.link;
    joined->decided_at =
        MAX_OF(decided->decided_at, other->row.state == decided->row.state ? other->decided_at : 0);
    if (bucket_has_returned(decided, other))
        joined->row.state = bucket_reopened_state(joined->row.link);
}

static BucketId name_of(const Bucket *one) {
    return *one->case_id.text ? one->case_id : bucket_case_id(one);
}

// NULL if it has no such case.
static const Bucket *find_case(const Bucket *bucket, BucketId id) {
    LIST_EACH(one, &bucket->others)
        if (strcmp(name_of(one).text, id.text) == 0)
            return one;
    return strcmp(name_of(bucket).text, id.text) == 0 ? bucket : NULL;
}

static void join_cases(Arena *arena, Bucket *joined, const Bucket *side) {
    for (size_t i = 0; side->row.reduced && i <= side->others.count; i++) {
        Bucket one = i ? side->others.items[i - 1] : *side;
        one.case_id = name_of(&one);
        if (find_case(joined, one.case_id))
            continue;
        SetupResultList results = one.results;
        one.results = (SetupResultList){0};
        LIST_EACH(result, &results)
            if (result->tested)
                LIST_PUSH(arena, &one.results, *result);
        LIST_PUSH(arena, &joined->others, one);
    }
    joined->row.cases = joined->row.reduced + (uint32_t)joined->others.count;
}

Bucket bucket_join(Arena *arena, const Bucket *older, const Bucket *newer) {
    // Where the bug has come back, the old kernel may no longer show it.
    bool is_back = newer->row.reduced && versions_newly_after_fix(older, &newer->example.setup);
    // After a split that the finding does not know of, its kernel may be another bucket's. It stays as a
    // case, since that bucket may never be exported.
    StringList apart = join_texts(arena, &older->apart, &newer->apart, SIZE_MAX);
    bool has_left = apart.count > older->apart.count && !find_case(newer, name_of(older));
    Bucket joined = is_back || has_left || kernel_order(&newer->row, &older->row) < 0 ? *newer : *older;
    joined.row.title = older->row.reduced ? older->row.title : joined.row.title;
    joined.apart = apart;
    joined.absorbed = join_texts(arena, &older->absorbed, &newer->absorbed, SIZE_MAX);
    joined.others = (BucketList){0};
    join_cases(arena, &joined, newer);
    join_cases(arena, &joined, older);
    joined.results = (SetupResultList){0};
    join_results(arena, &joined, older);
    join_results(arena, &joined, newer);
    results_sort(&joined.results);
    uint64_t hits = 0;
    LIST_EACH(result, &joined.results)
        hits += result->hits;
    joined.row.hits = MAX_OF(hits, MAX_OF(older->row.hits, newer->row.hits));
    joined.row.first_seen =
        MIN_OF(older->row.first_seen ? older->row.first_seen : INT64_MAX, newer->row.first_seen);
    joined.row.last_seen = MAX_OF(older->row.last_seen, newer->row.last_seen);
    joined.cure = cure_join(arena, older->cure, newer->cure);
    joined.linked = join_texts(arena, &older->linked, &newer->linked, SIZE_MAX);
    joined.samples = join_texts(arena, &older->samples, &newer->samples, BUCKET_MOST_SAMPLES);
    join_notes(arena, &joined, older, newer);
    join_decisions(&joined, older, newer);
    join_history(arena, &joined, older, newer);
    versions_join(&joined, older);
    versions_join(&joined, newer);
    versions_derive(&joined);
    return joined;
}
