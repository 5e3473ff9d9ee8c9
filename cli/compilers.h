// The compilers and the pool of a command that runs for long.
#pragma once

#include "cli/settings.h"
#include "triage/compilers.h"

// Prints its own errors. From then on Ctrl-C, SIGTERM or SIGHUP cancels the pool, and a second such signal
// ends the process at once.
ExitStatus compilers_open(const Settings *settings, bool is_campaign, Compilers *compilers);
// It may be closed again, or opened again.
// The same, with targets that are already found.
ExitStatus compilers_start(const Settings *settings, const TargetSet *targets, Compilers *compilers);
void compilers_close(Compilers *compilers);
bool compilers_was_interrupted(void);
