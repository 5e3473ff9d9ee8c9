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

// What the lanes of a wave gave to host_wave together.
typedef struct {
    unsigned size;
    unsigned long active; // bit n: lane n took part
    unsigned values[64];
} HostWave;

unsigned host_lane(void);
// Waits until each lane of the wave has called this, reached a barrier or returned.
const HostWave *host_wave(unsigned value);

typedef unsigned long HostRegister;
// One of AMD's, as an asm statement writes it. `operands` are %1 and on.
HostRegister host_instruction(const char *text, const HostRegister *operands);
