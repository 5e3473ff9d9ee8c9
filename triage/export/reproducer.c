// A reproducer is the case as C constants, then fixed host code from templates/.
#include "triage/export/render.h"
#include "util/text.h"

#include <math.h>

enum { LEAST_HANG_SECONDS = 3, DEFAULT_HANG_SECONDS = 20, MOST_HANG_SECONDS = 86400, WORDS_A_LINE = 8 };

const char *export_reproducer_command(const Bucket *bucket) {
    return bucket->example.language == LANG_CUDA ? "nvcc -o repro repro.cu && ./repro"
                                                 : "cc -o repro repro.c -lOpenCL && ./repro";
}

unsigned reproducer_hang_seconds(const Bucket *bucket) {
    if (bucket->row.kind != VERDICT_COMPILER_HANG && bucket->row.kind != VERDICT_KERNEL_HANG)
        return 0;
    double limit = bucket->example.time_limit > 0 ? bucket->example.time_limit : DEFAULT_HANG_SECONDS;
    return (unsigned)ceil(fmin(fmax(limit, LEAST_HANG_SECONDS), MOST_HANG_SECONDS));
}

bool fails_to_compile(const Bucket *bucket) {
    Verdict kind = bucket->row.kind;
    return kind == VERDICT_COMPILER_CRASH || kind == VERDICT_COMPILER_HANG || kind == VERDICT_COMPILE_ERROR;
}

const char *reproducer_platform(const Bucket *bucket) {
    if (*bucket->example.setup.platform)
        return bucket->example.setup.platform;
    return strcmp(bucket->row.compiler, "pocl") == 0 ? "Portable Computing Language" : bucket->row.compiler;
}

// A string literal for each line.
static void append_literal(Buffer *out, const char *text) {
    buffer_putc(out, '"');
    for (const char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\n')
            buffer_puts(out, at[1] ? "\\n\"\n    \"" : "\\n");
        else if (byte == '"' || byte == '\\' || (byte == '?' && at > text && at[-1] == '?'))
            buffer_printf(out, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            buffer_printf(out, "\\%03o", byte);
        else
            buffer_putc(out, *at);
    }
    buffer_putc(out, '"');
}

static void define_text(Buffer *out, const char *name, const char *text) {
    buffer_printf(out, "static const char %s[] =%s", name, strchr(text, '\n') ? "\n    " : " ");
    append_literal(out, text);
    buffer_puts(out, ";\n");
}

static void define_words(Buffer *out, const char *name, const char *size, const WordList *words) {
    buffer_printf(out, "static const unsigned %s[%s] = {", name, size);
    for (size_t i = 0; i < MAX_OF(words->count, 1); i++)
        buffer_printf(out, "%s0x%08x,", i % WORDS_A_LINE ? " " : "\n    ",
                      words->count ? words->items[i] : 0);
    buffer_puts(out, "\n};\n");
}

static void append_opening(Buffer *out, const Bucket *bucket) {
    bool is_cuda = bucket->example.language == LANG_CUDA;
    // The full stop keeps a title that ends in a backslash from swallowing the next line.
    buffer_puts(out, "// ");
    text_append_printable(out, bucket->row.title, false);
    buffer_printf(out, ".\n//\n//     %s\n//\n", export_reproducer_command(bucket));
    buffer_puts(out, "// Exit status: 1 if the bug shows, 0 if it does not, 3 if the test cannot run here.\n"
                     "// `./repro 'OPTIONS'` compiles the kernel with other options. In the environment:\n");
    buffer_puts(out, is_cuda
                         ? "//     REPRO_NVRTC       the path of the libnvrtc.so to test\n"
                         : "//     REPRO_PLATFORM    a part of the name of the OpenCL platform to test\n");
    buffer_puts(out, "//     REPRO_TIME_LIMIT  the seconds after which it counts as a hang\n"
                     "//     REPRO_NO_FORK     if set, all runs in one process, as a debugger likes\n");
    buffer_puts(out, is_cuda ? "#include <cuda.h>\n#include <dlfcn.h>\n#include <nvrtc.h>\n"
                               "#include <string>\n#include <vector>\n\n"
                             : "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n"
                               "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n\n");
    buffer_printf(out, "%s\n", (const char *)TEMPLATE_INCLUDES);
}

static void append_case(Buffer *out, const Bucket *bucket) {
    const BucketCase *example = &bucket->example;
    define_text(out, "SOURCE", example->kernel);
    buffer_putc(out, '\n');
    define_text(out, "OPTIONS", example->setup.options);
    define_text(out, "VERSION", example->setup.version);
    if (example->language == LANG_CUDA) {
        buffer_printf(out, "enum { PTX_IS_WRONG = %d };\n", bucket->row.interpreted);
    } else {
        define_text(out, "PLATFORM", reproducer_platform(bucket));
        define_text(out, "DEVICE", example->setup.device);
    }
    buffer_printf(out, "enum { FAILS_TO_COMPILE = %d, HANG_SECONDS = %u, USES_TEXTURE = %d };\n",
                  fails_to_compile(bucket), reproducer_hang_seconds(bucket), example->texture);
    buffer_printf(out, "enum { IN_WORDS = %zu, OUT_WORDS = %zu };\n", MAX_OF(example->input.count, 1),
                  MAX_OF(example->expected.count, 1));
    const uint32_t *block = example->block, *grid = example->grid;
    buffer_printf(out, "static const unsigned BLOCK[3] = {%u, %u, %u}, GRID[3] = {%u, %u, %u};\n", block[0],
                  block[1], block[2], grid[0], grid[1], grid[2]);
    define_words(out, "INPUT", "IN_WORDS", &example->input);
    define_words(out, "EXPECTED", "OUT_WORDS", &example->expected);
}

void render_reproducer(const Bucket *bucket, Buffer *out) {
    append_opening(out, bucket);
    append_case(out, bucket);
    buffer_printf(out, "\n// ---- The rest is the same for any kernel. ----\n\n%s\n%s",
                  (const char *)TEMPLATE_COMMON,
                  (const char *)(bucket->example.language == LANG_CUDA ? TEMPLATE_CUDA : TEMPLATE_OPENCL));
}
