#include "triage/store/probe.h"

#include "util/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE_VALUE = 4096, HEADER_PAGES = 2, SPARE_MAP = 4 << 20 };

Checksum value_checksum(MDB_val key, const void *bytes, size_t size) {
    return hash_bytes(hash_bytes(0, key.mv_data, key.mv_size), bytes, size);
}

Checksum value_stored_checksum(MDB_val value) {
    Checksum sum = 0;
    if (value.mv_size >= sizeof sum)
        memcpy(&sum, (const char *)value.mv_data + value.mv_size - sizeof sum, sizeof sum);
    return sum;
}

bool value_is_whole(MDB_val key, MDB_val value) {
    return value.mv_size >= sizeof(Checksum) &&
           value_stored_checksum(value) ==
               value_checksum(key, value.mv_data, value.mv_size - sizeof(Checksum));
}

// The rest runs in the child, which frees nothing.

static bool lmdb_agrees(int code, Error *reason) {
    const char *verdict = code == MDB_INVALID ? "is damaged, or is no database"
                          : code < 0          ? "is damaged"
                                              : "cannot be read";
    return !code || FAIL(reason, "%s: %s", verdict, mdb_strerror(code));
}

static bool check_format(MDB_val key, MDB_val value, Error *reason) {
    if (key.mv_size != strlen(FORMAT_KEY) || memcmp(key.mv_data, FORMAT_KEY, key.mv_size) != 0)
        return FAIL(reason, "is not Lanesmith's: it is an LMDB file without Lanesmith's format version");
    char text[16] = "";
    memcpy(text, value.mv_data, MIN_OF(value.mv_size, sizeof text - 1));
    if (strtol(text, NULL, 10) < 1 || text[strspn(text, "0123456789")])
        return FAIL(reason, "is damaged: its format version is not a number");
    return strtol(text, NULL, 10) <= strtol(FORMAT_VERSION, NULL, 10) ||
           FAIL(reason,
                "has format %s, and this Lanesmith reads up to format " FORMAT_VERSION ": use a newer one",
                text);
}

// Each entry must be met in a walk, be found by its key, and be whole.
static bool check_entries(MDB_txn *txn, MDB_dbi dbi, bool thorough, Error *reason) {
    MDB_cursor *cursor;
    MDB_stat table;
    MDB_val key = {0}, value = {0}, found;
    if (!lmdb_agrees(mdb_stat(txn, dbi, &table), reason) ||
        !lmdb_agrees(mdb_cursor_open(txn, dbi, &cursor), reason) ||
        (table.ms_entries && !lmdb_agrees(mdb_cursor_get(cursor, &key, &value, MDB_FIRST), reason)) ||
        !check_format(key, value, reason))
        return false;
    for (size_t i = 1; i < table.ms_entries; i++) {
        if (!lmdb_agrees(mdb_cursor_get(cursor, &key, &value, MDB_NEXT), reason) ||
            !lmdb_agrees(mdb_get(txn, dbi, &key, &found), reason))
            return false;
        if (!thorough && value.mv_size > LARGE_VALUE)
            (void)((volatile const char *)value.mv_data)[value.mv_size - 1];
        else if (!value_is_whole(key, value))
            return FAIL(reason, "is damaged: an entry fails its checksum");
    }
    return mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == MDB_NOTFOUND ||
           FAIL(reason, "is damaged: it has more entries than its header says");
}

