// Finds the described compilers, and asks each what it can do.
#pragma once

#include "exec/backend/command/compiler.h"
#include "exec/discover/discovery.h"

// A compiler's probes follow one another in the list, in this order. After the architectures come each one's
// extras.
typedef enum { ASK_VERSION, ASK_LIBRARIES, ASK_UNFUSED, ASK_FIRST_ARCH } Ask;

typedef struct {
    Compiler compiler;
    const char *given; // the query's string that named it, or NULL
    StringList archs;  // one at least; "" where the compile line has no {arch}
    bool is_shipped;
    bool is_spare; // it is PATH's, and there is an installed one too
    size_t first_probe;
} Candidate;

static inline bool runs_on_nvidia(const Description *description) {
    return description->output <= OUTPUT_CUBIN && !description->run.count;
}

static inline bool runs_in_opencl(const Description *description) {
    return description->output == OUTPUT_SPIRV && !description->run.count;
}

// Each of its probes has a Candidate as its context.
bool command_search(Discovery *discovery);
// A compiler that the user named must work. One that was only found costs a note.
bool candidate_refuse(Discovery *discovery, const Candidate *candidate, const char *cause);
