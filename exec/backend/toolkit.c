#include "exec/backend/toolkit.h"

#include "exec/backend/backend.h"
#include "exec/backend/command/compiler.h"
#include "exec/backend/command/failure.h"
#include "exec/backend/command/worker.h"
#include "exec/backend/harness/harness.h"
#include "exec/backend/options.h"
#include "exec/backend/ptx.h"

extern const Backend nvrtc_backend;

// `script` gets the target's program as $0, and `arguments`. It writes the file `output`.
static bool run_script(Steps *steps, const char *script, const StringList *arguments, ReplyPart part) {
    Request *request = &steps->request;
    const char *const words[] = {"/bin/sh", "-c", script, steps->job->target->own};
    request->options = (StringList){0};
    for (size_t i = 0; i < COUNT_OF(words) + arguments->count; i++)
        LIST_PUSH(&steps->arena, &request->options,
                  i < COUNT_OF(words) ? words[i] : arguments->items[i - COUNT_OF(words)]);
    request->output_name = "output";
    request->flags.output_part = part;
    steps_take(steps,
               &(Need){.spec = {.type = &command_worker, .library = ""}, .most = steps->settings->jobs});
    command_judge(&steps->arena, steps->roster->scratch, &steps->answer.reply);
    return reply_passed(&steps->answer.reply);
}

// Each instruction and label, without addresses, padding, and moves of a register to itself.
static void disassemble(Steps *steps) {
    nvrtc_backend.run(steps);
    buffer_truncate(&steps->result->code, 0);
    if (!reply_passed(&steps->answer.reply))
        return;
    steps_pass_on(steps, PART_BINARY);
    steps->request.file_name = "k.cubin";
    run_script(steps,
               "\"$0\" -c k.cubin | sed -n '/NOP;/d; / MOV \\(R[0-9]*\\), \\1 *;/d; s/ *;$//; s,^ "
               "*/\\*[0-9a-f]*\\*/ *,,p; /^\\.L.*:$/p' >output",
               &(StringList){0}, PART_CODE);
}

static void compile_offline(Steps *steps) {
    bool interpreted = ptx_is_interpreted(steps->job), is_run = !steps->job->compile_only;
    ReplyPart part = interpreted && is_run ? PART_CODE : PART_BINARY;
    StringList options = {0};
    options_split(&steps->arena, steps_options(steps), &options);
    options_add_defaults(&steps->arena, steps->level->options, &options);
    LIST_PUSH(&steps->arena, &options, part == PART_CODE ? "-ptx" : "-cubin");
    if (!run_script(steps, "\"$0\" --version | grep release; exec \"$0\" -w \"$@\" k.cu -o output", &options,
                    part) ||
        !is_run)
        return;
    steps_pass_on(steps, part);
    (interpreted ? ptx_interpret : ptx_run_on_gpu)(steps);
}

static void assemble_offline(Steps *steps) {
    StringList options = harness_assembler_options(
        &steps->arena, arena_format(&steps->arena, "%s %s", steps->level->options, steps_options(steps)));
    if (!run_script(steps,
                    "\"$0\" --version | grep 'release\\|assembler'; exec \"$0\" \"$@\" k.ptx -o output",
                    &options, PART_BINARY) ||
        steps->job->compile_only)
        return;
    steps_pass_on(steps, PART_BINARY);
    ptx_run_on_gpu(steps);
}

static Target *with_program(Arena *arena, const Target *target, const char *program, const Backend *backend) {
    const char *path = command_located(arena, (StringList){&program, 1, 1}).items[0];
    if (target->backend != &nvrtc_backend || *path != '/')
        return NULL;
    Target *copy = arena_copy(arena, target, 1, sizeof *target);
    copy->backend = backend;
    copy->own = path;
    return copy;
}

const Target *toolkit_disassembler(Arena *arena, const Target *target) {
    static const Backend backend = {.run = disassemble};
    Target *copy = with_program(arena, target, "nvdisasm", &backend);
    if (copy)
        copy->only_compiles = true;
    return copy;
}

const Target *toolkit_offline(Arena *arena, const Target *target) {
    static const Backend compiler = {.run = compile_offline}, assembler = {.run = assemble_offline};
    return target->language == LANG_CUDA  ? with_program(arena, target, "nvcc", &compiler)
           : target->language == LANG_PTX ? with_program(arena, target, "ptxas", &assembler)
                                          : NULL;
}

const char *toolkit_offline_version(Arena *arena, const char *log) {
    const char *at = strstr(log, ", V");
    return at ? arena_format(arena, "%s %.*s", strstr(log, "optimizing assembler") ? "ptxas" : "nvcc",
                             (int)strspn(at + 3, "0123456789."), at + 3)
              : "";
}

const char *toolkit_llvm_probe(const Target *target) {
    return target->platform
               ? "kernel void k(global const uint *in, global uint *out) {\n"
                 "#ifdef __clang_major__\n"
                 "    out[0] = __clang_major__, out[1] = __clang_minor__, out[2] = __clang_patchlevel__;\n"
                 "#endif\n"
                 "}\n"
               : NULL;
}
