// What a kernel that is built for the host may ask of the runner. It is included from C, C++ and OpenCL C.
#pragma once

typedef struct {
    unsigned x, y, z;
} HostIds;

// They belong to the thread that is running.
HostIds host_local_id(void);
HostIds host_group_id(void);
HostIds host_block_size(void);
// `site` tells one barrier from another.
void host_barrier(unsigned long site);
// Word `index` of the input. Up to `slack` words past the end read as zeros; any other index ends the run.
unsigned host_texel(int index, int slack);
// Ends the run unless a builtin's operands are in its domain.
void host_require(int is_in_domain);
