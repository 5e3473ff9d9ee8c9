#include "triage/store/txn.h"

#include "triage/store/probe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { KEY_CAPACITY = 512, KEY_PREFIX = 2, NEARLY_FULL_BYTES = 1 << 20, MAP_GRAIN = 1 << 20 };

// LMDB reports a write that was cut short as EIO, whatever cut it.
static int cause_of_short_write(const Store *store) {
    struct statvfs disk;
    if (statvfs(store->path, &disk) == 0 && disk.f_bavail * disk.f_frsize < NEARLY_FULL_BYTES)
        return ENOSPC;
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? EFBIG : EIO;
}

void store_explain(const Store *store, int code, const char *doing, Error *error) {
    if (code == EIO)
        code = cause_of_short_write(store);
    const char *cause = code == ENOSPC   ? "the disk is full"
                        : code == EDQUOT ? "the disk quota is used up"
                        : code == EFBIG  ? "the limit on the size of a file is reached"
                        : code == EAGAIN ? "a process with the same ID in another container has it open"
                                         : NULL;
    if (cause)
        error_set(error, "cannot %s the database %s: %s. What was stored before is safe", doing, store->path,
                  cause);
    else
        error_set(error, "cannot %s the database %s: %s", doing, store->path, mdb_strerror(code));
}

void txn_fail(Txn *txn, const char *format, ...) {
    if (txn->ok && txn->error) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(txn->error->message, sizeof txn->error->message, format, arguments);
        va_end(arguments);
    }
    txn->ok = false;
}

void txn_fail_damaged(Txn *txn, const char *what) {
    txn_fail(txn, "the database %s is damaged: %s", txn->store->path, what);
}

// Returns whether `code` is success. A key that is not found is no failure.
static bool succeeded(Txn *txn, int code) {
    if (code && code != MDB_NOTFOUND && txn->ok) {
        store_explain(txn->store, code, txn->writes ? "write to" : "read", txn->error);
        txn->ok = false;
        txn->map_is_full = code == MDB_MAP_FULL;
    }
    return code == 0;
}

void store_lock(Store *store) {
    REQUIRE(pthread_mutex_lock(&store->writer_lock) == 0);
    (void)TEMP_FAILURE_RETRY(flock(store->folder, LOCK_EX));
}

void store_unlock(Store *store) {
    (void)flock(store->folder, LOCK_UN);
    REQUIRE(pthread_mutex_unlock(&store->writer_lock) == 0);
}

Txn txn_reader(Store *store, Error *error) {
    return (Txn){.store = store, .error = error, .ok = true};
}

Txn txn_writer(Store *store, Error *error) {
    REQUIRE(store->writable);
    return (Txn){.store = store, .error = error, .ok = true, .writes = true};
}

Txn txn_in_memory(Txn *parent) {
    return (Txn){.store = parent->store,
                 .error = parent->error,
                 .ok = true,
                 .owned = parent->owned,
                 .entries = txn_own(parent, json_object())};
}

static json_t *entries_of(Txn *txn, Table table) {
    return json_object_at(txn->entries, (char[]){(char)table, '\0'});
}

static size_t map_size(const Store *store) {
    MDB_envinfo info;
    REQUIRE(mdb_env_info(store->env, &info) == 0);
    return info.me_mapsize;
}

// Doubles the map, unless another thread has done so since it was `outgrown` bytes. LMDB rounds the size up
// to what other processes have filled.
static void grow_map(Txn *txn, size_t outgrown) {
    Store *store = txn->store;
    REQUIRE(pthread_rwlock_wrlock(&store->map_lock) == 0);
    if (!store->map_is_lost && map_size(store) <= outgrown)
        store->map_is_lost = !succeeded(txn, mdb_env_set_mapsize(store->env, 2 * outgrown));
    REQUIRE(pthread_rwlock_unlock(&store->map_lock) == 0);
}

void txn_reserve(Txn *txn, size_t bytes) {
    grow_map(txn, (((size_t)txn->store->file_size + bytes) / MAP_GRAIN + 1) * MAP_GRAIN);
}

// Touching the map beyond the file's end would raise SIGBUS.
static bool file_has_shrunk(Store *store) {
    int file;
    struct stat status;
    int64_t before = store->file_size;
    if (mdb_env_get_fd(store->env, &file) != 0 || fstat(file, &status) != 0)
        return false;
    if (status.st_size > before)
        store->file_size = status.st_size;
    return status.st_size < before;
}

