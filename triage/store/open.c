// Opens and creates databases. Nothing in a folder is touched until its file is known to be ours and sound,
// and a new file gets its name only when it is whole.
#include "triage/store/txn.h"
#include "triage/store/verify.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DATA_FILE "data.mdb"
#define NEW_DATA_FILE "data.mdb.new"
#define LOCK_FILE "lock.mdb"
#define OWNER_FILE "owner"

enum {
    FIRST_MAP_SIZE = 4 << 20,
    MOST_READERS = 510,
    LOCK_FILE_SIZE = 32768,
    ATTEMPTS = 20,
    RETRY_MICROS = 20000
};

static const char *file_in(Store *store, const char *name) {
    return arena_format(&store->arena, "%s/%s", store->path, name);
}

bool store_exists(const char *path) {
    Arena arena = {0};
    bool exists = access(arena_format(&arena, "%s/" DATA_FILE, path), F_OK) == 0;
    arena_free(&arena);
    return exists;
}

static bool explain(Store *store, int code, const char *doing, Error *error) {
    store->open_failure = code;
    if (code)
        store_explain(store, code, doing, error);
    return !code;
}

static int write_format(MDB_env *env) {
    char version[16];
    MDB_val key = {strlen(FORMAT_KEY), FORMAT_KEY};
    MDB_val value = {(size_t)snprintf(version, sizeof version, "%d", FORMAT_VERSION), version};
    MDB_txn *txn;
    MDB_dbi dbi;
    int code = mdb_txn_begin(env, NULL, 0, &txn);
    if (code)
        return code;
    code = mdb_dbi_open(txn, NULL, 0, &dbi);
    if (!code)
        code = mdb_put(txn, dbi, &key, &value, 0);
    if (!code)
        return mdb_txn_commit(txn);
    mdb_txn_abort(txn);
    return code;
}

static bool create_file(Store *store, Error *error) {
    const char *draft = file_in(store, NEW_DATA_FILE);
    (void)unlink(draft);
    MDB_env *env;
    int code = mdb_env_create(&env);
    if (code)
        return explain(store, code, "create", error);
    code = mdb_env_open(env, draft, MDB_NOSUBDIR | MDB_NOLOCK, 0666);
    if (!code)
        code = write_format(env);
    mdb_env_close(env);
    if (!code && rename(draft, file_in(store, DATA_FILE)) != 0)
        code = errno;
    bool created = explain(store, code, "create", error);
    (void)unlink(draft);
    return created;
}

static bool check_is_empty(Store *store, Error *error) {
    static const char *const HARMLESS[] = {NEW_DATA_FILE, LOCK_FILE, OWNER_FILE, "lost+found"};
    StringList paths = {0};
    if (!folder_list(&store->arena, store->path, &paths, error))
        return false;
    LIST_EACH(path, &paths) {
        const char *name = strrchr(*path, '/') + 1;
        bool harmless = false;
        for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
            harmless |= strcmp(name, HARMLESS[i]) == 0;
        if (!harmless)
            return FAIL(error,
                        "%s is not a Lanesmith database: it holds other files, such as %s, and no %s. "
                        "A new database needs a new or empty folder",
                        store->path, name, DATA_FILE);
    }
    return true;
}

static bool create_if_absent(Store *store, Error *error) {
    if (store_exists(store->path))
        return true;
    if (!folder_create(store->path, error)) {
        store->open_failure = errno;
        return false;
    }
    int folder = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return explain(store, errno, "create", error);
    // Campaigns that start together take turns. Where the file system has no such locks, they go ahead.
    while (flock(folder, LOCK_EX) != 0 && errno == EINTR) {
    }
    bool exists = store_exists(store->path) || (check_is_empty(store, error) && create_file(store, error));
    (void)fsync(folder);
    close(folder);
    return exists;
}

