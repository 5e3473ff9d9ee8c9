#include "triage/store/history.h"

#include <time.h>

int64_t stamp_after(int64_t stamp) {
    struct timespec now;
    REQUIRE(clock_gettime(CLOCK_REALTIME, &now) == 0);
    return MAX_OF((int64_t)now.tv_sec * MICROS + now.tv_nsec / 1000, stamp + 1);
}

int64_t stamp_at(int64_t seconds, size_t rank) {
    return MIN_OF(MAX_OF(seconds, 0), INT64_MAX / MICROS / 2) * MICROS + (int64_t)rank;
}

int stamp_order(const json_t *a, const json_t *b) {
    int64_t first = json_integer_at(a, "stamp"), second = json_integer_at(b, "stamp");
    return first == second ? json_order(a, b) : first < second ? -1 : 1;
}

void set_insert(json_t *set, const json_t *value) {
    size_t at = json_array_size(set);
    int order = 1;
    while (at > 0 && (order = stamp_order(value, json_array_get(set, at - 1))) < 0)
        at--;
    if (order != 0)
        REQUIRE(json_array_insert_new(set, at, json_deep_copy(value)) == 0);
}

static int64_t last_stamp(const json_t *set) {
    return json_integer_at(json_array_get(set, json_array_size(set) - 1), "stamp");
}

int64_t history_stamp(const json_t *record) {
    return MAX_OF(json_integer_at(json_object_get(record, "decision"), "stamp"),
                  last_stamp(json_object_get(record, "notes")));
}

// A new array. A decision that is later than the history was made without one.
static json_t *changes_of(const json_t *record) {
    const json_t *history = json_object_get(record, "history"),
                 *decision = json_object_get(record, "decision");
    json_t *changes = json_checked(history ? json_deep_copy(history) : json_array());
    if (decision && (!history || json_integer_at(decision, "stamp") > last_stamp(history)))
        set_insert(changes, decision);
    return changes;
}

static void apply_changes(json_t *decision, const json_t *changes, bool of_rows) {
    for (size_t i = 0; i < json_array_size(changes); i++)
        if ((json_object_get(json_array_get(changes, i), "row") != NULL) == of_rows)
            REQUIRE(json_object_update(decision, json_array_get(changes, i)) == 0);
}

// What was said of pending rows stands until the bucket is judged itself, unless it would close a kernel that
// nobody has seen. Takes over the array.
static void set_changes(json_t *record, json_t *changes) {
    json_t *decision = json_checked(json_object());
    BucketState state;
    apply_changes(decision, changes, true);
    if (bucket_state_parse(json_text_at(decision, "state"), &state) && !bucket_state_is_open(state))
        (void)json_object_del(decision, "state");
    (void)json_object_del(decision, "duplicate_of");
    (void)json_object_del(decision, "row");
    apply_changes(decision, changes, false);
    json_put(decision, "stamp", json_integer(last_stamp(changes)));
    if (json_array_size(changes) > 0)
        json_put(record, "decision", json_incref(decision));
    if (json_array_size(changes) > (size_t)json_equal(decision, json_array_get(changes, 0)))
        json_put(record, "history", json_incref(changes));
    json_decref(decision);
    json_decref(changes);
}

static bool is_note(const json_t *entry, const char *digest) {
    BucketNote note = {json_integer_at(entry, "when"), json_text_at(entry, "text")};
    return *note.text && strcmp(note_digest(&note).text, digest) == 0;
}

