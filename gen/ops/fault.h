// The ways in which a kernel can be undefined, or leave its result unspecified.
#pragma once

typedef enum {
    FAULT_NONE,
    // Faults of an operation, which guarding it cures.
    FAULT_OVERFLOW,
    FAULT_SHIFT,
    FAULT_DIVISION,
    FAULT_CONVERSION,
    FAULT_DOMAIN, // an operand outside what a builtin defines
    FAULT_NAN_BITS,
    // Faults of memory.
    FAULT_BOUNDS,
    FAULT_MISALIGNED,
    FAULT_RESTRICT,
    FAULT_PUNNING,
    FAULT_UNSET, // uninitialised, padding, or beyond the union member last stored
    FAULT_OVERLAP,
    // Faults of threads and control.
    FAULT_RACE,
    FAULT_ATOMIC_ORDER,
    FAULT_DIVERGENT_BARRIER,
    FAULT_IDLE_LANE,
    FAULT_NO_RESULT,
    FAULT_STEPS,
    FAULT_COUNT
} Fault;

// A phrase for a person, such as "signed overflow".
const char *fault_description(Fault fault);
