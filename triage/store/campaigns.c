// What one campaign leaves for the next: how far the seeds have got, and which compilers it saw.
#include "triage/store/txn.h"

bool store_take_seeds(Store *store, const char *sequence, uint64_t count, uint64_t *first, Error *error) {
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn)) {
        json_t *seeds = txn_get_or_new(&txn, TABLE_SEEDS, sequence);
        *first = (uint64_t)json_integer_at(seeds, "next");
        if (count > INT64_MAX - *first)
            txn_fail(&txn, "the database %s has no %ju fresh seeds left", store->path, (uintmax_t)count);
        json_add_at(seeds, "next", (int64_t)count);
        txn_put(&txn, TABLE_SEEDS, sequence, seeds);
    }
    return txn.ok;
}

bool store_get_fingerprint(Store *store, Arena *arena, const char *compiler, const char **fingerprint,
                           Error *error) {
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn))
        *fingerprint = arena_strdup(arena, json_text_at(txn_get(&txn, TABLE_FINGERPRINT, compiler), "value"));
    return txn.ok;
}

bool store_set_fingerprint(Store *store, const char *compiler, const char *fingerprint, Error *error) {
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn)) {
        json_t *entry = txn_get_or_new(&txn, TABLE_FINGERPRINT, compiler);
        json_put(entry, "value", json_of_text(fingerprint));
        txn_put(&txn, TABLE_FINGERPRINT, compiler, entry);
    }
    return txn.ok;
}