static bool check_exists(Store *store, Error *error) {
    struct stat status;
    if (stat(store->path, &status) != 0 && errno == ENOENT)
        return FAIL(error, "there is no database at %s; `lanesmith fuzz` makes one, and --db names another",
                    store->path);
    if (stat(store->path, &status) != 0 || (S_ISDIR(status.st_mode) && access(store->path, X_OK) != 0))
        return explain(store, errno, "open", error);
    if (!S_ISDIR(status.st_mode))
        return FAIL(error, "%s is not a Lanesmith database: it is a file, and a database is a folder",
                    store->path);
    return store_exists(store->path) ||
           FAIL(error, "%s is not a Lanesmith database: it has no %s", store->path, DATA_FILE);
}

// LMDB would leave its lock file sparse, and die of SIGBUS on first touching it if the disk is full.
static int reserve_lock_file(Store *store) {
    int file = open(file_in(store, LOCK_FILE), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return errno;
    struct stat status;
    int code = fstat(file, &status) != 0 ? errno : 0;
    if (!code && status.st_blocks * 512 < LOCK_FILE_SIZE)
        code = posix_fallocate(file, 0, LOCK_FILE_SIZE);
    close(file);
    return code;
}

static int open_environment(Store *store, unsigned flags) {
    int code = mdb_env_create(&store->env);
    if (code)
        return code;
    // The size in the file's header is not trusted. LMDB raises this one to what the file uses.
    code = mdb_env_set_mapsize(store->env, FIRST_MAP_SIZE);
    if (!code)
        code = mdb_env_set_maxreaders(store->env, MOST_READERS);
    if (!code)
        code = mdb_env_open(store->env, store->path, flags, 0666);
    int file;
    if (!code && mdb_env_get_fd(store->env, &file) == 0 && fcntl(file, F_SETFD, FD_CLOEXEC) != 0)
        code = errno;
    if (code) {
        mdb_env_close(store->env);
        store->env = NULL;
    }
    return code;
}

static bool open_lmdb(Store *store, Error *error) {
    // Without the second sync of a commit, a power cut can lose the last change, but cannot damage the file.
    unsigned flags = MDB_NOTLS | (store->writable ? MDB_NOMETASYNC : MDB_RDONLY);
    int code = reserve_lock_file(store);
    if (code && store->writable)
        return explain(store, code, "open", error);
    if (code) // an archive, a folder of another user, or a full disk
        flags |= MDB_NOLOCK;
    // Opening can fail while another process opens or closes the same files.
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        code = open_environment(store, flags);
        if (code != EAGAIN && code != EINVAL && code != EINTR && code != MDB_INVALID)
            break;
        usleep(RETRY_MICROS);
    }
    return explain(store, code, "open", error);
}

static FileCheck check_file(Store *store, Error *error) {
    Error reason = {0};
    FileCheck check = database_file_check(file_in(store, DATA_FILE), store->writable, &reason);
    if (check != FILE_SOUND)
        error_set(error, "the database %s %s", store->path, reason.message);
    return check;
}

static bool open_checked(Store *store, Error *error) {
    FileCheck check = check_file(store, error);
    if (check == FILE_REFUSED || !open_lmdb(store, error))
        return false;
    Txn txn = txn_reader(store, error);
    while (txn_next(&txn)) {
        // While this transaction lasts, no writer uses a page of its snapshot, or a later one, again.
        for (int attempt = 0; attempt < 2 && check == FILE_CHANGED; attempt++)
            check = check_file(store, error);
        txn.ok = check == FILE_SOUND &&
                 explain(store, mdb_dbi_open(txn.handle, NULL, 0, &store->dbi), "open", error);
    }
    return txn.ok;
}

