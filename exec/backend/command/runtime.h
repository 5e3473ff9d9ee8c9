// A described compiler whose programs hand their kernels to a runtime, which compiles them again for a device
// of its choice.
#pragma once

#include "exec/backend/command/description.h"
#include "exec/protocol.h"

// Whether a program can say which device it has. If so, this is the source and launch of one that does.
bool runtime_has_probe(const Description *description);
void runtime_probe(Arena *arena, Request *request);
// Gives the target the device of the probe's reply, with its limits. Returns false if there is none.
bool runtime_read_device(Arena *arena, const Reply *reply, Target *target);

// Removes the options that set one of the runtime's variables, and returns them.
StringList runtime_take_variables(Arena *arena, const Description *description, StringList *options);
// Returns false if the description has no way to tell the runtime from the front end.
bool runtime_set_stages(Arena *arena, const Description *description, Target *target);
