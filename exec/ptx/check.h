// What a check adds to a run: the spread of uninitialised bits, and the search for races.
#pragma once

#include "exec/ptx/memory.h"

// Runs an operation, and works out which bits of its result are uninitialised.
void ptx_run_tainted(Machine *machine, const Step *step, Lanes lanes);
void ptx_stop_uninitialised(Machine *machine, unsigned lane, const char *use);

// The value of an operand that must be initialised, since it `use`: "decides a branch", say.
static inline uint64_t defined_value(Machine *machine, const Slot *slot, unsigned lane, const char *use) {
    Cell cell = get_cell(machine, slot, lane);
    if (cell.unset)
        ptx_stop_uninitialised(machine, lane, use);
    return cell.value & LOW_BITS(slot->bits);
}

// Records an access of up to 8 bytes, before it happens, and stops the run if it races. `stored` is what a
// plain write will put there; else NULL.
void ptx_record_access(Machine *machine, unsigned lane, Place place, unsigned size, unsigned access,
                       const uint64_t *stored);
// Stops the run if an output buffer holds uninitialised bytes.
void ptx_check_output(Machine *machine, const Segment *buffer);
// The kernel's own instruction that the running step is part of: itself, or the outermost call.
const PtxInstruction *ptx_kernel_instruction(const Machine *machine);