bool history_has_note(const json_t *record, const BucketNote *note) {
    const json_t *notes = json_object_get(record, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (is_note(json_array_get(notes, i), note_digest(note).text))
            return true;
    return false;
}

static void apply_removals(json_t *notes) {
    for (size_t at = 0; at < json_array_size(notes); at++) {
        const char *digest = json_text_at(json_array_get(notes, at), "removes");
        // An imported removal does not know its place.
        size_t end = json_object_get(json_array_get(notes, at), "imported") ? json_array_size(notes) : at;
        for (size_t i = end; *digest && i-- > 0;) {
            if (is_note(json_array_get(notes, i), digest)) {
                REQUIRE(json_array_remove(notes, i) == 0);
                at -= i < at;
            }
        }
    }
}

void history_mark(json_t *record, const Mark *mark, int64_t stamp) {
    if (mark->remove) {
        json_t *notes = json_array_at(record, "notes");
        json_push(notes, json_pack("{sIss}", "stamp", (json_int_t)stamp++, "removes",
                                   note_digest(mark->remove).text));
        apply_removals(notes);
    }
    if (mark->set_state || mark->link) {
        json_t *changes = changes_of(record),
               *change = json_checked(json_pack("{sI}", "stamp", (json_int_t)stamp));
        if (mark->set_state) {
            json_put(change, "state", json_of_text(bucket_state_name(mark->state)));
            json_put(change, "duplicate_of", json_of_text(mark->duplicate_of));
        }
        if (mark->link)
            json_put(change, "link", json_of_text(mark->link));
        json_push(changes, change);
        set_changes(record, changes);
    }
    if (mark->note && *mark->note)
        json_push(json_array_at(record, "notes"),
                  json_pack("{sIsIso}", "stamp", (json_int_t)stamp, "when", (json_int_t)(stamp / MICROS),
                            "text", json_of_text(mark->note)));
}

void history_import_notes(json_t *record, const Bucket *finding) {
    size_t rank = 0;
    LIST_EACH(note, &finding->notes) {
        rank = note > finding->notes.items && note[-1].when == note->when ? rank + 1 : 0;
        json_t *item = json_checked(json_pack("{sIsIsosb}", "stamp", (json_int_t)stamp_at(note->when, rank),
                                              "when", (json_int_t)note->when, "text",
                                              json_of_text(note->text), "imported", true));
        set_insert(json_array_at(record, "notes"), item);
        json_decref(item);
    }
    LIST_EACH(digest, &finding->removed_notes) {
        json_t *item = json_checked(json_pack("{sosb}", "removes", json_of_text(*digest), "imported", true));
        set_insert(json_array_at(record, "notes"), item);
        json_decref(item);
    }
}

static void drop_imported_copies(json_t *notes) {
    for (size_t at = json_array_size(notes); at-- > 0;) {
        const json_t *note = json_array_get(notes, at);
        bool is_copy = false;
        for (size_t i = 0; json_object_get(note, "imported") && i < json_array_size(notes); i++) {
            const json_t *other = json_array_get(notes, i);
            is_copy |= i != at && json_integer_at(note, "when") == json_integer_at(other, "when") &&
                       strcmp(json_text_at(note, "text"), json_text_at(other, "text")) == 0 &&
                       strcmp(json_text_at(note, "removes"), json_text_at(other, "removes")) == 0;
        }
        if (is_copy)
            REQUIRE(json_array_remove(notes, at) == 0);
    }
}

void history_join(json_t *record, const json_t *other, const char *row) {
    json_t *changes = changes_of(record), *offered = changes_of(other), *item;
    size_t i;
    json_array_foreach(offered, i, item) {
        if (row && !json_object_get(item, "row"))
            json_put(item, "row", json_of_text(row));
        set_insert(changes, item);
    }
    json_decref(offered);
    set_changes(record, changes);
    json_array_foreach(json_object_get(other, "notes"), i, item)
        set_insert(json_array_at(record, "notes"), item);
    apply_removals(json_object_get(record, "notes"));
    drop_imported_copies(json_object_get(record, "notes"));
}

bool history_read(Arena *arena, const json_t *record, Bucket *bucket, Error *error) {
    for (size_t i = bucket->notes.count; i-- > 0;) {
        const char *digest = json_text_at(json_array_get(json_object_get(record, "notes"), i), "removes");
        if (*digest) {
            LIST_REMOVE(&bucket->notes, i, 1);
            LIST_INSERT(arena, &bucket->removed_notes, 0, arena_strdup(arena, digest));
        }
    }
    bucket->decided_at = json_integer_at(json_object_get(record, "decision"), "stamp");
    const json_t *changes = json_object_get(record, "history");
    json_t *so_far = json_checked(json_object());
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(changes); i++) {
        BucketRow row = {0};
        ok = json_object_update(so_far, json_array_get(changes, i)) == 0
                 ? fields_read(arena, so_far, DECISION_FIELDS, &row, error)
                 : FAIL(error, "a change of state is not an object");
        BucketDecision decision =
            bucket_decision(&(Bucket){row, .decided_at = json_integer_at(so_far, "stamp")});
        if (ok &&
            !(bucket->history.count && decision_is(&bucket->history.items[bucket->history.count - 1], &row)))
            LIST_PUSH(arena, &bucket->history, decision);
    }
    json_decref(so_far);
    if (bucket->history.count && decision_is(&bucket->history.items[bucket->history.count - 1], &bucket->row))
        bucket->history.count--;
    return ok;
}