// Counts are kept by origin, and two copies of a database must never share one. The owner file is never
// written, so its inode and change time stay until it is copied, even over itself.
static bool find_origin(Store *store, Error *error) {
    struct stat owner, data;
    struct utsname host;
    store->owner_file = open(file_in(store, OWNER_FILE), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (store->owner_file < 0 || fstat(store->owner_file, &owner) != 0 ||
        stat(file_in(store, DATA_FILE), &data) != 0 || uname(&host) != 0)
        return explain(store, errno, "open", error);
    store->origin =
        bucket_id_of_key(arena_format(&store->arena, "%s %ju %ju %ju %jd.%ld", host.nodename,
                                      (uintmax_t)data.st_dev, (uintmax_t)data.st_ino, (uintmax_t)owner.st_ino,
                                      (intmax_t)owner.st_ctim.tv_sec, owner.st_ctim.tv_nsec));
    return true;
}

static const char *network_warning(Store *store) {
    static const struct {
        uint32_t magic;
        const char *name;
    } NETWORKED[] = {
        {0x6969, "NFS"},        {0x517b, "SMB"},      {0xff534d42, "CIFS"},  {0xfe534d42, "SMB2"},
        {0x0bd00bd0, "Lustre"}, {0x47504653, "GPFS"}, {0x00c36400, "Ceph"},  {0x19830326, "BeeGFS"},
        {0x5346414f, "AFS"},    {0x6b414653, "AFS"},  {0xaad7aaea, "PanFS"}, {0x01161970, "GFS2"},
        {0x7461636f, "OCFS2"},
    };
    struct statfs system;
    if (statfs(store->path, &system) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(NETWORKED); i++)
        if ((uint32_t)system.f_type == NETWORKED[i].magic)
            return arena_format(&store->arena,
                                "the database %s is on a network file system (%s), where using it from two "
                                "machines at once can damage it; run campaigns on a local disk, and copy or "
                                "merge the result",
                                store->path, NETWORKED[i].name);
    return NULL;
}

static void create_locks(Store *store) {
    // A stream of readers must not keep the map from growing.
    pthread_rwlockattr_t attributes;
    REQUIRE(pthread_rwlockattr_init(&attributes) == 0);
    REQUIRE(pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) == 0);
    REQUIRE(pthread_rwlock_init(&store->map_lock, &attributes) == 0);
    REQUIRE(pthread_rwlockattr_destroy(&attributes) == 0);
    REQUIRE(pthread_mutex_init(&store->claim_lock, NULL) == 0);
}

// LMDB reports a short write as EIO.
static bool blames_disk(int code) {
    return code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO;
}

ExitStatus store_try_open(const char *path, StoreMode mode, Store **opened, Error *error) {
    *opened = NULL;
    Store *store = checked_calloc(1, sizeof *store);
    store->path = arena_strdup(&store->arena, path);
    store->writable = mode != STORE_READ;
    store->owner_file = -1;
    create_locks(store);
    if ((mode == STORE_CREATE && !create_if_absent(store, error)) || !check_exists(store, error) ||
        !open_checked(store, error) || (store->writable && !find_origin(store, error))) {
        ExitStatus status = blames_disk(store->open_failure) ? STATUS_CANNOT_TEST : STATUS_USAGE;
        store_close(store);
        return status;
    }
    store->warning = network_warning(store);
    *opened = store;
    return STATUS_CLEAN;
}

Store *store_open(const char *path, StoreMode mode, Error *error) {
    Store *store;
    (void)store_try_open(path, mode, &store, error);
    return store;
}

void store_close(Store *store) {
    if (!store)
        return;
    if (store->env && store->writable && !store->map_is_lost)
        (void)mdb_env_sync(store->env, 1);
    if (store->env)
        mdb_env_close(store->env);
    if (store->owner_file >= 0)
        close(store->owner_file);
    REQUIRE(pthread_rwlock_destroy(&store->map_lock) == 0);
    REQUIRE(pthread_mutex_destroy(&store->claim_lock) == 0);
    arena_free(&store->arena);
    free(store);
}

const char *store_warning(const Store *store) {
    return store->warning;
}