// LMDB knows readers by their process IDs and its writer by a thread ID, and two containers can have the
// same. So writers take turns under a lock of our own, and a reader whose ID is taken goes as a writer.
static int begin_locked(Txn *txn) {
    MDB_env *env = txn->store->env;
    // A reader that was killed keeps its slot, and stops freed pages from being used again.
    int cleared, code = mdb_reader_check(env, &cleared);
    if (!code && !txn->writes)
        code = mdb_txn_begin(env, NULL, MDB_RDONLY, &txn->handle);
    if (txn->writes ? code : code != EAGAIN)
        return code;
    store_lock(txn->store);
    code = mdb_txn_begin(env, NULL, 0, &txn->handle);
    txn->has_writer_lock = !code;
    if (code)
        store_unlock(txn->store);
    return code == EACCES ? EAGAIN : code;
}

static void begin(Txn *txn) {
    Store *store = txn->store;
    while (txn->ok) {
        REQUIRE(pthread_rwlock_rdlock(&store->map_lock) == 0);
        if (store->map_is_lost)
            txn_fail(txn, "cannot use the database %s: there was no memory to map it", store->path);
        else if (file_has_shrunk(store))
            txn_fail_damaged(txn, "its file was cut short or replaced while it was open");
        int code = txn->ok ? begin_locked(txn) : 0;
        if (txn->ok && !code) {
            txn->owned = json_checked(json_array());
            return;
        }
        size_t size = txn->ok ? map_size(store) : 0;
        REQUIRE(pthread_rwlock_unlock(&store->map_lock) == 0);
        if (code == MDB_MAP_RESIZED)
            grow_map(txn, size);
        else
            succeeded(txn, code);
    }
}

static void advance_counters(Txn *txn) {
    if (txn->changed_counts) {
        json_t *origin = txn_get_or_new(txn, TABLE_ORIGIN, txn->store->origin.text);
        json_add_at(origin, "clock", 1);
        txn_put(txn, TABLE_ORIGIN, txn->store->origin.text, origin);
    }
    if (txn->changed_rows || txn->changed_catalog) {
        json_t *changes = txn_get_or_new(txn, TABLE_META, "changes");
        json_add_at(changes, "rows", 1);
        json_add_at(changes, "catalog", txn->changed_catalog);
        json_add_at(changes, "removed_hits", (int64_t)txn->removed_hits);
        txn_put(txn, TABLE_META, "changes", changes);
    }
}

bool txn_next(Txn *txn) {
    if (txn->handle) {
        advance_counters(txn);
        if (txn->ok && txn->writes)
            succeeded(txn, mdb_txn_commit(txn->handle));
        else
            mdb_txn_abort(txn->handle);
        txn->handle = NULL;
        if (txn->has_writer_lock)
            store_unlock(txn->store);
        size_t size = txn->map_is_full ? map_size(txn->store) : 0;
        REQUIRE(pthread_rwlock_unlock(&txn->store->map_lock) == 0);
        json_decref(txn->owned);
        arena_free(&txn->arena);
        if (!txn->map_is_full)
            return false;
        *txn = txn_writer(txn->store, txn->error);
        grow_map(txn, size);
    }
    begin(txn);
    return txn->ok;
}

static bool format_is_current(Txn *txn, MDB_val key, MDB_val current) {
    MDB_val found;
    return succeeded(txn, mdb_get(txn->handle, txn->store->dbi, &key, &found)) &&
           found.mv_size == current.mv_size && memcmp(found.mv_data, current.mv_data, found.mv_size) == 0;
}

// Every entry of format 1 is valid in format 2, where it is a bucket of one case. The new number keeps out
// programs that would lose the other cases.
bool store_upgrade(Store *store, Error *error) {
    MDB_val key = {strlen(FORMAT_KEY), FORMAT_KEY}, current = {strlen(FORMAT_VERSION), FORMAT_VERSION};
    Txn txn = txn_writer(store, error);
    while (txn_next(&txn))
        if (!format_is_current(&txn, key, current))
            succeeded(&txn, mdb_put(txn.handle, store->dbi, &key, &current, 0));
    return txn.ok;
}

json_t *txn_own(Txn *txn, json_t *value) {
    json_push(txn->owned, value);
    return value;
}

static bool key_make(Txn *txn, Table table, const char *name, MDB_val *key) {
    char *text = arena_format(&txn->arena, "%c/%s", table, name);
    *key = (MDB_val){strlen(text), text};
    if (key->mv_size >= KEY_CAPACITY)
        txn_fail(txn, "the name \"%.40s...\" is too long for the database", name);
    return txn->ok;
}

