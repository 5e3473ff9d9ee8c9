// Tries a database file in a child process. LMDB trusts its file: one that is cut short or overwritten ends
// the process that reads it with SIGBUS, SIGSEGV or a failed assertion.
#pragma once

#include "util/base.h"

#include <lmdb.h>

// The one entry that every format has, as a decimal number. It sorts before all other keys.
#define FORMAT_KEY "!lanesmith-format"
#define FORMAT_VERSION "2"

// Every other value ends with this, over its key and the bytes before.
typedef uint64_t Checksum;
Checksum value_checksum(MDB_val key, const void *bytes, size_t size);
// The one that the value ends with, right or not; 0 if it is too short.
Checksum value_stored_checksum(MDB_val value);
bool value_is_whole(MDB_val key, MDB_val value);

// Changes no file and takes no lock, so a writer at work can make it fail. `for_writing` also checks large
// values, and writes to a copy in memory. The reason continues "the database PATH ".
bool probe_database(const char *file, bool for_writing, Error *reason);
