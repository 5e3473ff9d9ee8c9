// What a probe finds out about a library, in a form that can travel in a reply.
#pragma once

#include "exec/protocol.h"

// A probe of an ICD or of the CUDA driver answers with one of these for each device.
typedef struct {
    char platform[128], platform_version[256]; // OpenCL only
    char library_file[1024];                   // likewise
    char name[128], driver[128];
    uint32_t platform_index, device_index;
    uint32_t cuda_version; // the newest that the driver supports: 13000 for 13.0
    uint32_t arch;         // 90 for sm_90; 0 for other vendors
    uint32_t capabilities, max_block, max_extent[3];
    uint64_t max_shared, memory, library_size;
    bool is_gpu, is_cpu, takes_spirv;
} DeviceFacts;
typedef LIST_OF(DeviceFacts) DeviceList;

// None, if the probe failed.
static inline DeviceList devices_of(Arena *arena, const Reply *reply) {
    const Buffer *output = &reply->parts[PART_OUTPUT];
    size_t count = reply_passed(reply) ? output->length / sizeof(DeviceFacts) : 0;
    return (DeviceList){arena_copy(arena, buffer_text(output), count, sizeof(DeviceFacts)), count, count};
}

// A probe of NVRTC tries each option of its request, and answers with NvrtcFacts. The first options are those
// that save time; once accepted, they stay on for the other trials.
enum { NVRTC_CHEAP_OPTIONS = 2 };

typedef struct {
    int major, minor;
    char version[64];
    int archs[64];
    size_t arch_count;
    uint64_t accepted; // bit i is set if option i is
    uint64_t library_size;
} NvrtcFacts;
