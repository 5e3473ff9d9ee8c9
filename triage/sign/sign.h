// Signs a reduced kernel: finds by experiment what is at fault, and names it.
#pragma once

#include "triage/sign/cure.h"
#include "triage/sign/signature.h"

// `reduced` is a failed trial on the runner's setup. `original` is the kernel that it was reduced from, on
// which the cure is tested. The signature means nothing if the runner has trouble afterwards.
Signature sign(Runner *runner, Arena *arena, const Trial *reduced, const Stage *stage,
               const Kernel *original);

// The masked message of a crash or a compile error, or "" if there is none that tells one bug from another.
const char *failure_message(Arena *arena, const Trial *failure);
// Where a compiler crashed that left no such message, or "".
const char *failure_site(Arena *arena, const Trial *failure);
// Those of a few runs of its kernel. A compiler that has damaged its memory crashes now here and now there.
StringList failure_sites(Runner *runner, Arena *arena, const Trial *failure);
