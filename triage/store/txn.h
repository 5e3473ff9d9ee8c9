// The store's insides: the open database, and transactions over its JSON values.
//
//     Txn txn = txn_writer(store, error);
//     while (txn_next(&txn))
//         do_the_work(&txn);
//     return txn.ok;
//
// The body runs again if the map had to grow. The first failure sticks: after it, reads find nothing and
// writes do nothing, so the body need not check each step.
#pragma once

#include "triage/store/fields.h"
#include "triage/store/store.h"

#include <lmdb.h>
#include <pthread.h>
#include <stdatomic.h>

struct Store {
    Arena arena; // for opening
    const char *path;
    const char *warning;
    MDB_env *env;
    MDB_dbi dbi;
    bool writable;
    int open_failure; // an errno or LMDB's code, or 0
    BucketId origin;  // names this copy of the database in counts

    pthread_rwlock_t map_lock; // shared by transactions, and held alone to resize the map
    bool map_is_lost;          // a resize failed
    _Atomic int64_t file_size; // the most that was seen

    int folder; // locked by the one writer
    pthread_mutex_t writer_lock;

    int owner_file; // claims are locks on its bytes
    pthread_mutex_t claim_lock;
    json_t *claims; // by ID
};

// A key is one of these letters, a slash, and a name.
typedef enum {
    TABLE_ALIAS = 'a',
    TABLE_BUCKET = 'b',
    TABLE_CASE = 'c',
    TABLE_FINGERPRINT = 'f',
    TABLE_HEALTH = 'h',
    TABLE_OTHER_CASES = 'k',
    TABLE_META = 'm',
    TABLE_ORIGIN = 'o',
    TABLE_PROGRESS = 'p',
    TABLE_ROW = 'r',
    TABLE_SEEDS = 's',
} Table;

typedef struct Txn {
    Store *store;
    Error *error;
    bool writes, ok;
    bool map_is_full, has_writer_lock;
    MDB_txn *handle;
    json_t *owned;   // released when the transaction ends, as is the arena
    json_t *entries; // by table and name, in place of LMDB
    Arena arena;
    bool changed_rows, changed_catalog;
    bool changed_counts;   // this origin's
    uint64_t removed_hits; // that no row has any longer
} Txn;

// Keeps every other writer waiting. Where the file system has no such locks, LMDB's own must do.
void store_lock(Store *store);
void store_unlock(Store *store);

Txn txn_reader(Store *store, Error *error);
Txn txn_writer(Store *store, Error *error);
// An empty database that lasts as long as `parent`, for txn_get, txn_put, and txn_names of a whole table.
// The caller frees its arena.
Txn txn_in_memory(Txn *parent);
// Commits what the body did, if it has run. Returns whether it is to run (again).
bool txn_next(Txn *txn);

// Before the first txn_next: grows the map now, so that a large body need not run several times.
void txn_reserve(Txn *txn, size_t bytes);

// Brings a database of an older format up to this one, in one transaction.
bool store_upgrade(Store *store, Error *error);

// Fails the transaction, unless it has failed already.
void txn_fail(Txn *txn, const char *format, ...) PRINTF_LIKE(2, 3);
void txn_fail_damaged(Txn *txn, const char *what);
// A sentence for an LMDB or errno code.
void store_explain(const Store *store, int code, const char *doing, Error *error);

// Takes over the reference, and returns the value.
json_t *txn_own(Txn *txn, json_t *value);

void txn_put_bytes(Txn *txn, Table table, const char *name, const void *bytes, size_t size);
// An object that the transaction owns, or NULL.
json_t *txn_get(Txn *txn, Table table, const char *name);
// The same, but a new object in place of NULL.
json_t *txn_get_or_new(Txn *txn, Table table, const char *name);
void txn_put(Txn *txn, Table table, const char *name, const json_t *value);
bool txn_has(Txn *txn, Table table, const char *name);
void txn_delete(Txn *txn, Table table, const char *name);
// What a walk over a table finds. Its bytes are valid until the next write, and are not yet checked.
typedef struct {
    const char *name;
    MDB_val key, value;
} Entry;
typedef LIST_OF(Entry) EntryList;
// Those whose names start with `prefix`, in order.
EntryList txn_entries(Txn *txn, Table table, const char *prefix);
// Checks the entry, and gives its bytes without the checksum.
bool txn_entry_bytes(Txn *txn, const Entry *entry, MDB_val *value);
StringList txn_names(Txn *txn, Table table, const char *prefix);
// fields_read, for which a wrong type means damage.
void txn_read_fields(Txn *txn, Arena *arena, const json_t *object, const Field *fields, void *to);
