// Wraps a few lines of PTX in a kernel, and runs it.
#pragma once

#include "exec/ptx/ptx.h"
#include "tests/unit.h"

enum { WORD_COUNT = 128 };

// The body has the registers a to e (32 bits), ha to hd (16), A to E (64), and the predicates p, q and r. `t`
// is the thread, `in` and `out` are the buffers, and `mine` points at out[t]. After the body, d is stored
// there. Word i of the input is 100 + i. Each line of the body has its own number, from 1, in "case.cu".
typedef struct {
    const char *body;
    const char *declarations; // at module scope
    uint32_t threads, blocks; // 0 means 1
    size_t dynamic_shared;
    bool check;
} TestKernel;

PtxResult run_kernel(Arena *arena, TestKernel kernel);
uint32_t output_word(const PtxResult *result, size_t index);
// Runs it both plainly and under a check. The first words of the output must be those given.
void expect_words(TestKernel kernel, const uint32_t *words, size_t count);
#define EXPECT_WORDS(kernel, ...)                                                                            \
    expect_words(kernel, (const uint32_t[]){__VA_ARGS__},                                                    \
                 sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
// The message must hold `text`.
void expect_stop(TestKernel kernel, PtxStatus status, const char *text);

// A, B and C hold the sources, and a to c and ha to hc their low bits. The result is in D, d, hd or p.
typedef struct {
    const char *code;
    uint64_t a, b, c, expected;
} InstructionCase;

void expect_instructions(const InstructionCase *cases, size_t count);
