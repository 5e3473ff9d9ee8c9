#include "tests/ptx/kernels.h"

#include "util/buffer.h"

#include <inttypes.h>

static const char prologue[] = ".visible .entry k(.param .u64 k0, .param .u64 k1, .param .u64 k2) {\n"
                               ".reg .b16 ha, hb, hc, hd; .reg .b32 a, b, c, d, e, t; .reg .pred p, q, r;\n"
                               ".reg .b64 A, B, C, D, E, in, out, mine;\n"
                               "ld.param.u64 in, [k0]; ld.param.u64 out, [k1];\n"
                               "mov.u32 t, %tid.x; mad.wide.u32 mine, t, 4, out; mov.b32 d, 0;\n";

PtxResult run_kernel(Arena *arena, TestKernel kernel) {
    Buffer text = {0};
    buffer_printf(&text, ".version 8.5\n.target sm_90\n.address_size 64\n.file 1 \"case.cu\"\n%s\n%s",
                  kernel.declarations ? kernel.declarations : "", prologue);
    unsigned line = 1;
    for (const char *at = kernel.body; *at; line++) {
        int length = (int)strcspn(at, "\n");
        buffer_printf(&text, ".loc 1 %u 0\n%.*s\n", line, length, at);
        at += length + (at[length] == '\n');
    }
    buffer_printf(&text, ".loc 1 %u 0\nst.u32 [mine], d;\n}\n", line);

    uint32_t in[WORD_COUNT];
    for (uint32_t i = 0; i < WORD_COUNT; i++)
        in[i] = 100 + i;
    Launch launch =
        launch_standard(arena, (uint32_t[]){MAX_OF(kernel.threads, 1), 1, 1},
                        (uint32_t[]){MAX_OF(kernel.blocks, 1), 1, 1}, in, WORD_COUNT, WORD_COUNT, true);
    launch.dynamic_shared = kernel.dynamic_shared;
    PtxResult result = ptx_run_text(arena, text.data, text.length, &launch,
                                    (PtxOptions){.check = kernel.check, .step_limit = 20 * 1000 * 1000});
    buffer_free(&text);
    return result;
}

uint32_t output_word(const PtxResult *result, size_t index) {
    uint32_t word;
    assert_true((index + 1) * sizeof word <= result->output_size);
    memcpy(&word, result->output + index * sizeof word, sizeof word);
    return word;
}

void expect_words(TestKernel kernel, const uint32_t *words, size_t count) {
    for (int check = 0; check < 2; check++) {
        Arena arena = {0};
        kernel.check = check;
        PtxResult result = run_kernel(&arena, kernel);
        if (result.status != PTX_FINISHED)
            fail_msg("%s\n%s", kernel.body, result.message);
        for (size_t i = 0; i < count; i++) {
            if (output_word(&result, i) != words[i])
                fail_msg("%s\nword %zu is %#x, not %#x", kernel.body, i, output_word(&result, i), words[i]);
        }
        arena_free(&arena);
    }
}

void expect_stop(TestKernel kernel, PtxStatus status, const char *text) {
    Arena arena = {0};
    PtxResult result = run_kernel(&arena, kernel);
    if (result.status != status || !strstr(result.message, text))
        fail_msg("%s\nstatus %d, not %d with '%s': %s", kernel.body, result.status, status, text,
                 result.message);
    arena_free(&arena);
}

void expect_instructions(const InstructionCase *cases, size_t count) {
    for (const InstructionCase *each = cases; each < cases + count; each++) {
        Arena arena = {0};
        const char *body = arena_format(
            &arena,
            "mov.b64 A, %#" PRIx64 "; mov.b64 B, %#" PRIx64 "; mov.b64 C, %#" PRIx64 ";\n"
            "cvt.u32.u64 a, A; cvt.u32.u64 b, B; cvt.u32.u64 c, C; mov.b64 D, 0; mov.pred p, 0;\n"
            "cvt.u16.u64 ha, A; cvt.u16.u64 hb, B; cvt.u16.u64 hc, C; mov.b16 hd, 0;\n"
            "%s;\n"
            "cvt.u32.u16 e, hd; or.b32 d, d, e; selp.b32 e, 1, 0, p; or.b32 d, d, e;\n"
            "mov.b64 {a, b}, D; or.b32 d, d, a; st.u32 [out+4], b;",
            each->a, each->b, each->c, each->code);
        EXPECT_WORDS((TestKernel){.body = body}, (uint32_t)each->expected, (uint32_t)(each->expected >> 32));
        arena_free(&arena);
    }
}
