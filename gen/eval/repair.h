// Makes a kernel well defined, changing only what its own inputs show to be unsafe.
#pragma once

#include "gen/eval/eval.h"

typedef struct Machine Machine;

// Lets the generator shape a statement by the values that are about to reach it.
typedef struct {
    // Called before a statement's first execution. It may change the statement's expressions.
    void (*first_visit)(void *context, Machine *machine, Stmt *stmt);
    void *context;
} Tuner;

// Guards the operations that fault, wraps the indices that stray, and removes the statements with any other
// fault. The result is that of evaluating the repaired kernel; it has a fault only where repair failed.
// `tuner` may be NULL; only one endless loop is then repaired.
Evaluation kernel_repair(Kernel *kernel, const Tuner *tuner);

// For a Tuner: computes and repairs a scalar or vector expression for the threads at this statement, with no
// effect on memory. The samples last until the tuner returns. Returns false if the expression faults.
bool machine_preview(Machine *machine, Expr *expr, Samples *samples);
