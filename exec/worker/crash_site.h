// Says where a worker crashed. A compiler that dies of a bad pointer prints nothing, and the place is then
// the best sign of which bug it was.
#pragma once

#include <stdbool.h>

// From now on a fault writes CRASH_SITE_SIGN and the innermost frames to stderr, as "libnvrtc.so.13+0x1a2b",
// and then kills the process with its own signal.
bool crash_site_install(void);
// The C and C++ runtimes are, so their frames say nothing.
bool library_is_in_every_crash(const char *name);