// Table 0 lists the free pages: each commit's under its number, as a count and then the pages.
static bool check_free_pages(MDB_env *env, Error *reason) {
    MDB_txn *txn;
    MDB_cursor *cursor;
    MDB_envinfo info;
    if (!lmdb_agrees(mdb_env_info(env, &info), reason) ||
        !lmdb_agrees(mdb_txn_begin(env, NULL, MDB_RDONLY, &txn), reason) ||
        !lmdb_agrees(mdb_cursor_open(txn, 0, &cursor), reason))
        return false;
    bool *is_free = checked_calloc(info.me_last_pgno + 1, sizeof *is_free);
    size_t commit = info.me_last_txnid, count, page;
    for (MDB_val key, value; mdb_cursor_get(cursor, &key, &value, MDB_NEXT) == 0;) {
        memcpy(&commit, key.mv_data, sizeof commit);
        memcpy(&count, value.mv_data, sizeof count);
        for (size_t i = 1; i <= count; i++) {
            memcpy(&page, (const char *)value.mv_data + i * sizeof page, sizeof page);
            if (page < HEADER_PAGES || page > info.me_last_pgno || is_free[page])
                return FAIL(reason, "is damaged: page %zu is used twice, or is outside the file", page);
            is_free[page] = true;
        }
    }
    // Of the two headers, LMDB has taken the one with the higher number.
    return commit == info.me_last_txnid || FAIL(reason, "is damaged: its header is out of sequence");
}

// Some damage shows only in writing, and then spreads. Emptying a copy makes LMDB write to, and free, every
// page that is in use.
static bool empty_the_copy(MDB_txn *txn, MDB_dbi dbi, Error *reason) {
    MDB_cursor *cursor;
    int code = mdb_cursor_open(txn, dbi, &cursor);
    for (MDB_val key, value; !code && mdb_cursor_get(cursor, &key, &value, MDB_LAST) == 0;)
        code = mdb_cursor_del(cursor, 0);
    return lmdb_agrees(code ? code : mdb_txn_commit(txn), reason);
}

static bool check_file(const char *path, bool for_writing, Error *reason) {
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC),
        copy = for_writing ? memfd_create("copy", 0) : file;
    if (file < 0 || copy < 0 || fstat(file, &status) != 0)
        return lmdb_agrees(errno, reason);
    if (!S_ISREG(status.st_mode) || !status.st_size)
        return FAIL(reason, "is damaged: its file is empty, or is no regular file");
    for (ssize_t sent = for_writing; sent != 0;)
        if ((sent = sendfile(copy, file, NULL, (size_t)status.st_size)) < 0)
            return lmdb_agrees(errno, reason);
    char name[32];
    (void)snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi dbi;
    unsigned flags = for_writing ? 0 : MDB_RDONLY;
    return lmdb_agrees(mdb_env_create(&env), reason) &&
           lmdb_agrees(mdb_env_set_mapsize(env, 2 * (size_t)status.st_size + SPARE_MAP), reason) &&
           lmdb_agrees(mdb_env_open(env, name, MDB_NOSUBDIR | MDB_NOTLS | MDB_NOLOCK | flags, 0), reason) &&
           lmdb_agrees(mdb_txn_begin(env, NULL, flags, &txn), reason) &&
           lmdb_agrees(mdb_dbi_open(txn, NULL, 0, &dbi), reason) &&
           check_entries(txn, dbi, for_writing, reason) && check_free_pages(env, reason) &&
           (!for_writing || (empty_the_copy(txn, dbi, reason) && check_free_pages(env, reason)));
}

// It answers with the reason, which is "" for a sound file, or else dies silently.
static _Noreturn void run_child(const char *file, bool for_writing, int answer) {
    Error reason = {0};
    for (int number = 1; number <= SIGSYS; number++)
        (void)signal(number, number == SIGXFSZ ? SIG_IGN : SIG_DFL);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0 || dup2(nowhere, STDERR_FILENO) < 0 || prctl(PR_SET_DUMPABLE, 0) != 0)
        (void)lmdb_agrees(errno, &reason);
    else
        (void)check_file(file, for_writing, &reason);
    _exit(write(answer, &reason, sizeof reason) < 0);
}

bool probe_database(const char *file, bool for_writing, Error *reason) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return lmdb_agrees(errno, reason);
    pid_t child = fork();
    if (child == 0)
        run_child(file, for_writing, ends[1]);
    if (child < 0) {
        (void)lmdb_agrees(errno, reason);
    } else {
        (void)TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
        if (read(ends[0], reason, sizeof *reason) != sizeof *reason)
            error_set(reason, "is damaged: %s",
                      WTERMSIG(status) == SIGBUS ? "its file has been cut short" : "reading it crashes LMDB");
    }
    close(ends[0]);
    close(ends[1]);
    return !*reason->message;
}