bool txn_entry_bytes(Txn *txn, const Entry *entry, MDB_val *value) {
    if (!value_is_whole(entry->key, entry->value))
        txn_fail_damaged(txn, arena_format(&txn->arena, "the entry %.*s fails its checksum",
                                           (int)entry->key.mv_size, (const char *)entry->key.mv_data));
    *value = (MDB_val){entry->value.mv_size - sizeof(Checksum), entry->value.mv_data};
    return txn->ok;
}

static bool get_bytes(Txn *txn, Table table, const char *name, MDB_val *value) {
    Entry entry = {.name = name};
    return key_make(txn, table, name, &entry.key) &&
           succeeded(txn, mdb_get(txn->handle, txn->store->dbi, &entry.key, &entry.value)) &&
           txn_entry_bytes(txn, &entry, value);
}

bool txn_has(Txn *txn, Table table, const char *name) {
    return get_bytes(txn, table, name, &(MDB_val){0});
}

void txn_put_bytes(Txn *txn, Table table, const char *name, const void *bytes, size_t size) {
    MDB_val key, value = {.mv_size = size + sizeof(Checksum)};
    if (!key_make(txn, table, name, &key) ||
        !succeeded(txn, mdb_put(txn->handle, txn->store->dbi, &key, &value, MDB_RESERVE)))
        return;
    Checksum checksum = value_checksum(key, bytes, size);
    memcpy(mempcpy(value.mv_data, bytes, size), &checksum, sizeof checksum);
}

json_t *txn_get(Txn *txn, Table table, const char *name) {
    if (txn->entries)
        return json_object_get(entries_of(txn, table), name);
    MDB_val bytes;
    if (!get_bytes(txn, table, name, &bytes))
        return NULL;
    json_t *value = json_loadb(bytes.mv_data, bytes.mv_size, 0, NULL);
    if (json_is_object(value))
        return txn_own(txn, value);
    json_decref(value);
    txn_fail_damaged(txn, arena_format(&txn->arena, "the entry %c/%s is not a JSON object", table, name));
    return NULL;
}

json_t *txn_get_or_new(Txn *txn, Table table, const char *name) {
    json_t *value = txn_get(txn, table, name);
    return value ? value : txn_own(txn, json_object());
}

void txn_put(Txn *txn, Table table, const char *name, const json_t *value) {
    if (txn->entries) {
        json_put(entries_of(txn, table), name, json_deep_copy(value));
        return;
    }
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    REQUIRE(text);
    txn_put_bytes(txn, table, name, text, strlen(text));
    free(text);
}

void txn_delete(Txn *txn, Table table, const char *name) {
    MDB_val key;
    if (key_make(txn, table, name, &key))
        succeeded(txn, mdb_del(txn->handle, txn->store->dbi, &key, NULL));
}

EntryList txn_entries(Txn *txn, Table table, const char *prefix) {
    EntryList entries = {0};
    MDB_val start;
    MDB_cursor *cursor;
    if (!key_make(txn, table, prefix, &start) ||
        !succeeded(txn, mdb_cursor_open(txn->handle, txn->store->dbi, &cursor)))
        return entries;
    MDB_val key = start, value;
    for (MDB_cursor_op step = MDB_SET_RANGE; succeeded(txn, mdb_cursor_get(cursor, &key, &value, step));
         step = MDB_NEXT) {
        if (key.mv_size < start.mv_size || memcmp(key.mv_data, start.mv_data, start.mv_size) != 0)
            break;
        const char *name =
            arena_strndup(&txn->arena, (const char *)key.mv_data + KEY_PREFIX, key.mv_size - KEY_PREFIX);
        LIST_PUSH(&txn->arena, &entries, (Entry){name, key, value});
    }
    mdb_cursor_close(cursor);
    return entries;
}

StringList txn_names(Txn *txn, Table table, const char *prefix) {
    StringList names = {0};
    if (txn->entries) {
        const char *name;
        json_t *value;
        json_object_foreach(entries_of(txn, table), name, value)
            LIST_PUSH(&txn->arena, &names, name);
        return names;
    }
    EntryList entries = txn_entries(txn, table, prefix);
    LIST_EACH(entry, &entries)
        LIST_PUSH(&txn->arena, &names, entry->name);
    return names;
}

void txn_read_fields(Txn *txn, Arena *arena, const json_t *object, const Field *fields, void *to) {
    Error cause;
    if (!fields_read(arena, object, fields, to, &cause))
        txn_fail_damaged(txn, cause.message);
}
