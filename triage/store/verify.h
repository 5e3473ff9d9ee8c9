// Checks a database file before LMDB sees it. LMDB trusts its file: one that is cut short or overwritten
// ends the process with SIGBUS, SIGSEGV or a failed assertion.
#pragma once

#include "util/base.h"

// The one entry that every format has, as a decimal number. It sorts before all other keys.
#define FORMAT_KEY "!lanesmith-format"
enum { FORMAT_VERSION = 1 };

// Every other value ends with this, over its key and the bytes before.
typedef uint64_t Checksum;
Checksum value_checksum(const void *key, size_t key_size, const void *bytes, size_t size);
bool value_is_whole(const void *key, size_t key_size, const void *value, size_t size);

typedef enum {
    FILE_SOUND,
    FILE_REFUSED,
    FILE_CHANGED, // looked damaged, but a writer was at work: check again inside a read transaction
} FileCheck;

// Only reads. Values of more than a page are skipped unless `thorough`. The reason continues "the database ".
FileCheck database_file_check(const char *path, bool thorough, Error *reason);
