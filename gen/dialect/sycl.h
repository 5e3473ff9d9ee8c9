// What the files of the SYCL dialect share.
#pragma once

#include "gen/print/printer.h"

// sycl_entry.c
// Fills in the thread ids and the item, and names the kernel's arguments.
void sycl_entry_fit(Printer *printer, Dialect *dialect);
void sycl_entry_print(Printer *printer);
// Whether a pointer cast is taken of the variable, or with NULL, of any.
bool sycl_is_viewed(const Kernel *kernel, const Var *var);

// sycl_groups.c
const char *sycl_atomic(Printer *printer, const Stmt *stmt, const char *address, Code value);
const char *sycl_fetch(Printer *printer, const Fetch *fetch);
const char *sycl_vote(Printer *printer, const Stmt *stmt);
