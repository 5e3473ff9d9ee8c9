// A module made ready to run: where its variables lie, and its steps.
#pragma once

#include "exec/ptx/step.h"
#include "exec/ptx/variation.h"

// Each global variable or buffer has a region of the address space to itself, and lies in its middle. The
// other spaces count from SPACE_START, and a generic address puts the space's number above WINDOW_SHIFT.
// Parameters are kept in local memory.
enum { WINDOW_SHIFT = 40, REGION_SHIFT = 34, SPACE_START = 1024, FUNCTION_SPACING = 16 };
#define GLOBAL_START (UINT64_C(1) << 46)
#define FUNCTION_START (UINT64_C(1) << 20)

// No address needs the bits from here up: see pointers.h.
enum { TAG_SHIFT = 47 };

static inline uint64_t untagged(uint64_t pointer) {
    return pointer & ((UINT64_C(1) << TAG_SHIFT) - 1);
}

static inline uint64_t region_address(size_t region) {
    return GLOBAL_START + ((uint64_t)region << REGION_SHIFT) + (UINT64_C(1) << (REGION_SHIFT - 1));
}

static inline uint64_t window_of(PtxSpace space) {
    if (space == PTX_SPACE_GLOBAL)
        return 0;
    return (uint64_t)(space == PTX_SPACE_PARAM ? PTX_SPACE_LOCAL : space) << WINDOW_SHIFT;
}

static inline uint64_t function_address(const PtxFunction *function) {
    return FUNCTION_START + (uint64_t)function->id * FUNCTION_SPACING;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

typedef LIST_OF(const PtxVariable *) Variables;

// Variables one after another.
typedef struct {
    Variables variables;
    uint64_t end, alignment;
} Layout;

typedef struct {
    const PtxFunction *function;
    uint32_t *starts;    // each instruction's first step
    const int32_t *rows; // by register
    uint32_t row_count;
    Layout frame;
} Routine;

typedef struct {
    const PtxModule *module;
    bool is_checked;
    Freedom freedom;     // that its steps can vary
    uint64_t *addresses; // by variable: in its own space, or in its frame
    Variables globals;   // by region
    Layout constants, shared;
    uint64_t dynamic_shared; // its address
    Routine *routines;       // by function
    Step *steps;
    size_t step_count, step_capacity;
} Program;

// Gives each register a row, and returns how many rows a frame needs.
uint32_t ptx_assign_rows(Arena *arena, const PtxFunction *function, int32_t *rows);

static inline bool is_in_frame(const PtxVariable *variable) {
    return variable->space == PTX_SPACE_LOCAL || variable->space == PTX_SPACE_PARAM;
}

static inline bool is_dynamic_shared(const PtxVariable *variable) {
    return variable->space == PTX_SPACE_SHARED && variable->is_extern;
}
