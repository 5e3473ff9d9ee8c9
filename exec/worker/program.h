// Runs a program from a worker, with no shell. The watchdog's limits hold for it and all that it starts, and
// none of them outlives it or the worker.
#pragma once

#include "exec/worker/worker.h"

typedef struct {
    StringList words;   // the first is a path, or a name on PATH
    Phase phase;        // whose limits hold, and whose failures it has
    const char *folder; // where it starts, and its TMPDIR; within the worker's
    const char *input;  // the file that is its standard input, or NULL
    Buffer *output;     // takes its standard output; with NULL, that goes to the log as its errors do
    bool takes_errors;  // `output` takes its standard error too
    const char *variable, *value; // one more for its environment, or NULL
} Program;

// Returns whether it exited with 0. If not, the reply has a crash with its `exit_status` or `signal`, or
// trouble.
bool program_run(Worker *worker, const Program *program, Reply *reply);
