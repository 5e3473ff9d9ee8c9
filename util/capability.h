// What a kernel needs of a target, and what a target offers. Both are masks of these.
#pragma once

#include "util/buffer.h"

typedef enum {
    // Extras. A recipe states these bits as a number, so their values are fixed.
    CAPABILITY_DOUBLES = 1 << 0,
    CAPABILITY_EXACT_FLOATS = 1 << 1, // float arithmetic keeps denormals and rounds to nearest
    CAPABILITY_IMAGES = 1 << 2,
    CAPABILITY_SUBGROUPS = 1 << 3,
    CAPABILITY_SM80 = 1 << 4,
    CAPABILITY_SM90 = 1 << 5,
    CAPABILITY_EXACT_DOUBLES = 1 << 6, // likewise for doubles; whatever has exact floats has this too

    // The usual ones. A target has each unless it says otherwise, also where its language has no use for it.
    CAPABILITY_LANGUAGE = 1 << 7, // a version of the language that any kernel can be printed in
    CAPABILITY_INT64 = 1 << 8,
    CAPABILITY_FLOAT_VALUES = 1 << 9,    // a NaN, an infinity or -0 may be held, moved and tested for
    CAPABILITY_UNFUSED = 1 << 10,        // a kernel can keep a * b + c as two operations
    CAPABILITY_EXACT_DIVISION = 1 << 11, // and square root, of floats, where the language promises that
    CAPABILITY_HALVES = 1 << 12,         // conversions of 16-bit floats keep denormals
    CAPABILITY_UNRESTRICTED = 1 << 13,   // a kernel's pointers are not restrict unless it says so
    CAPABILITY_CL12 = 1 << 14,
    CAPABILITY_SM50 = 1 << 15,
    CAPABILITY_SM61 = 1 << 16,
    CAPABILITY_SM70 = 1 << 17,
    CAPABILITY_SM72 = 1 << 18,
    CAPABILITY_SM75 = 1 << 19,
    CAPABILITY_PTX76 = 1 << 20, // CUDA 11.6
    CAPABILITY_PTX80 = 1 << 21, // CUDA 12.0, with its intrinsics
    CAPABILITY_UDOT4 = 1 << 22, // AMD's dot products of bytes: unsigned, and signed
    CAPABILITY_SDOT4 = 1 << 23,
    CAPABILITY_PTX84 = 1 << 24, // CUDA 12.4

    // What statements need, by the names that the generator knows.
    CAPABILITY_WARP_MATCH = CAPABILITY_SM70,
    CAPABILITY_WARP_REDUCE = CAPABILITY_SM80,
} Capability;

enum {
    CAPABILITY_COUNT = 25,
    CAPABILITIES_ALL = (1 << CAPABILITY_COUNT) - 1,
    CAPABILITIES_USUAL = CAPABILITIES_ALL & -CAPABILITY_LANGUAGE,
    CAPABILITIES_EXACT = CAPABILITY_EXACT_FLOATS | CAPABILITY_EXACT_DOUBLES,
    // What `gen` assumes of a target.
    CAPABILITIES_DEFAULT = CAPABILITIES_USUAL | CAPABILITIES_EXACT | CAPABILITY_DOUBLES | CAPABILITY_IMAGES,
};

// Of bit `index`, such as "exact-floats".
const char *capability_name(unsigned index);
// The extras of the mask, bar what the others imply.
uint32_t capabilities_extra(uint32_t mask);
// Their names, with `separator` between them.
void capabilities_print(Buffer *text, uint32_t mask, const char *separator);
// Adds those of a comma-separated list. Returns false at an unknown name.
bool capabilities_parse(const char *names, uint32_t *mask);
