// Reads the reports that Oclgrind prints.
#pragma once

#include "util/buffer.h"

// Describes the first report of undefined behaviour in one line, with its threads and source lines. Returns
// false if the log has none.
bool oclgrind_find_report(const char *log, Buffer *summary);
// Whether it met something that it cannot simulate. Its calls still report success then.
bool oclgrind_gave_up(const char *log);
