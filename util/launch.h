// How a kernel is started, and what came of it: the terms that the generator, the targets and triage share.
#pragma once

#include "util/arena.h"
#include "util/capability.h"
#include "util/language.h"

typedef enum {
    VERDICT_PASS,
    VERDICT_WRONG_CODE,
    VERDICT_COMPILER_CRASH,
    VERDICT_COMPILER_HANG,
    VERDICT_COMPILE_ERROR,
    VERDICT_KERNEL_CRASH,
    VERDICT_KERNEL_HANG,
    VERDICT_UNSUPPORTED,
    VERDICT_UNDEFINED, // only for a user's kernel
    VERDICT_DISAGREE,  // only for a user's kernel
    VERDICT_COUNT
} Verdict;

const char *verdict_name(Verdict verdict);
// Whether the failure is seen when the kernel is compiled, and whether when it runs.
bool verdict_is_of_compile(Verdict verdict);
bool verdict_is_of_run(Verdict verdict);
bool verdict_is_hang(Verdict verdict);
// A miscompiled kernel may give wrong words, crash or hang, so one bug can show as any of those.
bool verdicts_alike(Verdict a, Verdict b);
bool verdict_parse(const char *name, Verdict *verdict);

// Every target offers a group this much shared memory.
enum { LEAST_SHARED_BYTES = 1024 };

typedef enum {
    ARG_BUFFER, // global memory of `size` bytes that starts as `data`, or as zeros where that is NULL
    ARG_SCALAR, // `size` bytes at `data`, passed by value
    // The 32-bit words at `data`. CUDA: a texture object of one unsigned channel. OpenCL: a read-only
    // image1d_t of RGBA unsigned 32-bit pixels, so that word i is channel i % 4 of pixel i / 4.
    ARG_TEXTURE,
    ARG_LOCAL, // shared memory of `size` bytes
} ArgKind;

typedef struct {
    ArgKind kind;
    const char *name;
    const void *data;
    size_t size;
    bool is_output; // a buffer whose final bytes are part of the result
} LaunchArg;

// A run's result is the final bytes of its output buffers, joined in order.
typedef struct {
    const char *entry;
    uint32_t block[3], grid[3]; // each at least 1
    size_t dynamic_shared;      // bytes
    LaunchArg *args;
    size_t arg_count;
    LaunchArg *variables; // of the module, by name, whose first `size` bytes are set before the launch
    size_t variable_count;
} Launch;

// The launch of k(in, out), or of k(in, out, texture). It refers to `in`, and does not copy it.
Launch launch_standard(Arena *arena, const uint32_t block[3], const uint32_t grid[3], const uint32_t *in,
                       size_t in_count, size_t out_count, bool texture);
size_t launch_output_size(const Launch *launch);
