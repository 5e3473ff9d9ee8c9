// States, links and notes, as people and `retest` set them.
#include "triage/store/catalog.h"

#include <strings.h>

static bool check_link(const char *link, Error *error) {
    if (strlen(link) > STORE_LINK_LIMIT)
        return FAIL(error, "a link may have at most %d bytes", STORE_LINK_LIMIT);
    size_t scheme = strncasecmp(link, "https://", 8) == 0 ? 8 : strncasecmp(link, "http://", 7) == 0 ? 7 : 0;
    if (!scheme || !link[scheme])
        return FAIL(error, "a link must be an address that starts with https:// or http://");
    for (const char *at = link; *at; at++)
        if ((unsigned char)*at <= ' ' || *at == 0x7f)
            return FAIL(error, "a link must not hold spaces or control characters");
    return true;
}

static bool check_mark(const Mark *mark, Error *error) {
    bool wants_original = mark->set_state && mark->state == STATE_DUPLICATE;
    bool has_original = mark->duplicate_of && *mark->duplicate_of;
    if (wants_original && !has_original)
        return FAIL(error, "a duplicate needs the ID of the bucket that it repeats");
    if (has_original && !wants_original)
        return FAIL(error, "only the state duplicate takes the ID of another bucket");
    if (mark->note && strlen(mark->note) > STORE_NOTE_LIMIT)
        return FAIL(error, "a note may have at most %d bytes", STORE_NOTE_LIMIT);
    return !mark->link || !*mark->link || check_link(mark->link, error);
}

static const char *original_of(const json_t *record) {
    return json_text_at(json_object_get(record, "decision"), "duplicate_of");
}

static void refuse_cycle(Txn *txn, const char *id, const char *original) {
    if (strcmp(id, original) == 0)
        txn_fail(txn, "%s cannot be a duplicate of itself", id);
    size_t buckets = txn_names(txn, TABLE_ROW, "").count;
    for (const char *at = original; *at && buckets--; at = original_of(txn_get(txn, TABLE_BUCKET, at)))
        if (strcmp(at, id) == 0)
            txn_fail(txn, "%s cannot be a duplicate of %s, which is already a duplicate of it", id, original);
}

static void apply_mark(Txn *txn, const char *id, const Mark *mark) {
    BucketId found, original = {0};
    json_t *record = catalog_load(txn, id, &found);
    if (!record)
        return;
    if (mark->set_state && mark->state == STATE_DUPLICATE) {
        original = catalog_find(txn, mark->duplicate_of);
        refuse_cycle(txn, found.text, original.text);
    }
    if (mark->set_state)
        record_decide(record, mark->state, mark->link, original.text);
    else if (mark->link)
        record_decide(record, record_state(record), mark->link, original_of(record));
    record_add_note(record, mark->note);
    catalog_save(txn, found.text, record);
    txn->changed_catalog |= mark->set_state;
}

bool store_mark(Store *store, const char *id, const Mark *mark, Error *error) {
    if (!check_mark(mark, error))
        return false;
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn))
        apply_mark(&txn, id, mark);
    return txn.ok;
}

static bool set_fixed(Txn *txn, const char *id, bool fixed, const char *note) {
    BucketId found;
    json_t *record = catalog_load(txn, id, &found);
    if (!record ||
        !(fixed ? bucket_state_is_open(record_state(record)) : record_state(record) == STATE_FIXED))
        return false;
    if (fixed)
        record_decide(record, STATE_FIXED, NULL, "");
    else
        record_reopen(record);
    record_add_note(record, note);
    catalog_save(txn, found.text, record);
    txn->changed_catalog = true;
    return true;
}

bool store_set_fixed(Store *store, const char *id, bool fixed, const char *note, bool *changed,
                     Error *error) {
    bool did_change = false;
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn))
        did_change = set_fixed(&txn, id, fixed, note);
    if (changed)
        *changed = did_change && txn.ok;
    return txn.ok;
}
